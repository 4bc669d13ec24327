package eval

import (
	"fmt"
	"slices"
)

// mostRemembered bounds memory. A game that is repeated often is among the first.
const mostRemembered = 1 << 17

// ending identifies a game among those with its start and seating. Rows from before
// there were digests of orders can only be told apart by how they ended.
func (g Game) ending(withOrders bool) string {
	text := fmt.Append(nil, g.Turns)
	for _, seat := range g.Seats {
		text = fmt.Append(append(text, ' '), seat.Score)
	}
	if withOrders {
		text = append(text, g.Orders...)
	}
	return string(text)
}

// lineup is the agents of a game, in any order of seats.
type lineup struct {
	id int // from 1
	// chance is set once two of its games have gone differently from one start and
	// seating. Its equal games are then independent samples that happen to agree,
	// and counting them once would favour rare games.
	chance bool
}

// repeat says how many earlier games were the same as a game. It is zero if none was.
type repeat struct {
	earlier int
	lineup  *lineup
}

// repeats finds the games of a list that are copies of earlier ones.
type repeats struct {
	lineups map[string]*lineup
	endings map[string]string // the first without a fault, by start and seating
	copies  map[string]int    // by start, seating and ending
	total   map[*lineup]int   // of games that are copies
	coarse  bool              // a game had no digest of its orders
	// revealed counts the lineups that have shown chance.
	revealed int
}

func newRepeats() *repeats {
	return &repeats{lineups: map[string]*lineup{}, endings: map[string]string{}, copies: map[string]int{}, total: map[*lineup]int{}}
}

func (r *repeats) add(game Game) repeat {
	if game.Start == "" {
		return repeat{}
	}
	r.coarse = r.coarse || game.Orders == ""
	seated := game.seated()
	start, ending := fmt.Sprint(game.Start, seated), game.ending(!r.coarse)
	hasRoom := len(r.copies) < mostRemembered
	// A fault may be the machine's doing, and so is no sign of chance in the agents.
	if !slices.ContainsFunc(game.Seats, func(s Seat) bool { return s.Fault != nil }) {
		if first, known := r.endings[start]; !known && hasRoom {
			r.endings[start] = ending
		} else if known && first != ending && !r.lineupOf(seated).chance {
			r.lineupOf(seated).chance = true
			r.revealed++
		}
	}
	earlier := r.copies[start+ending]
	if earlier > 0 || hasRoom {
		r.copies[start+ending]++
	}
	if earlier == 0 || r.lineupOf(seated).chance {
		return repeat{}
	}
	r.total[r.lineupOf(seated)]++
	return repeat{earlier, r.lineupOf(seated)}
}

func (r *repeats) lineupOf(seated []int) *lineup {
	key := lineupKey(seated)
	if r.lineups[key] == nil {
		r.lineups[key] = &lineup{id: len(r.lineups) + 1}
	}
	return r.lineups[key]
}

func lineupKey(seated []int) string { return fmt.Sprint(slices.Sorted(slices.Values(seated))) }

// count is the number of games that added no evidence.
func (r *repeats) count() (games int) {
	for lineup, copies := range r.total {
		if !lineup.chance {
			games += copies
		}
	}
	return games
}

// sample is the games of one seed, as far as they bear on one score.
type sample struct {
	moments
	earlier int // how many samples before it had the same games
	lineups []*lineup
}

// add takes a score that depends on one game, or on two if it is a difference.
func (s *sample) add(score float64, games ...repeat) {
	for i, game := range games {
		if s.weight == 0 && i == 0 || game.earlier < s.earlier {
			s.earlier = game.earlier
		}
		if game.lineup != nil && !slices.Contains(s.lineups, game.lineup) {
			s.lineups = append(s.lineups, game.lineup)
		}
	}
	s.moments.add(score, 1)
}

// isRepeat can turn false later, when a lineup shows chance.
func (s sample) isRepeat() bool {
	return s.earlier > 0 && !slices.ContainsFunc(s.lineups, func(l *lineup) bool { return l.chance })
}
