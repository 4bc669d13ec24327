package cmd

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/salvo/salvo/tune"
)

// tuneDisplay writes a line for each generation, under a bar for the one in play.
type tuneDisplay struct {
	command *cobra.Command
	dir     string
	bar     *progressbar.ProgressBar // nil between generations
	logged  time.Time
	began   bool
	faulted bool // a fault has been described
	resumed int  // generations that were read back
}

func (d *tuneDisplay) onGame(progress tune.Progress) {
	stderr := d.command.ErrOrStderr()
	if !d.began && d.resumed > 0 {
		fmt.Fprintf(stderr, "Resuming after generation %d in %s.\n", d.resumed, d.dir)
	} else if !d.began {
		fmt.Fprintf(stderr, "Searching in %s.\n", d.dir)
	}
	if d.began = true; d.bar == nil {
		if progress.Generation == 0 {
			fmt.Fprintf(stderr, "Checking the winner, in %s on unseen seeds.\n", countOfGames(progress.Games))
		}
		d.bar, d.logged = newProgressBar(stderr, progress.Games-progress.Game+1, "games"), time.Now()
	}
	_ = d.bar.Add(1) // a broken display is no reason to stop
	if time.Since(d.logged) >= tuneLogEvery && !isTerminal(stderr) {
		d.logged = time.Now()
		fmt.Fprintf(stderr, "  %d of %d games\n", progress.Game, progress.Games)
	}
}

// tuneLogEvery is how long a log may be silent.
const tuneLogEvery = time.Minute

func (d *tuneDisplay) onGeneration(g tune.Generation) {
	if d.clear(); g.Resumed {
		d.resumed = g.Number
		return
	}
	line := fmt.Sprintf("generation %d: mean score %.3f, from %.3f to %.3f", g.Number, g.Mean, g.Worst, g.Best)
	if g.Faults > 0 {
		line += ", with a fault in " + countOfGames(g.Faults)
	}
	var values []string
	for _, name := range slices.Sorted(maps.Keys(g.Leader)) {
		values = append(values, name+"="+plainNumber(g.Leader[name]))
	}
	fmt.Fprintf(d.command.ErrOrStderr(), "%s; %s\n", line, strings.Join(values, ","))
	if g.Fault != "" && !d.faulted {
		d.faulted = true
		warnf(d.command, "games with a fault count as they ended. The first was of %s", g.Fault)
	}
	if g.Worst == g.Best && g.Number == 1 {
		warnf(d.command, "every candidate scored the same, which gives the search nothing to follow. Try closer rivals, wider ranges or more --games")
	}
}

// clear takes the bar off the screen.
func (d *tuneDisplay) clear() {
	if d.bar != nil {
		_ = d.bar.Clear()
		d.bar = nil
	}
}

func printTuned(w io.Writer, result *tune.Result, dir string) {
	fmt.Fprintf(w, "%s, %d generations and %s in %s%s. On seeds that the search never saw:\n\n",
		result.Game, result.Generations, countOfGames(result.Games), dir, withRules(result.ChangedRules))
	table := newTable(w)
	fmt.Fprintln(table, "\tgames\tscore\t95% interval\tagent")
	row := func(role string, e tune.Entry) {
		name := cellText(e.Name)
		if e.Faults > 0 {
			name += " (a fault in " + countOfGames(e.Faults) + ")"
		}
		fmt.Fprintf(table, "%s\t%d\t%.3f\t%.3f to %.3f\t%s\n", role, e.Games, e.Score, math.Floor(e.Low*1000)/1000, math.Ceil(e.High*1000)/1000, name)
	}
	row("winner", result.Winner)
	row("start", result.Start)
	if result.Defaults != nil {
		row("defaults", *result.Defaults)
	}
	_ = table.Flush() // the command reports a failed write
	fmt.Fprintf(w, "\nThe winner's gain over the start: %s.\n", describeDifference(result.Difference))
	if result.OverDefaults != nil {
		fmt.Fprintf(w, "Over the defaults: %s.\n", describeDifference(*result.OverDefaults))
	}
	fmt.Fprint(w, describeRepeats(result.DistinctGames, result.CheckGames))
	if result.EarlierGames > 0 {
		fmt.Fprintf(w, "Outside programs played %s of the search in an earlier run, as they were then. The check is new.\n", countOfGames(result.EarlierGames))
	}
}
