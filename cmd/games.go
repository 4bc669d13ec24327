package cmd

import (
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/agents/outside"
	"github.com/salvo/salvo/env"
)

// openGame starts the program of a game that a command's first argument names, and puts the
// game's own name in its place.
func openGame(c *cobra.Command, args []string) (err error) {
	outside.Remember(c.Name() != "worker") // another machine may use only what --game names
	if len(args) > 0 && strings.Contains(c.Use, "GAME") && env.InFamily(args[0]) {
		args[0], err = openNamed(c, args[0])
	}
	return err
}

func openNamed(c *cobra.Command, words string) (name string, _ error) {
	game, err := env.Open(c.Context(), words)
	if err != nil {
		return "", err
	}
	if game.DefaultRules().Spec().Unrepeatable {
		warnf(c, "%s does not repeat from its seed, so a run will not resume to the bit, and no game can be recorded or replayed. "+
			"Draw all its chance from the seed that reset is given", game.Name)
	}
	return game.Name, nil
}

var notInFileNames = regexp.MustCompile(`[^\w-]+`)

// fileStem stands for a game in the name of a folder.
func fileStem(game string) string {
	const longest = 60
	if _, own, found := strings.Cut(game, ":"); found {
		game = strings.TrimSuffix(own, ".py")
	}
	stem := strings.Trim(notInFileNames.ReplaceAllString(game, "-"), "-")
	return stem[:min(len(stem), longest)]
}
