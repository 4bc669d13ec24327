package cmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/internal/settings"
	"github.com/salvo/salvo/train"
)

// seedList is a flag for the seeds of a group, written as 1,2,3 or 1..5.
type seedList []uint64

func (l *seedList) Set(text string) error {
	const longestRange = 1000
	for item := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(item, "..")
		if !isRange {
			to = from
		}
		first, firstErr := settings.ParseCount(from)
		last, lastErr := settings.ParseCount(to)
		if firstErr != nil || lastErr != nil || first < 0 || last < first || last-first >= longestRange {
			return fmt.Errorf("list up to %d whole numbers, as in 1,2,3 or 1..5", longestRange)
		}
		for seed := uint64(first); seed <= uint64(last); seed++ {
			*l = append(*l, seed)
		}
		if err := runfolder.CheckSeeds(*l); err != nil {
			return err
		}
	}
	return nil
}

func (l *seedList) String() string { return strings.Trim(fmt.Sprint(*l), "[]") }
func (l *seedList) Type() string   { return "LIST" }

// trainGroup starts a group with the settings or, if they are nil, resumes one.
func (f *trainFlags) trainGroup(c *cobra.Command, settings *train.Settings, options train.Options, display *trainingDisplay) (err error) {
	out := c.OutOrStdout()
	results, places := []*train.Result{}, map[string]int{}
	display.several = true
	group := train.GroupOptions{
		Options: options, Seeds: f.seeds,
		OnStart: func(p train.GroupProgress) {
			places[p.Dir] = p.Run
			display.println(fmt.Sprintf("Run %d of %d: %s", p.Run, p.Runs, p.Dir))
		},
		OnStop: func(result *train.Result) {
			if display.close(); f.asJSON {
				results = append(results, result)
			} else {
				printRun(out, result)
			}
		},
	}
	var stop train.Stop
	if settings == nil {
		stop, err = train.ResumeGroup(c.Context(), group)
	} else {
		stop, err = train.StartGroup(c.Context(), settings, group)
	}
	if display.close(); err != nil {
		return err
	}
	if f.asJSON {
		slices.SortFunc(results, func(a, b *train.Result) int { return places[a.Dir] - places[b.Dir] })
		return printJSON(out, results)
	}
	if quoted := quoteForShell(options.Dir); stop == train.Interrupted {
		fmt.Fprintf(out, "To go on: salvo train --resume %s\n", quoted)
	} else {
		fmt.Fprintf(out, "To compare it with another group: salvo compare %s GROUP\n", quoted)
	}
	return nil
}
