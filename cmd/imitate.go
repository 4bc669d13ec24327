package cmd

import (
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/train"
)

type imitateFlags struct {
	*runFlags
	epochs  *int
	agents  []string
	winners bool
}

func newImitateCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "imitate DATASET",
		Short: "Train a policy to play like the agents in a dataset",
		Long: `Train a policy to play like the agents in a dataset, or in the games that a run has kept.

The data is streamed, so it may be larger than memory. A tenth of the episodes are
held out, and the accuracy is measured on those. Ctrl-C saves what has been learned,
and the same command with the same --out goes on from there, also after a crash.
The run folder serves as an agent, and for 'salvo train --init'. Its config.toml
lists the settings that --set takes.`,
		Example: `  salvo imitate data/hunter --agent hunter --out runs/clone
  salvo imitate data/contest --winners --set net.width=32 --epochs 10
  salvo imitate data/hunter --encoding planes --json`,
		Args: oneDataset,
	}
	f := &imitateFlags{runFlags: &runFlags{settingsFlags: addSettingsFlags(c), workers: workersFlag(c), seed: seedFlag(c)}}
	f.epochs = countFlag(c, "epochs", 0, 1, 1e6, "passes over the data (default 3, or up to 20 if there is little)")
	c.Flags().StringVar(&f.out, "out", "", "the run's `FOLDER` (default: a fresh runs/GAME-N)")
	c.Flags().StringVar(&f.init, "init", "", "start from this `POLICY`: a file, a run folder or champion")
	c.Flags().StringVar(&f.encoding, "encoding", "", "learn in the encoding of this `NAME`, by replaying the games (default: the dataset's)")
	c.Flags().StringArrayVar(&f.agents, "agent", nil, "imitate only the seats of the agent of this `NAME`; may be repeated")
	c.Flags().BoolVar(&f.winners, "winners", false, "imitate only the seats that won their game")
	c.Flags().BoolVar(&f.asJSON, "json", false, "print the result as JSON")
	c.RunE = f.run
	return c
}

func (f *imitateFlags) run(c *cobra.Command, args []string) error {
	data, err := datasets.Open(args[0])
	if err != nil {
		return err
	}
	usual, err := data.Usual()
	if err != nil {
		return err
	}
	sources, err := f.runSources(c, usual.Game)
	if err != nil {
		return err
	}
	options := train.ImitationOptions{Dir: f.out, Workers: *f.workers, Init: sources.Init}
	settings, err := f.settings(c, sources, usual)
	if err != nil {
		return fmt.Errorf("%s: %w", args[0], err)
	}
	tidy, err := ensureFolder(&options.Dir, usual.Game)
	if err != nil {
		return err
	}
	defer tidy()
	fmt.Fprintf(c.ErrOrStderr(), "Imitating %s in %s. Ctrl-C saves and stops.\n", args[0], options.Dir)
	display := newTrainingDisplay(c.ErrOrStderr())
	options.OnProgress = func(p train.ImitationProgress) { display.show(describeImitation(p), p.HeldOutAccuracy != nil) }
	result, err := train.Imitate(c.Context(), data, settings, options)
	if display.close(); err != nil {
		return err
	}
	for _, warning := range result.Warnings {
		warnf(c, "%s", warning)
	}
	if f.asJSON {
		return printJSON(c.OutOrStdout(), result)
	}
	printImitation(c.OutOrStdout(), result, options.Dir)
	return nil
}

func (f *imitateFlags) settings(c *cobra.Command, sources train.Sources, usual *datasets.Info) (*train.ImitationSettings, error) {
	if _, err := (train.Sources{}).ImitationSettings(usual); err != nil { // the dataset is at fault, not the call
		return nil, err
	}
	settings, err := loadSettings(sources, usual.Game, func(sources train.Sources, _ string) (*train.ImitationSettings, error) {
		return sources.ImitationSettings(usual)
	})
	if err != nil {
		return nil, err
	}
	if len(f.agents) > 0 {
		settings.Agents = f.agents
	}
	if c.Flags().Changed("winners") {
		settings.Winners = f.winners
	}
	if *f.epochs > 0 {
		settings.Epochs = *f.epochs
	}
	return settings, nil
}

func describeImitation(p train.ImitationProgress) string {
	line := fmt.Sprintf("epoch %d of %d %6s steps %8v left  accuracy %.3f", p.Epoch, p.Epochs, shortCount(float64(p.Steps)), p.Left.Round(time.Second), p.Accuracy)
	if p.HeldOutAccuracy != nil {
		line += fmt.Sprintf("  held out %.3f", *p.HeldOutAccuracy)
	}
	return line
}

func printImitation(w io.Writer, result *train.Imitation, dir string) {
	data := result.Data
	fmt.Fprintf(w, "Saved %s in epoch %d, after %v (%s).\n",
		filepath.Join(dir, agents.RunPolicy), result.Epochs, wholeSeconds(result.Seconds), result.Stop)
	fmt.Fprintf(w, "It learned from %d steps of %s. Of %d actions, %d are -1 and were left out.\n",
		data.Steps, countOfGames(data.Episodes), data.Actions+data.Unexpressed, data.Unexpressed)
	if h := result.HeldOut; h != nil {
		fmt.Fprintf(w, "On %d actions of %s held out:\n", h.Actions, countOfGames(h.Episodes))
		fmt.Fprintf(w, "  accuracy             %.3f (%.3f to %.3f)\n  the commonest action %.3f\n", h.Accuracy, h.Low, h.High, h.Baseline)
		fmt.Fprintf(w, "  loss                 %.3f nats\n  returns explained    %.2f\n", h.Loss, h.ValueExplained)
	}
	if len(result.Scores) > 0 {
		fmt.Fprintln(w, "In play:")
	}
	printScores(w, result.Scores)
	fmt.Fprintf(w, "To improve it by self-play: salvo train %s --init %s\n", result.Game, quoteForShell(dir))
}
