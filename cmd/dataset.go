package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
)

func newDatasetCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "dataset",
		Short: "Describe, verify or convert a dataset",
		Example: `  salvo dataset info data/hunter
  salvo dataset verify runs/tyckiting-1
  salvo dataset convert data/hunter --out data/small --format parquet`,
		RunE: needSubcommand,
	}
	c.AddCommand(newDatasetInfoCommand(), newDatasetVerifyCommand(), newDatasetConvertCommand())
	return c
}

var oneDataset = argumentCount(1, 1, "name one dataset or run folder")

func newDatasetVerifyCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "verify PATH",
		Short: "Replay every episode, and compare it with what is stored",
		Long: `Replay every episode from its seed and orders, and compare it with what is stored:
observations, masks, actions, rewards, endings and results.

It names the first difference in each episode that has one, and then exits with 1.`,
		Example: "  salvo dataset verify data/hunter",
		Args:    oneDataset,
	}
	workers := workersFlag(c)
	c.RunE = func(c *cobra.Command, args []string) error { return verifyDataset(c, args[0], *workers) }
	return c
}

func verifyDataset(c *cobra.Command, path string, workers int) error {
	const mostNamed = 20
	reader, summary, err := openEpisodes(path)
	if err != nil {
		return err
	}
	if err := checkProgram(summary); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	bar, differing := newProgressBar(c.ErrOrStderr(), summary.Episodes, "games"), 0
	err = reader.Verify(workers, func(difference error) error {
		if difference != nil {
			if differing++; differing <= mostNamed {
				_ = bar.Clear()
				fmt.Fprintln(c.OutOrStdout(), cellText(difference.Error()))
			}
		}
		_ = bar.Add(1)
		return c.Context().Err()
	})
	if err != nil {
		return err
	}
	if differing > 0 {
		return fmt.Errorf("%s: the replay differs in %d of %s", path, differing, countOfGames(summary.Episodes))
	}
	_, err = fmt.Fprintf(c.OutOrStdout(), "ok: the replay matches all %d rows of %s.\n", summary.Rows, countOfGames(summary.Episodes))
	return err
}

// checkProgram keeps an outside game that cannot start from passing for a replay that differs.
func checkProgram(summary *datasets.Summary) error {
	if !env.InFamily(summary.Game) {
		return nil
	}
	game, err := env.Lookup(summary.Game)
	if err != nil {
		return err
	}
	rules, err := game.ParseRules(summary.Rules[0].Rules)
	if err != nil {
		return err
	}
	return env.CheckPlayable(rules)
}

// openEpisodes opens a dataset that must not be empty.
func openEpisodes(path string) (*datasets.Reader, *datasets.Summary, error) {
	reader, err := datasets.Open(path)
	if err != nil {
		return nil, nil, err
	}
	summary, err := reader.Summary()
	if err == nil && summary.Episodes == 0 {
		err = fmt.Errorf("%s holds no episodes", path)
	}
	return reader, summary, err
}
