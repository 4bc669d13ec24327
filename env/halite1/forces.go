package halite1

// tally packs three sums of 16 bits and two counts of 8 into lanes, so that one addition serves all.
type tally uint64

// The lanes, by their first bit.
const (
	ownStrength     = 0
	enemyStrength   = 16
	enemyProduction = 32
	enemySites      = 48
	ownSites        = 56
)

func (t tally) lane(first int) int  { return int(uint16(t >> first)) }
func (t tally) count(first int) int { return int(uint8(t >> first)) }

// massRadius is that of the square over which strength is summed.
const massRadius = 3

// forces are the strengths that can meet at each site.
type forces struct {
	on, near []tally // on a site; on it and beside it
	// contested is near where an enemy can stand after its move, and otherwise 0.
	contested   []tally
	mass, spare []tally
	// strongest is the strongest own piece on and beside a site.
	strongest []uint8
}

func (s *survey) measureForces() {
	whole, around := s.board.size(), s.around.Of
	s.on, s.near, s.contested = resized(s.on, whole), resized(s.near, whole), resized(s.contested, whole)
	s.strongest = resized(s.strongest, whole)
	for site, ground := range s.ground {
		switch strength := tally(s.board.Strength[site]); ground {
		case ownGround:
			s.on[site] = strength<<ownStrength | 1<<ownSites
		case enemyGround:
			s.on[site] = strength<<enemyStrength | tally(s.board.Production[site])<<enemyProduction | 1<<enemySites
		default:
			s.on[site] = 0
		}
	}
	for site, here := range s.on {
		n := &around[site]
		a, b, c, d := s.on[n[0]], s.on[n[1]], s.on[n[2]], s.on[n[3]]
		near := here + a + b + c + d
		s.near[site], s.contested[site] = near, 0
		s.strongest[site] = max(uint8(here), uint8(a), uint8(b), uint8(c), uint8(d))
		if near.count(enemySites) == 0 {
			continue
		}
		if s.ground[site] != guardedGround || near.lane(enemyStrength) > int(s.board.Strength[site]) {
			s.contested[site] = near
		}
	}
	s.mass, s.spare = resized(s.mass, whole), resized(s.spare, whole)
	sumAlong(s.spare, s.on, whole.width, 1, whole.height, whole.width)
	sumAlong(s.mass, s.spare, whole.height, whole.width, whole.width, 1)
}

// beside sums the tallies on a site and beside it.
func (s *survey) beside(tallies []tally, site int) tally {
	n := &s.around.Of[site]
	return tallies[site] + tallies[n[0]] + tallies[n[1]] + tallies[n[2]] + tallies[n[3]]
}

// sumAlong gives each value the sum of those within massRadius on its line, which
// wraps.
func sumAlong(sums, values []tally, length, stride, lines, lineStride int) {
	lap := length * stride
	next := func(at int) int {
		if at += stride; at == lap {
			return 0
		}
		return at
	}
	first := (length - massRadius%length) % length * stride
	for line := range lines {
		from, to := values[line*lineStride:], sums[line*lineStride:]
		tail, head, sum := first, first, tally(0)
		for range 2 * massRadius {
			sum, head = sum+from[head], next(head)
		}
		for at := 0; at < lap; at += stride {
			to[at] = sum + from[head]
			sum, head, tail = to[at]-from[tail], next(head), next(tail)
		}
	}
}
