package cmd

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/agents/tyckiting"
	"github.com/salvo/salvo/cmd/internal/viewer"
	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/tyckiting"
)

const originalPort = 3000

type serveFlags struct {
	host      string
	port      uint16
	origins   []string
	logFile   string
	keepAlive bool
	opponent  string
	seed      func() uint64
	rules     *serveRuleFlags
}

func newServeCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "serve tyckiting",
		Short: "Run a Space Tyckiting server in place of the original",
		Long: `Run a Space Tyckiting server with the original's flags, messages, timing and log.
A game starts when two clients have joined, or one if there is an --opponent.

Rules come from the defaults, then --config, --start, --file, --set and the flags.`,
		Example: `  salvo serve tyckiting -l game.json
  salvo serve tyckiting --opponent hunter --keep-alive --overdrive true
  salvo serve tyckiting --host 0.0.0.0 -p 4000 -f config.json --rule-asteroids 10`,
		Args: onlyTyckiting(1, "name the game"),
	}
	f := &serveFlags{seed: freshSeedFlag(c), rules: addServeRuleFlags(c)}
	c.Flags().StringVar(&f.host, "host", "localhost", "the `ADDRESS` to listen on; 0.0.0.0 lets other machines in")
	c.Flags().Uint16VarP(&f.port, "port", "p", originalPort, "the `PORT` to listen on; 0 takes a free one")
	c.Flags().StringArrayVar(&f.origins, "allow-origin", nil, "let web pages from this `ORIGIN` connect, besides this machine's; may be repeated")
	c.Flags().StringVarP(&f.logFile, "game-log-file", "l", "", "write the log to `FILE`; one that is there moves to a numbered name")
	c.Flags().BoolVarP(&f.keepAlive, "keep-alive", "k", false, "serve game after game until Ctrl-C")
	c.Flags().StringVar(&f.opponent, "opponent", "", "give the second seat to this `AGENT`")
	c.RunE = func(c *cobra.Command, _ []string) error { return f.serve(c) }
	return c
}

// onlyTyckiting checks the arguments of a command that speaks that game's protocol.
func onlyTyckiting(count int, advice string) cobra.PositionalArgs {
	return cobra.MatchAll(argumentCount(count, count, advice), func(_ *cobra.Command, args []string) error {
		if _, err := env.Lookup(args[0]); err != nil || args[0] == game.Name {
			return err
		}
		return fmt.Errorf("%s is not played over a network: only %s is", args[0], game.Name)
	})
}

// freshSeedFlag is for play against strangers, who could learn a fixed seed's games.
func freshSeedFlag(c *cobra.Command) func() uint64 {
	var seed seedValue
	c.Flags().Var(&seed, "seed", "the seed behind every random choice (default: a new one each time)")
	return func() uint64 {
		if !c.Flags().Changed("seed") {
			return rand.Uint64()
		}
		return uint64(seed)
	}
}

func (f *serveFlags) serve(c *cobra.Command) error {
	options, err := f.options(c)
	if err != nil {
		return err
	}
	defer func() { _ = env.ClosePlayer(options.Opponent) }()
	if options.Opponent == nil {
		// A round is a chain of short steps, and waking other threads for them costs more than they do.
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	}
	err = tyckiting.Serve(c.Context(), options)
	if f.keepAlive && errors.Is(err, context.Canceled) {
		return nil // the only way to stop it
	}
	return err
}

func (f *serveFlags) options(c *cobra.Command) (options tyckiting.ServerOptions, err error) {
	options = tyckiting.ServerOptions{
		Host: f.host, Port: int(f.port), Origins: f.origins, LogFile: f.logFile,
		Seed: f.seed(), KeepAlive: f.keepAlive, OpponentName: publicName(f.opponent), Notes: c.ErrOrStderr(),
		Listening: func(urls []string) {
			fmt.Fprintln(c.ErrOrStderr(), "listening on", strings.Join(urls, " and "))
			fmt.Fprintln(c.ErrOrStderr(), "watch at", strings.NewReplacer("ws:", "http:", "0.0.0.0:", "localhost:", "[::]:", "localhost:").Replace(urls[0]))
		},
	}
	if options.Rules, options.Start, err = f.rules.resolve(c); err != nil {
		return options, err
	}
	live := viewer.NewLive(options.Rules)
	options.OnRound = live.Show
	options.Finished = func(result tyckiting.ServerResult) {
		live.Keep(result.Record, []float64{result.Score, 1 - result.Score})
		fmt.Fprintln(c.OutOrStdout(), describeServed(result))
	}
	if options.Page, err = live.Handler(); err != nil {
		return options, err
	}
	if f.opponent != "" {
		agent, err := lookUpAgent(game.Name, f.opponent)
		if err != nil {
			return options, err
		}
		if options.Opponent, err = newPlayerFor(c, options.Rules, agent); err != nil {
			return options, err
		}
	}
	return options, nil
}

// publicName keeps paths and commands, which may hold secrets, off the network.
func publicName(agent string) string {
	if strings.ContainsAny(agent, `:/\`) {
		return "salvo"
	}
	return agent
}

func describeServed(r tyckiting.ServerResult) string {
	text := fmt.Sprintf("%s in round %d, seed %d", describeScore(r.Teams[0], r.Teams[1], r.Score), r.Rounds, r.Seed)
	if r.Log != "" {
		text += ", log " + r.Log
	}
	return text
}

func describeScore(team, rival string, score float64) string {
	switch score {
	case 1:
		return fmt.Sprintf("%q beat %q", team, rival)
	case 0:
		return fmt.Sprintf("%q lost to %q", team, rival)
	}
	return fmt.Sprintf("%q tied with %q", team, rival)
}
