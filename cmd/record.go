package cmd

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/eval"
)

type recordFlags struct {
	*datasetFlags
	games   *int
	seed    *uint64
	resume  bool
	cluster *clusterFlags
}

func newRecordCommand() *cobra.Command {
	f := &recordFlags{}
	c := &cobra.Command{
		Use:   "record GAME AGENT AGENT... --out DIR",
		Short: "Play games and store them as an Arrow or Parquet dataset",
		Long: `Play games and store them as an Arrow or Parquet dataset.

Agents are named and seated as in 'salvo eval', but every game has a seed
of its own. If one of them is a policy, the dataset takes its encoding
and symmetry unless you set them, and so holds its exact actions,
log-probabilities and values.

The same command goes on where it stopped, and a larger --games adds to the
dataset. Outside programs play anew, unless you add --resume.`,
		Example: `  salvo record tyckiting hunter mastermind --games 1000 --out data/hunter
  salvo record tyckiting runs/tyckiting-1 hunter --games 200 --out data/mine --format parquet
  salvo record tyckiting hunter hunter --out data/planes --encoding planes --set encoding.symmetry=false`,
		Args: argumentCount(2, anyNumber, "name a game and its agents"),
		RunE: f.run,
	}
	f.datasetFlags, f.seed = addDatasetFlags(c), seedFlag(c)
	f.games = countFlag(c, "games", 100, 1, 1e8, "how many games to record")
	c.Flags().BoolVar(&f.resume, "resume", false, "go on from the stored games of outside programs too, which you know to be unchanged")
	f.cluster = withCluster(c, f.workers)
	return c
}

func (f *recordFlags) run(c *cobra.Command, args []string) error {
	if err := f.check(c, "rules"); err != nil {
		return err
	}
	config, err := f.envConfig(c, args[0], nil)
	if err != nil {
		return err
	}
	names, err := expandAgents(args[0], args[1:])
	if err != nil {
		return err
	}
	options := eval.Options{Rules: config.Rules, Games: *f.games, Seed: *f.seed, Workers: *f.workers, Record: true, Unpaired: true, Cluster: f.cluster.joined}
	if options.Agents, err = findAgents(c, config.Rules, names...); err != nil {
		return err
	}
	if err := options.Check(); err != nil {
		return wrongCall(err)
	}
	if config, err = f.followPolicies(c, config, options.Agents); err != nil {
		return err
	}
	dataset, err := f.options(config)
	if err != nil {
		return err
	}
	episodes, err := datasets.Record(f.out, dataset, datasets.Recording{
		Agents: options.Agents, Seed: options.Seed, Games: options.Games, Resume: f.resume, OnSetAside: noteSetAside(c),
		Play: func(first int, add func(*env.Record) error) error { return f.play(c, options, first, add) },
	})
	return f.report(c, episodes, err)
}

// followPolicies takes what the user has not set from the first policy, and
// warns of policies whose decisions cannot be kept.
func (f *recordFlags) followPolicies(c *cobra.Command, config env.Config, seated []agents.Agent) (env.Config, error) {
	learned := slices.DeleteFunc(slices.Clone(seated), func(a agents.Agent) bool { return a.Policy == nil })
	if len(learned) == 0 {
		return config, nil
	}
	config, err := f.envConfig(c, config.Rules.Spec().Game, learned[0].Policy)
	if err != nil {
		return config, err
	}
	for _, agent := range slices.CompactFunc(learned, func(a, b agents.Agent) bool { return a.Name == b.Name }) {
		if p := agent.Policy; p.Encoding != config.Encoding || p.Symmetry != config.Symmetry {
			warnf(c, "%s plays in encoding %s with symmetry %t, and the dataset does not: its log_prob and value will be 0",
				cellText(agent.Name), p.Encoding, p.Symmetry)
		}
	}
	return config, nil
}

func (f *recordFlags) play(c *cobra.Command, options eval.Options, first int, add func(*env.Record) error) error {
	display := newEvalDisplay(c, eval.Options{Games: options.Games, Folder: &eval.Folder{Dir: f.out}})
	defer display.finish()
	options.First = first
	options.OnGame = func(game eval.Game) error { return errors.Join(display.onGame(game), add(game.Record)) }
	_, err := eval.Run(c.Context(), options)
	return err
}
