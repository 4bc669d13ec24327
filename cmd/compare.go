package cmd

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/compare"
)

type compareFlags struct {
	games, stages, workers *int
	seed                   *uint64
	against                []string
	asJSON                 bool
}

func newCompareCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "compare GROUP GROUP",
		Short: "Say whether two groups of training runs differ by more than luck",
		Long: `Say whether two groups of training runs differ by more than luck.

A GROUP is the folder that 'salvo train --seeds' makes, or any folder of runs that
differ only in their seed. Their snapshots at equal steps play the scripted bots,
or alone under rules with one seat. With 3 or more runs in each, groups of the
same settings are called different in at most 5% of comparisons.`,
		Example: `  salvo train tyckiting --seeds 1,2,3 --steps 2M --out runs/usual
  salvo train tyckiting --seeds 1,2,3 --steps 2M --out runs/wide --set net.width=256
  salvo compare runs/wide runs/usual
  salvo compare runs/wide runs/usual --against hunter,champion --games 1000 --json`,
		Args: argumentCount(2, 2, "name two folders, each of a group of runs"),
	}
	f := &compareFlags{workers: workersFlag(c), seed: seedFlag(c)}
	f.games = countFlag(c, "games", 0, 2, 1e9, "games behind each score of each run (default 200, or 24 with large observations)")
	f.stages = countFlag(c, "stages", 4, 1, 64, "the most step counts to look at, from the last back")
	c.Flags().StringArrayVar(&f.against, "against", nil, "the opponents, as `AGENT,AGENT` (default: the scripted bots)")
	c.Flags().BoolVar(&f.asJSON, "json", false, "print the result as JSON")
	c.RunE = f.run
	return c
}

func (f *compareFlags) run(c *cobra.Command, args []string) error {
	first, err := compare.Open(args[0])
	if err != nil {
		return err
	}
	second, err := compare.Open(args[1])
	if err != nil {
		return err
	}
	options := compare.Options{Games: *f.games, Stages: *f.stages, Seed: *f.seed, Workers: *f.workers}
	rivals, err := expandRivals(first.Game, f.against)
	if err != nil {
		return err
	}
	for _, name := range rivals {
		agent, err := lookUpAgent(first.Game, name)
		if err != nil {
			return fmt.Errorf("--against: %w", err)
		}
		options.Against = append(options.Against, agent)
	}
	bar := newProgressBar(c.ErrOrStderr(), 1, "games")
	options.OnGame = func(progress compare.Progress) {
		if progress.Game == 1 {
			fmt.Fprintf(c.ErrOrStderr(), "Playing %s.\n", countOfGames(progress.Games))
			bar = newProgressBar(c.ErrOrStderr(), progress.Games, "games")
		}
		_ = bar.Add(1)
	}
	result, err := compare.Groups(c.Context(), first, second, options)
	if _ = bar.Clear(); err != nil {
		return err
	}
	if f.asJSON {
		return printJSON(c.OutOrStdout(), result)
	}
	return printComparison(c.OutOrStdout(), result)
}

func printComparison(w io.Writer, r *compare.Result) error {
	page := newTable(w)
	names := [2]string{cellText(r.Groups[0].Name), cellText(r.Groups[1].Name)}
	heading := names[0] + "\t" + names[1]
	fmt.Fprintf(page, "%s, %s for each score of each run\n\nsetting\t%s\n", r.Game, countOfGames(r.Games), heading)
	fmt.Fprintf(page, "seeds\t%s\t%s\n", seedsOf(r.Groups[0]), seedsOf(r.Groups[1]))
	for _, s := range r.Settings {
		fmt.Fprintf(page, "%s\t%s\t%s\n", cellText(s.Key), cellText(s.Values[0]), cellText(s.Values[1]))
	}
	if len(r.Settings) == 0 && len(r.Unverified) == 0 {
		fmt.Fprintln(page, "No other setting differs.")
	}
	fmt.Fprintf(page, "\nsteps\tagainst\t%s\n", heading)
	for _, s := range r.Scores {
		met := map[bool]string{true: " *"}[s.Met[0] || s.Met[1]]
		fmt.Fprintf(page, "%s\t%s%s\t%s\n", shortCount(float64(s.Steps[0]+s.Steps[1])/2), cellText(cmp.Or(s.Against, "nobody")), met, estimateCells(s.Groups))
	}
	fmt.Fprintln(page, "Each 95% interval is across seeds, and holds on its own: among many, some lie apart by luck.")
	if slices.ContainsFunc(r.Scores, func(s compare.Score) bool { return s.Met[0] || s.Met[1] }) {
		fmt.Fprintln(page, "* Met in training.")
	}
	fmt.Fprintf(page, "\nmean score\t%s\tdifference\n", heading)
	for _, t := range r.Tests {
		fmt.Fprintf(page, "%s\t%s\t%+.3f", testTitles[t.Name], estimateCells(t.Groups), t.Mean)
		if r.Verdict != compare.TooFew {
			fmt.Fprintf(page, " (%+.3f to %+.3f)", t.Low, t.High)
		}
		fmt.Fprintln(page)
	}
	fmt.Fprintf(page, "\n%s\n", describeVerdict(r, names))
	for _, note := range r.Notes {
		fmt.Fprintln(page, cellText(note))
	}
	return page.Flush()
}

var testTitles = map[string]string{"end": "at the end", "curve": "along the way"}

func seedsOf(g *compare.Group) string {
	var seeds []string
	for _, run := range g.Runs {
		seeds = append(seeds, fmt.Sprint(run.Seed))
	}
	return strings.Join(seeds, ",")
}

func estimateCells(groups [2]compare.Estimate) string {
	var cells [2]string
	for i, e := range groups {
		if cells[i] = fmt.Sprintf("%.3f", e.Mean); len(e.Runs) > 1 {
			cells[i] += fmt.Sprintf(" (%.3f to %.3f)", e.Low, e.High)
		}
	}
	return cells[0] + "\t" + cells[1]
}

func describeVerdict(r *compare.Result, names [2]string) string {
	switch r.Verdict {
	case compare.TooFew:
		return "Undecided: one run cannot tell a difference from noise."
	case compare.Noise:
		return "The difference is only noise, as far as these seeds show. One within the intervals above is not ruled out."
	}
	var leads []string
	said := ""
	for _, t := range r.Tests {
		switch stronger := map[bool]string{true: names[0], false: names[1]}[t.Mean > 0]; {
		case t.Different && stronger == said:
			leads = append(leads, testTitles[t.Name])
		case t.Different:
			leads, said = append(leads, stronger+" is stronger "+testTitles[t.Name]), stronger
		}
	}
	return fmt.Sprintf("The groups differ: %s.\nLuck alone gives such a verdict in at most %.0f%% of comparisons.", strings.Join(leads, " and "), 100*r.ErrorRate)
}
