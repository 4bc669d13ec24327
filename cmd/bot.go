package cmd

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
)

func newBotCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "bot GAME AGENT",
		Short: "Play an agent on standard input and output, for a game's original engine",
		Long: `Play an agent as a contest entry would: the game's original engine starts this
command, and talks to it on standard input and output. The engine decides the rules;
--config and --set only fill in any that it does not state.`,
		Example: `  halite -d "30 30" "salvo bot halite1 potential" "python3 MyBot.py"
  salvo bot halite4 runs/halite4-1 < observations.jsonl`,
		Args: argumentCount(2, 2, "name a game and one agent"),
	}
	seed, flags := seedFlag(c), addSettingsFlags(c)
	c.RunE = func(c *cobra.Command, args []string) error {
		rules, err := flags.rules(c, args[0])
		if err != nil {
			return err
		}
		console := agents.ConsoleFor(args[0])
		if console == nil {
			return wrongCallf("%s has no protocol on standard input and output; games that have one: %s", args[0], gamesWithConsole())
		}
		agent, err := findAgent(c, rules, args[1])
		if err != nil {
			return err
		}
		return console(c.Context(), agent, rules, *seed, interruptible(c.Context(), c.InOrStdin()), c.OutOrStdout())
	}
	return c
}

func gamesWithConsole() string {
	games := slices.DeleteFunc(env.Names(), func(game string) bool { return agents.ConsoleFor(game) == nil })
	if len(games) == 0 {
		return "none"
	}
	return strings.Join(games, ", ")
}

// interruptible returns a reader that Ctrl-C ends, which a read of a terminal or
// a pipe by itself would outlast.
func interruptible(ctx context.Context, source io.Reader) io.Reader {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(writer, source)
		writer.CloseWithError(err)
	}()
	return reader
}
