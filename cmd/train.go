package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/train"
)

type trainFlags struct {
	*runFlags
	seeds seedList
}

func newTrainCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "train [GAME]",
		Short: "Train a policy by self-play",
		Long: `Train a policy by self-play, and show its score against each scripted bot as it learns.
Ctrl-C saves the run. --resume goes on with it, also after a crash, exactly as if it had never stopped.`,
		Example: `  salvo train tyckiting --steps 10M
  salvo train tyckiting --for 8h --out runs/night --set league.opponents=hunter
  salvo train --resume runs/night --for 2h
  salvo train tyckiting --seeds 1,2,3 --steps 2M --out runs/usual
  salvo train tyckiting --init champion --set rules.asteroids=20`,
		Args: argumentCount(0, 1, "name one game"),
	}
	f := &trainFlags{runFlags: addRunFlags(c)}
	c.Flags().StringVar(&f.resume, "resume", "", "go on with the run or group in this `FOLDER`")
	c.Flags().Var(&f.seeds, "seeds", "make a group of runs, one for each seed, as in 1,2,3 or 1..5; see 'salvo compare'")
	exclusive(c, "seed", "seeds")
	c.Flags().StringVar(&f.init, "init", "", "start from this `POLICY`: a file, champion, or a run folder with its settings")
	c.Flags().StringVar(&f.encoding, "encoding", "", "the `NAME` of the encoding of observations and actions; see 'salvo list'")
	c.Flags().BoolVar(&f.asJSON, "json", false, "print the result as one JSON object; for a group, one for each run")
	c.RunE = func(c *cobra.Command, args []string) error {
		if c.Flags().Changed("resume") {
			return f.resumeRun(c, args)
		}
		if len(args) == 0 && c.Flags().Changed("init") {
			start, err := policyOfAnyGame([]string{f.init})
			if err != nil {
				return fmt.Errorf("--init: %w", err)
			}
			return f.startRun(c, start.Rules.Spec().Game)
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
	options, display := f.options(c)
	sources, err := f.runSources(c, game)
	if err != nil {
		return err
	}
	options.Init = sources.Init
	settings, err := loadSettings(sources, game, trainable(train.Sources.Settings))
	if err != nil {
		return err
	}
	if _, err := findAgents(c, settings.Rules, settings.League.Opponents...); err != nil {
		return fmt.Errorf("league.opponents: %w", err)
	}
	tidy, err := ensureFolder(&options.Dir, game)
	if err != nil {
		return err
	}
	defer tidy()
	fmt.Fprintf(c.ErrOrStderr(), "Training %s in %s. Ctrl-C saves and stops.\n", game, options.Dir)
	if f.seeds != nil {
		return f.trainGroup(c, settings, options, display)
	}
	result, err := train.Start(c.Context(), settings, options)
	return f.report(c, display, result, err)
}

func (f *trainFlags) resumeRun(c *cobra.Command, args []string) error {
	if err := f.checkResume(c, args); err != nil {
		return err
	}
	options, display := f.options(c)
	switch {
	case runfolder.IsGroup(f.resume):
		return f.trainGroup(c, nil, options, display)
	case f.seeds != nil:
		return wrongCallf("%s is not a group, so it cannot take more seeds: start one with --seeds and --config", f.resume)
	}
	result, err := train.Resume(c.Context(), options)
	return f.report(c, display, result, err)
}

func (f *trainFlags) report(c *cobra.Command, display *trainingDisplay, result *train.Result, err error) error {
	display.close()
	if err != nil {
		return err
	}
	out, quoted := c.OutOrStdout(), quoteForShell(result.Dir)
	if f.asJSON {
		return printJSON(out, result)
	}
	printRun(out, result)
	if result.Stop == train.Interrupted {
		fmt.Fprintf(out, "To go on: salvo train --resume %s\n", quoted)
	} else {
		fmt.Fprintf(out, "To train it further: salvo train --resume %s --for 1h\n", quoted)
	}
	return nil
}
