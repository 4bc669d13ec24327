package tiles

import "github.com/salvo/salvo/internal/rng"

// openingLabel keeps the opening's random stream apart from the seats'.
const openingLabel = 1 << 32

// open plays the random opening, and shows each turn to visit, if that is not
// nil, before it is played. Nobody falls in an opening: it ends early if a
// monster has no safe move.
func (s *State) open(seed uint64, visit func(turn)) {
	random := rng.New(seed, openingLabel)
	for range s.openingMoves {
		moves, ok := safeTurn(s.position, &random)
		if !ok {
			break
		}
		if visit != nil {
			visit(moves)
		}
		s.play(&moves)
	}
	s.before = s.tally
}

// safeTurn wears its copy of the floor as it goes, so that monsters share a tile
// only if it bears them all.
func safeTurn(p Position, random *rng.Stream) (moves turn, ok bool) {
	for side := range p.Teams {
		for i, m := range p.Teams[side] {
			safe := make([]Move, 0, MoveCount)
			for move := range MoveCount {
				if p.Safe(m.At.After(move)) {
					safe = append(safe, move)
				}
			}
			if len(safe) == 0 {
				return moves, false
			}
			moves[side][i] = safe[random.IntN(len(safe))]
			to := m.At.After(moves[side][i])
			p.Tiles[to.Row][to.Col]--
		}
	}
	return moves, true
}
