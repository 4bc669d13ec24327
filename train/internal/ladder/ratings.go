package ladder

import (
	"fmt"
	"math"
	"slices"

	"github.com/salvo/salvo/eval"
	"github.com/salvo/salvo/internal/runfolder"
)

// rate fits all ratings anew, and drops the matches of names that have left.
func (l *Ladder) rate() {
	var all []*runfolder.Rung
	places := map[string]int{}
	for _, rungs := range [][]runfolder.Rung{l.Rungs, l.Marks} {
		for i := range rungs {
			places[rungs[i].Name], all, rungs[i].Games = len(all), append(all, &rungs[i]), 0
		}
	}
	l.Matches = slices.DeleteFunc(l.Matches, func(m runfolder.Match) bool {
		_, hasFirst := places[m.Between[0]]
		_, hasSecond := places[m.Between[1]]
		return !hasFirst || !hasSecond || !(m.Points >= 0 && m.Points <= float64(m.Games))
	})
	points := make([][]float64, len(all))
	for i := range points {
		points[i] = make([]float64, len(all))
	}
	for _, m := range l.Matches {
		own, rival := places[m.Between[0]], places[m.Between[1]]
		points[own][rival], points[rival][own] = m.Points, float64(m.Games)-m.Points
		all[own].Games, all[rival].Games = all[own].Games+m.Games, all[rival].Games+m.Games
	}
	l.Verdict, l.Outlook = "unknown", "It has played too few games to compare with its past."
	zero := len(all) - 1
	for zero >= 0 && all[zero].Games == 0 {
		zero--
	}
	if zero < 0 {
		return
	}
	lead := eval.Leads(points)
	for i, rung := range all {
		rating := lead(i, zero)
		rung.Elo, rung.Low, rung.High = math.Round(rating.Elo), math.Floor(rating.Low), math.Ceil(rating.High)
	}
	l.Zero = all[zero].Name
	if newest, half := l.lastDoubling(); half >= 0 {
		l.judge(l.Rungs[half], l.Rungs[newest], lead(newest, half))
	}
}

// lastDoubling finds the newest rung that has games, and the one nearest to half of its steps.
func (l *Ladder) lastDoubling() (newest, half int) {
	for newest = len(l.Rungs) - 1; newest >= 0 && l.Rungs[newest].Games == 0; {
		newest--
	}
	half, nearest := -1, 0.7 // in doublings
	for i := 0; i < newest; i++ {
		if off := math.Abs(math.Log2(float64(l.Rungs[newest].Steps)/float64(l.Rungs[i].Steps)) - 1); off < nearest && l.Rungs[i].Games > 0 {
			half, nearest = i, off
		}
	}
	return newest, half
}

// judge calls a run level only if a gain worth having is ruled out.
func (l *Ladder) judge(before, now runfolder.Rung, gain eval.Rating) {
	const worthHaving = 20 // Elo, which is a score of 0.53
	advice := "That is too few games to tell whether more time would pay."
	switch {
	case gain.Low > 0:
		doublings := math.Log2(float64(now.Steps) / float64(before.Steps))
		l.Verdict, advice = "improving", fmt.Sprintf("More time should pay: at that pace, another %s would gain %.0f.", runfolder.Span(now.Seconds), gain.Elo/doublings)
	case l.ForStakes:
		advice = "Ratings count wins alone. If the size of a win matters, compare the snapshots' mean returns with salvo eval."
	case gain.High < 0:
		l.Verdict, advice = "declining", "More time is unlikely to pay: an earlier snapshot is stronger."
	case gain.High < worthHaving:
		l.Verdict, advice = "level", "More time is unlikely to pay, unless the run starts anew with a larger net.width."
	}
	l.Outlook = fmt.Sprintf("From %s to %s it gained %+.0f Elo (%+.0f to %+.0f). %s", runfolder.Span(before.Seconds), runfolder.Span(now.Seconds), gain.Elo, gain.Low, gain.High, advice)
}
