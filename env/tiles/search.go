package tiles

import "github.com/salvo/salvo/env"

// CopyFrom implements [env.Copier].
func (s *State) CopyFrom(other any) { *s = *other.(*State) }

// Follow implements [env.Searchable]. Views do not state the landings, so it counts them. Those of
// an opening are the same for both sides.
func (s *State) Follow(view env.View, first bool) int {
	v := view.(*View)
	if first {
		s.tally = tally{}
	}
	for _, side := range sides {
		if s.living[side] = v.Living(side); !first {
			s.landings[side] += v.landingsSince(&s.position.Teams, side)
		}
	}
	s.position, s.before, s.loaded, s.verdict = v.Position, s.tally, true, undecided
	return int(v.Side)
}

func (e *encoder) CopyFrom(other any) {
	orders := e.orders
	*e = *other.(*encoder)
	e.orders = orders
}
