package cmd

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/train"
)

func init() { commands = append(commands, newTrainCommand) }

// defaultRunTime applies to a new run with neither --steps nor --for.
const defaultRunTime = 10 * time.Minute

// runFlags are shared by the commands that train.
type runFlags struct {
	*settingsFlags
	steps, workers *int
	seed           *uint64
	duration       span
	out            string
	cluster        *clusterFlags
}

func addRunFlags(c *cobra.Command) *runFlags {
	f := &runFlags{settingsFlags: addSettingsFlags(c), workers: workersFlag(c), seed: seedFlag(c)}
	f.steps = countFlag(c, "steps", 0, 1, math.MaxInt, "stop when the run has this many steps in all, such as 10M")
	c.Flags().Var(&f.duration, "for", "stop after this long awake, such as 8h (default 10m, without --steps)")
	c.Flags().StringVar(&f.out, "out", "", "the run's `FOLDER` (default: a fresh runs/GAME-N)")
	return f
}

// runSources adds --seed, which beats a seed in the config only if it is given.
func (f *runFlags) runSources(c *cobra.Command, start *policy.Policy) train.Sources {
	sources := f.sources()
	sources.Init = start
	if c.Flags().Changed("seed") {
		sources.Set = append(sources.Set, fmt.Sprint("seed=", *f.seed))
	}
	return sources
}

func (f *runFlags) options(c *cobra.Command, isNew bool) (train.Options, *trainingDisplay) {
	// A reader of the progress that goes away must not take the run with it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	display := newTrainingDisplay(c.ErrOrStderr())
	options := train.Options{
		Dir: f.out, Steps: *f.steps, For: time.Duration(f.duration), Workers: *f.workers, OnUpdate: display.update, OnWarning: display.warn,
		Cluster: f.cluster.joined,
	}
	if isNew && options.Steps == 0 && options.For == 0 {
		options.For = defaultRunTime
	}
	return options, display
}

type trainFlags struct {
	*runFlags
	resume, init string
	seeds        seedList
}

func newTrainCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "train GAME",
		Short: "Train a policy by self-play",
		Long: `Train a policy by self-play, and show its score against each scripted bot as it learns.
Ctrl-C saves the run. --resume goes on with it, also after a crash, exactly as if it had never stopped.`,
		Example: `  salvo train tyckiting --steps 10M
  salvo train tyckiting --for 8h --out runs/night --set league.opponents=hunter
  salvo train --resume runs/night --for 2h
  salvo train tyckiting --seeds 1,2,3 --steps 2M --out runs/usual
  salvo train tyckiting --init champion --set rules.asteroids=20`,
		Args: cobra.MaximumNArgs(1),
	}
	f := &trainFlags{runFlags: addRunFlags(c)}
	c.Flags().StringVar(&f.resume, "resume", "", "go on with the run or group in this `FOLDER`")
	c.Flags().Var(&f.seeds, "seeds", "make a group of runs, one for each seed, as in 1,2,3 or 1..5; see 'salvo compare'")
	c.MarkFlagsMutuallyExclusive("seed", "seeds")
	c.Flags().StringVar(&f.init, "init", "", "start from this `POLICY`: a file, a run folder or champion")
	c.RunE = func(c *cobra.Command, args []string) error {
		if c.Flags().Changed("resume") {
			return f.resumeRun(c, args)
		}
		if len(args) == 0 {
			return wrongCallf("name a game (%v), or a run to --resume", env.Names())
		}
		return f.startRun(c, args[0])
	}
	f.cluster = withCluster(c, f.workers)
	return c
}

func (f *trainFlags) startRun(c *cobra.Command, game string) error {
	options, display := f.options(c, true)
	var err error
	if options.Init, err = initialPolicy(c, game, f.init); err != nil {
		return err
	}
	settings, err := loadSettings(f.runSources(c, options.Init), game, trainable(train.Sources.Settings))
	if err != nil {
		return err
	}
	if _, err := findAgents(c, settings.Rules, settings.League.Opponents...); err != nil {
		return fmt.Errorf("league.opponents: %w", err)
	}
	if options.Dir == "" {
		if options.Dir, err = freshRunFolder(game); err != nil {
			return err
		}
		defer os.Remove(options.Dir) // succeeds only if the run never began
	}
	fmt.Fprintf(c.ErrOrStderr(), "Training %s in %s. Ctrl-C saves and stops.\n", game, options.Dir)
	if f.seeds != nil {
		return f.trainGroup(c, settings, options, display)
	}
	result, err := train.Start(c.Context(), settings, options)
	return reportRun(c, display, options.Dir, result, err)
}

func initialPolicy(c *cobra.Command, game, name string) (*policy.Policy, error) {
	if !c.Flags().Changed("init") {
		return nil, nil
	}
	agent, err := lookUpAgent(game, name)
	if err != nil {
		return nil, fmt.Errorf("--init: %w", err)
	}
	if agent.Policy == nil {
		return nil, wrongCallf("--init %s has no weights: name a policy file, a run folder or %s", name, agents.Champion)
	}
	return agent.Policy, nil
}

func (f *trainFlags) resumeRun(c *cobra.Command, args []string) error {
	if len(args) > 0 {
		return wrongCallf("a resumed run knows its game: leave out %q", args[0])
	}
	if fixed := firstOf(c.Flags().Changed, "set", "config", "seed", "init", "out"); fixed != "" {
		return wrongCallf("a resumed run keeps its folder and settings, so --%s cannot be used: to change them, start a new run with --init %s", fixed, f.resume)
	}
	options, display := f.options(c, false)
	options.Dir = f.resume
	switch {
	case isGroup(f.resume):
		return f.trainGroup(c, nil, options, display)
	case f.seeds != nil:
		return wrongCallf("%s is not a group, so it cannot take more seeds: start one with --seeds and --config", f.resume)
	}
	result, err := train.Resume(c.Context(), options)
	return reportRun(c, display, options.Dir, result, err)
}

// freshRunFolder makes the folder, so that no other command can take the same.
func freshRunFolder(game string) (string, error) {
	const parent = "runs"
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return "", err
	}
	for n := 1; ; n++ {
		dir := filepath.Join(parent, fmt.Sprint(game, "-", n))
		if err := os.Mkdir(dir, 0o777); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
	}
}

func reportRun(c *cobra.Command, display *trainingDisplay, dir string, result *train.Result, err error) error {
	display.close()
	if err != nil {
		return err
	}
	out, quoted := c.OutOrStdout(), quoteForShell(dir)
	printRun(out, dir, result)
	if result.Stop == train.Interrupted {
		fmt.Fprintf(out, "To go on: salvo train --resume %s\n", quoted)
	} else {
		fmt.Fprintf(out, "To train it further: salvo train --resume %s --for 1h\n", quoted)
	}
	return nil
}
