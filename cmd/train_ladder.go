package cmd

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/train"
)

// printLadder shows a run's strength against time, and whether it should go on.
func printLadder(out io.Writer, ladder *train.Ladder) {
	unrated := func(r runfolder.Rung) bool { return r.Games == 0 }
	rungs, marks := slices.DeleteFunc(slices.Clone(ladder.Rungs), unrated), slices.DeleteFunc(slices.Clone(ladder.Marks), unrated)
	if len(rungs) < 2 {
		return
	}
	rating := func(r runfolder.Rung) string {
		return fmt.Sprintf("%s\t%s to %s\t%d", eloCell(r.Elo), eloCell(r.Low), eloCell(r.High), r.Games)
	}
	table := newTable(out)
	exploits := ""
	if len(ladder.Attacks) > 0 {
		exploits = "its own exploiter's score"
	}
	fmt.Fprintf(table, "\n  time\tsteps\tElo\t95%% interval\tgames\t%s\n", exploits)
	for i, r := range rungs {
		attacked := ""
		for _, attack := range ladder.Attacks { // the last since the rung before
			if e := attack.Exploit; attack.Steps <= r.Steps && (i == 0 || attack.Steps > rungs[i-1].Steps) {
				attacked = fmt.Sprintf("%.2f (%.2f to %.2f) after %s steps", e.Score, e.Low, e.High, shortCount(float64(e.Steps)))
			}
		}
		fmt.Fprintf(table, "  %s\t%s\t%s\t%s\n", runfolder.Span(r.Seconds), shortCount(float64(r.Steps)), rating(r), attacked)
	}
	slices.SortStableFunc(marks, func(a, b runfolder.Rung) int { return cmp.Compare(a.Elo, b.Elo) })
	for _, mark := range marks {
		fmt.Fprintf(table, "  %s\t\t%s\t\n", cellText(mark.Name), rating(mark))
	}
	_ = table.Flush() // the command reports a failed write
	fmt.Fprintf(out, "\n%s\n", ladder.Outlook)
}
