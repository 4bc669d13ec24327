package cmd

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/salvo/salvo/cmd/internal/bench"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/kernels"
	"github.com/salvo/salvo/train"
)

type benchReport struct {
	Kernels string        `json:"kernels"`
	System  string        `json:"system"`
	Speeds  []bench.Speed `json:"speeds"`
}

func newBenchCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "bench [GAME]",
		Short: "Measure the speed of the rules, encodings, bots and training",
		Long: `Measure the speed of one game, or of all, per second of CPU time.

  rules  turns of the rules alone, replaying games between the bots
  env    steps of random legal actions through an encoding, rules included
  bot    steps of a bot that plays itself, rules included
  train  steps of self-play training on one worker, games included

A turn is one of the whole game, and a step is one seat's turn. An outside game
is timed by the wall clock, so that its program counts.`,
		Example: `  salvo bench
  salvo bench tyckiting --set net.width=256 --for 3s --json`,
		Args: argumentCount(0, 1, "name at most one game"),
	}
	flags := addSettingsFlags(c)
	least := c.Flags().Duration("for", 300*time.Millisecond, "the least CPU `TIME` to spend on each row")
	asJSON := c.Flags().Bool("json", false, "print the result as one JSON object")
	c.RunE = func(c *cobra.Command, games []string) error {
		switch {
		case *least <= 0:
			return wrongCallf("--for is %v: give a time such as 1s", *least)
		case len(games) == 0 && (c.Flags().Changed("set") || c.Flags().Changed("config")):
			return wrongCallf("settings belong to one game: name it, as in salvo bench GAME --set key=value")
		case len(games) == 0:
			games = env.Names()
		}
		report, err := measureGames(c, flags, games, *least)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(c.OutOrStdout(), report)
		}
		return report.print(c.OutOrStdout())
	}
	return c
}

func measureGames(c *cobra.Command, flags *settingsFlags, games []string, least time.Duration) (benchReport, error) {
	report := benchReport{Kernels: kernels.Name(), System: runtime.GOOS + "/" + runtime.GOARCH}
	for _, game := range games {
		settings, err := loadSettings(flags.sources(c), game, train.Sources.Settings)
		if err != nil {
			return report, err
		}
		fmt.Fprintf(c.ErrOrStderr(), "Measuring %s...\n", game)
		speeds, err := bench.Game(c.Context(), settings, least)
		if err != nil {
			return report, err
		}
		report.Speeds = append(report.Speeds, speeds...)
	}
	return report, nil
}

func (r benchReport) print(w io.Writer) error {
	table, grouped := newTable(w), message.NewPrinter(language.English)
	fmt.Fprintf(table, "%s, %s kernels\n\ngame\tpart\t%17s\t%13s\n", r.System, r.Kernels, "per CPU second", "each")
	for _, s := range r.Speeds {
		rate, each := grouped.Sprintf("%.0f %ss", s.PerCPUSecond, s.Unit), "-"
		if s.Count > 0 {
			each = grouped.Sprintf("%.2f µs", 1e6/s.PerCPUSecond)
		}
		fmt.Fprintf(table, "%s\t%s\t%17s\t%13s\n", s.Game, strings.TrimSpace(s.Part+" "+s.Name), rate, each)
	}
	return table.Flush()
}
