package cmd

import (
	"cmp"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/tyckiting"
	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/internal/settings"
)

type connectFlags struct {
	host     string
	port     uint16
	name     string
	wait     time.Duration
	games    *int
	seed     func() uint64
	settings *settingsFlags
}

func newConnectCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "connect tyckiting AGENT",
		Short: "Play an agent on a Space Tyckiting server",
		Long: `Play an agent on a Space Tyckiting server, the original or 'salvo serve'.

The rules come from the server; --config and --set only fill in any that it does
not state. With --seed, the agent gives the orders that it would give in process,
in the same seat of a game with that seed, for the same views.`,
		Example: `  salvo connect tyckiting hunter
  salvo connect tyckiting runs/tyckiting-1 --host 192.168.1.20 --port 4000 --name Overnight`,
		Args: onlyTyckiting(2, "name the game and one agent"),
	}
	f := &connectFlags{seed: freshSeedFlag(c), settings: addSettingsFlags(c)}
	f.games = countFlag(c, "games", 1, 1, 1e9, "how many games to play, connecting again for each")
	c.Flags().StringVarP(&f.host, "host", "H", "localhost", "the server's `ADDRESS`, or its whole ws:// or wss:// URL")
	c.Flags().Uint16VarP(&f.port, "port", "P", originalPort, "the server's `PORT`")
	c.Flags().StringVarP(&f.name, "name", "n", "", "the team's `NAME` (default: the bot's, or salvo)")
	c.Flags().DurationVar(&f.wait, "wait", 3*time.Second, "how long to keep trying a server that is not listening yet")
	c.RunE = func(c *cobra.Command, args []string) error { return f.connect(c, args[1]) }
	return c
}

func (f *connectFlags) connect(c *cobra.Command, name string) error {
	if c.Flags().Changed("port") && f.hostHasPort() {
		return wrongCallf("--host %s is a whole address: put the port there, or give --host the machine's name alone", f.host)
	}
	rules, err := f.settings.rules(c, game.Name)
	if err != nil {
		return err
	}
	agent, err := lookUpAgent(game.Name, name)
	if err != nil {
		return err
	}
	options := tyckiting.ClientOptions{
		URL: f.url(), Wait: f.wait, Name: cmp.Or(f.name, publicName(name)), Rules: *rules.(*game.Rules),
		NewPlayer: func(served *game.Rules) (env.Player, error) {
			f.warnOfOverrides(c, rules, served)
			return newPlayerFor(c, served, agent)
		},
	}
	seed := f.seed()
	for n := range *f.games {
		options.Seed = env.NthSeed(seed, n)
		result, err := tyckiting.Connect(c.Context(), options)
		if err != nil {
			return err
		}
		if result.Fault != nil {
			warnf(c, "%s failed: %v", name, result.Fault)
		}
		fmt.Fprintf(c.OutOrStdout(), "%s in round %d, slowest move %v\n",
			describeScore(options.Name, result.Rival, result.Score), result.Rounds, result.Slowest.Round(time.Microsecond))
	}
	return nil
}

func (f *connectFlags) hostHasPort() bool {
	_, _, err := net.SplitHostPort(f.host)
	return err == nil || strings.Contains(f.host, "://")
}

func (f *connectFlags) url() string {
	switch {
	case strings.Contains(f.host, "://"):
		return f.host
	case f.hostHasPort():
		return "ws://" + f.host
	}
	return "ws://" + net.JoinHostPort(strings.Trim(f.host, "[]"), strconv.Itoa(int(f.port)))
}

func (f *connectFlags) warnOfOverrides(c *cobra.Command, asked, served env.Rules) {
	differences := settings.Of("rules", served).Differences(settings.Of("rules", asked))
	if len(differences) > 0 && (c.Flags().Changed("set") || c.Flags().Changed("config")) {
		warnf(c, "the server decides the rules: %s", strings.Join(differences, "; "))
	}
}

func newPlayerFor(c *cobra.Command, rules env.Rules, agent agents.Agent) (env.Player, error) {
	if err := checkAgent(c, rules, agent); err != nil {
		return nil, err
	}
	player, err := agent.NewPlayer(rules)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", agent.Name, err)
	}
	return player, nil
}
