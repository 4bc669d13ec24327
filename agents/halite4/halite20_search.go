package halite4

import game "github.com/salvo/salvo/env/halite4"

// search is halite20's form of Dijkstra's algorithm, in which a cell keeps the
// cost with which it was first reached.
type search struct {
	// firstMoves has, for each cell reached, the move with which its path begins.
	firstMoves []game.Action
	// open[next:] is sorted by cost, and among equals the newest comes first. A
	// new cell costs more than nearly all others, so inserting beats a heap.
	open []opening
	next int
}

type opening struct {
	pos  int
	cost float64
}

// firstMove returns Stay if the goal cannot be reached.
func (s *search) firstMove(v *voyage, danger []float64) game.Action {
	if v.blocked(v.goal) {
		return game.Stay
	}
	if s.firstMoves == nil {
		s.firstMoves = make([]game.Action, len(danger))
	}
	clear(s.firstMoves)
	start := v.ship.Pos
	s.open, s.next = append(s.open[:0], opening{start, float64(v.grid.Distance(start, v.goal))}), 0
	for s.next < len(s.open) && s.firstMoves[v.goal] == game.Stay {
		from := s.open[s.next]
		s.next++
		for _, direction := range directions {
			to := v.grid.After(from.pos, direction)
			if s.firstMoves[to] != game.Stay || to == start || v.blocked(to) {
				continue
			}
			if s.firstMoves[to] = s.firstMoves[from.pos]; from.pos == start {
				s.firstMoves[to] = direction
			}
			s.insert(opening{to, from.cost + 1 + v.risk(to, danger)})
		}
	}
	return s.firstMoves[v.goal]
}

func (s *search) insert(cell opening) {
	at := len(s.open)
	s.open = append(s.open, cell)
	for ; at > s.next && s.open[at-1].cost >= cell.cost; at-- {
		s.open[at] = s.open[at-1]
	}
	s.open[at] = cell
}

// risk is what a cell costs beyond the move into it.
func (v *voyage) risk(pos int, danger []float64) float64 {
	risk := float64(0.2 * danger[pos])
	if v.sites[pos].lightestNext <= v.ship.Cargo {
		for _, direction := range directions {
			if v.sites[v.grid.After(pos, direction)].enemy == v.ship.Cargo {
				risk += 0.6
			}
		}
	}
	return risk
}
