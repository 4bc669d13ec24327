package cmd

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/contract"
	"github.com/salvo/salvo/internal/settings"
	"github.com/salvo/salvo/train"
)

var builtInGames = []string{"halite1", "halite4", "tiles", "tyckiting"}

func eachCommand(visit func(c *cobra.Command)) {
	var walk func(c *cobra.Command)
	walk = func(c *cobra.Command) {
		if !c.Hidden {
			visit(c)
		}
		for _, child := range c.Commands() {
			walk(child)
		}
	}
	for _, newCommand := range commands {
		walk(newCommand())
	}
}

func TestTheCommandLineOnlyGrows(t *testing.T) {
	var lines []string
	eachCommand(func(c *cobra.Command) {
		lines = append(lines, "command "+c.CommandPath())
		c.Flags().VisitAll(func(flag *pflag.Flag) {
			lines = append(lines, fmt.Sprintf("command %s --%s", c.CommandPath(), flag.Name))
			if flag.Shorthand != "" {
				lines = append(lines, fmt.Sprintf("command %s -%s", c.CommandPath(), flag.Shorthand))
			}
		})
	})
	for _, name := range builtInGames {
		lines = append(lines, namesIn(t, name)...)
	}
	for _, setting := range settings.Of("imitate", &train.ImitationSettings{}) {
		lines = append(lines, "setting "+setting.Key)
	}
	contract.Hold(t, "../api/command-line.txt", lines)
}

// namesIn lists all that a user may type about a game.
func namesIn(t *testing.T, name string) (lines []string) {
	game, err := env.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	defaults, err := train.NewSettings(name)
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range defaults.Keys() {
		if strings.HasPrefix(key, "rules.") || strings.HasPrefix(key, "reward.") {
			lines = append(lines, name+" setting "+key)
		} else if name == builtInGames[0] {
			lines = append(lines, "setting "+key)
		}
	}
	for _, encoding := range game.Encodings() {
		lines = append(lines, name+" encoding "+encoding.Name)
	}
	for _, scheme := range agents.Schemes(name) {
		lines = append(lines, name+" agent "+scheme.Prefix+":"+scheme.Argument)
	}
	for _, bot := range agents.Bots(name) {
		lines = append(lines, name+" agent "+bot.Name)
		parsed, err := agents.ParseName(name, bot.Name)
		if err != nil {
			t.Fatal(err)
		}
		for _, parameter := range parsed.Parameters {
			lines = append(lines, name+" agent "+bot.Name+":"+parameter.Name)
		}
	}
	return lines
}

func TestEveryCommandsHelpHasAnExample(t *testing.T) {
	eachCommand(func(c *cobra.Command) {
		if !strings.Contains(c.Example, "salvo "+c.CommandPath()) {
			t.Errorf("%s has the examples %q", c.CommandPath(), c.Example)
		}
	})
}
