package cmd

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
)

func init() { commands = append(commands, newListCommand) }

func newListCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list [GAME]",
		Short:   "List the games with their encodings and agents",
		Example: "  salvo list\n  salvo list tyckiting",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(c *cobra.Command, names []string) error {
			if len(names) == 0 {
				names = env.Names()
			}
			table := tabwriter.NewWriter(c.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, name := range names {
				game, err := env.Lookup(name)
				if err != nil {
					return wrongCall(err)
				}
				if err := listGame(table, game); err != nil {
					return err
				}
			}
			fmt.Fprintln(table, "A policy file or a run folder is an agent too. The first encoding is the default.")
			return table.Flush()
		},
	}
}

func listGame(w io.Writer, game *env.Game) error {
	fmt.Fprintf(w, "%s - %s (%d seats)\n", game.Name, game.About, game.DefaultRules().Spec().Seats)
	for _, encoding := range game.Encodings() {
		fmt.Fprintf(w, "  encoding\t%s\t%s\n", encoding.Name, encoding.About)
	}
	for _, bot := range agents.Bots(game.Name) {
		fmt.Fprintf(w, "  agent\t%s\t%s\n", bot.Name, bot.About)
	}
	if agents.HasChampion(game.Name) {
		champion, err := agents.Find(game.Name, agents.Champion)
		if err != nil {
			return err
		}
		met := strings.Join(append([]string{"itself"}, champion.Policy.Opponents...), ", ")
		fmt.Fprintf(w, "  agent\t%s\tthe built-in policy, trained against %s\n", champion.Name, met)
	}
	for _, scheme := range agents.Schemes(game.Name) {
		fmt.Fprintf(w, "  agent\t%s:%s\t%s\n", scheme.Prefix, scheme.Argument, scheme.About)
	}
	fmt.Fprintln(w)
	return nil
}
