package train

import (
	"math"

	"github.com/salvo/salvo/internal/runfolder"
)

// tally is a number of games, and the sum of one side's scores in them.
type tally struct{ Games, Points float64 }

func (t tally) plus(other tally) tally { return tally{t.Games + other.Games, t.Points + other.Points} }

func (t tally) score() float64 { return t.Points / t.Games }

// payoff is one row of the league's table: results by the ID of the rival. The
// table is filled by the training games themselves, so it costs nothing.
type payoff map[int]tally

// against is a past self's record against any member, from whichever of their
// rows has it.
func (m *member) against(rival *member) tally {
	reverse := rival.Payoff[m.ID]
	return m.Payoff[rival.ID].plus(tally{reverse.Games, reverse.Games - reverse.Points})
}

// best returns the past self that the table shows to be stronger than the
// learner by the widest margin, or nil if it shows none to be. Training usually
// improves, so only a lead of three standard errors counts.
func (l *league) best() *member {
	const significant = 3
	var best *member
	var widest float64
	for _, m := range l.past {
		if lead, sigmas := l.lead(m); sigmas > significant && lead > widest {
			best, widest = m, lead
		}
	}
	return best
}

// lead is how much more than the learner a past self scores against the members
// that both have met, itself included. The learner's row may have just begun,
// so the row before it counts too.
func (l *league) lead(m *member) (lead, sigmas float64) {
	const mostVariance = 0.25 // of one game's score
	newest := l.past[len(l.past)-1]
	var sum, weights float64
	for _, rival := range l.members() {
		learner := l.Current[rival.ID]
		if m != newest {
			learner = learner.plus(newest.Payoff[rival.ID])
		}
		own := m.against(rival)
		if rival == m {
			own = tally{1e9, 1e9 / 2} // it draws with itself for certain
		}
		if learner.Games > 0 && own.Games > 0 {
			weight := 1 / (mostVariance/learner.Games + mostVariance/own.Games)
			sum += float64(weight * (own.score() - learner.score()))
			weights += weight
		}
	}
	if weights == 0 {
		return 0, 0
	}
	return sum / weights, sum / math.Sqrt(weights)
}

// report is the table for people and their tools.
func (l *league) report() runfolder.League {
	rowOf := func(name string, results payoff) runfolder.LeagueRow {
		cells := []runfolder.LeagueCell{}
		for _, rival := range l.members() {
			if result := results[rival.ID]; result.Games > 0 {
				cells = append(cells, runfolder.LeagueCell{Against: rival.Name, Games: result.Games, Score: result.score()})
			}
		}
		return runfolder.LeagueRow{Name: name, Results: cells}
	}
	report := runfolder.League{Version: runfolder.LeagueVersion, Best: learnerName}
	for _, m := range l.past {
		report.Rows = append(report.Rows, rowOf(m.Name, m.Payoff))
	}
	report.Rows = append(report.Rows, rowOf(learnerName, l.Current))
	if best := l.best(); best != nil {
		report.Best = best.Name
	}
	return report
}
