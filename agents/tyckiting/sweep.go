package tyckiting

import (
	"math"

	game "github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/internal/rng"
)

// sweep divides the field among radar sites, and knows how long each cell has
// gone unobserved.
type sweep struct {
	grid
	sites    []site
	owner    []int32 // for each cell, its site, counted from 1
	observed []int32 // for each cell, the time of its last observation, or 0
}

type site struct {
	centre   game.Hex
	cells    int
	observed int // the sum of its cells' times
	scale    int
}

// neverAge is the age that cells have at the start.
const neverAge = 12

// newSweep tiles the field with radar discs, and then covers what the tiling
// leaves out along the edge.
func newSweep(field grid, radar int) sweep {
	s := sweep{grid: field, owner: make([]int32, field.size()), observed: make([]int32, field.size())}
	cells := game.Disc(field.radius)
	tile := 3*radar*(radar+1) + 1
	for _, cell := range cells {
		if (cell.Y-(3*radar+1)*cell.X)%tile == 0 { // the lattice of (r+1, r) and (-r, 2r+1)
			s.addSite(cell, radar)
		}
	}
	for _, cell := range cells {
		if s.owner[s.index(cell)] == 0 {
			s.addSite(towards(cell, game.Hex{}, radar/3), radar)
		}
	}
	return s
}

func (s *sweep) addSite(centre game.Hex, radar int) {
	added := site{centre: centre}
	s.eachWithin(centre, radar, func(index int) {
		if s.owner[index] == 0 {
			s.owner[index] = int32(len(s.sites) + 1)
			added.cells++
		}
	})
	// Dividing by the root of its size lets a small site have its turn too.
	added.scale = int(1024 / math.Sqrt(float64(added.cells)))
	s.sites = append(s.sites, added)
}

func (s *sweep) reset() {
	clear(s.observed)
	for i := range s.sites {
		s.sites[i].observed = 0
	}
}

// observe notes that a disc is observed in a round.
func (s *sweep) observe(centre game.Hex, radius, round int) {
	now := int32(round + neverAge)
	s.eachWithin(centre, radius, func(index int) {
		s.sites[s.owner[index]-1].observed += int(now - s.observed[index])
		s.observed[index] = now
	})
}

// stalest picks, with a little chance, the site that has waited longest.
func (s *sweep) stalest(round int, stream *rng.Stream) game.Hex {
	best, most := 0, -1
	for i := range s.sites {
		site := &s.sites[i]
		if need := (site.cells*(round+neverAge) - site.observed) * site.scale * (256 + stream.IntN(32)); need > most {
			best, most = i, need
		}
	}
	return s.sites[best].centre
}
