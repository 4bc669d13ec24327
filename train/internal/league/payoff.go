package league

import (
	"math"

	"github.com/salvo/salvo/internal/runfolder"
)

// Tally is a number of games, and the sum of one side's scores in them.
type Tally struct{ Games, Points float64 }

func (t Tally) plus(other Tally) Tally { return Tally{t.Games + other.Games, t.Points + other.Points} }

func (t Tally) score() float64 { return t.Points / t.Games }

// Payoff is one row of the league's table: results by the ID of the opponent. The
// table is filled by the training games themselves, so it costs nothing.
type Payoff map[int]Tally

// against is a snapshot's record against any member, from whichever of their
// rows has it.
func (m *Member) against(opponent *Member) Tally {
	reverse := opponent.Payoff[m.ID]
	return m.Payoff[opponent.ID].plus(Tally{reverse.Games, reverse.Games - reverse.Points})
}

// Best returns the snapshot that the table shows to be stronger than the
// learner by the widest margin, or nil if it shows none to be. Training usually
// improves, so only a lead of three standard errors counts. The table counts wins, so it
// shows nothing of a learner that plays for stakes.
func (l *League) Best() *Member {
	const significant = 3
	var best *Member
	var widest float64
	for _, m := range l.Past {
		if lead, sigmas := l.lead(m); !l.ForStakes && !m.Exploiter && sigmas > significant && lead > widest {
			best, widest = m, lead
		}
	}
	return best
}

// lead is how much more than the learner a snapshot scores against the members
// that both have met, itself included. The learner's row may have just begun,
// so the row before it counts too.
func (l *League) lead(m *Member) (lead, sigmas float64) {
	const mostVariance = 0.25 // of one game's score
	newest := l.Past[len(l.Past)-1]
	var sum, weights float64
	for _, opponent := range l.members() {
		learner := l.Current[opponent.ID]
		if m != newest {
			learner = learner.plus(newest.Payoff[opponent.ID])
		}
		own := m.against(opponent)
		if opponent == m {
			own = Tally{1e9, 1e9 / 2} // it draws with itself for certain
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

// Report is the table for people and their tools.
func (l *League) Report() runfolder.League {
	rowOf := func(name string, results Payoff) runfolder.LeagueRow {
		cells := []runfolder.LeagueCell{}
		for _, opponent := range l.members() {
			if result := results[opponent.ID]; result.Games > 0 {
				cells = append(cells, runfolder.LeagueCell{Against: opponent.Name, Games: result.Games, Score: result.score()})
			}
		}
		return runfolder.LeagueRow{Name: name, Results: cells}
	}
	report := runfolder.League{Version: runfolder.LeagueVersion, Best: Learner}
	for _, m := range l.Past {
		report.Rows = append(report.Rows, rowOf(m.Name, m.Payoff))
	}
	report.Rows = append(report.Rows, rowOf(Learner, l.Current))
	if best := l.Best(); best != nil {
		report.Best = best.Name
	}
	return report
}
