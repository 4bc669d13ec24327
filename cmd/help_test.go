package cmd

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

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
	for _, c := range commands() {
		walk(c)
	}
}

func TestEveryCommandsHelpHasAnExample(t *testing.T) {
	eachCommand(func(c *cobra.Command) {
		if !strings.Contains(c.Example, "salvo "+c.CommandPath()) {
			t.Errorf("%s has the examples %q", c.CommandPath(), c.Example)
		}
	})
}

func TestAWorkersHelpExplainsWhatItMayRun(t *testing.T) {
	about, examples, _ := strings.Cut(succeeds(t, "worker", "--help"), "Examples:")
	examples, _, _ = strings.Cut(examples, "Flags:")
	for _, flag := range []string{"--allow", "--game"} {
		if !strings.Contains(about, flag) || !strings.Contains(examples, flag) {
			t.Errorf("%s lacks an explanation or an example", flag)
		}
	}
}
