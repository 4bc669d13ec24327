package cmd

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/train"
)

// addCompletions teaches the shell each command's games, agents and settings. It
// goes by the usage line, so a new command needs nothing more.
func addCompletions(c *cobra.Command) {
	for _, child := range c.Commands() {
		addCompletions(child)
	}
	usage := strings.Fields(strings.NewReplacer("[", "", "]", "").Replace(c.Use))[1:]
	if len(usage) == 0 {
		return
	}
	games := env.Names()
	if slices.Contains(games, usage[0]) {
		games = usage[:1]
	} else if usage[0] != "GAME" {
		return
	}
	c.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		switch word := min(len(args), len(usage)-1); {
		case len(args) == 0:
			return games, cobra.ShellCompDirectiveNoFileComp
		case usage[word] == "ENCODING" && word == len(args):
			return encodingNames(args[0]), cobra.ShellCompDirectiveNoFileComp
		case usage[word] == "AGENT" && word == len(args), slices.Contains(usage, "AGENT..."):
			return agentNames(args[0]), cobra.ShellCompDirectiveDefault // a policy is a file
		}
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	if c.Flags().Lookup("set") != nil {
		_ = c.RegisterFlagCompletionFunc("set", completeSetting) // it fails only for a flag that is missing
	}
}

func encodingNames(name string) (names []cobra.Completion) {
	if game, err := env.Lookup(name); err == nil {
		for _, encoding := range game.Encodings() {
			names = append(names, cobra.CompletionWithDesc(encoding.Name, encoding.About))
		}
	}
	return names
}

func agentNames(game string) (names []cobra.Completion) {
	for _, bot := range agents.Bots(game) {
		names = append(names, cobra.CompletionWithDesc(bot.Name, bot.About))
	}
	if agents.HasChampion(game) {
		names = append(names, cobra.CompletionWithDesc(agents.Champion, "the built-in policy"))
	}
	return names
}

func completeSetting(_ *cobra.Command, args []string, _ string) (keys []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		if defaults, err := train.NewSettings(args[0]); err == nil {
			for _, key := range defaults.Keys() {
				keys = append(keys, key+"=")
			}
		}
	}
	return keys, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}
