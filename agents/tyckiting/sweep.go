package tyckiting

import (
	"math"

	game "github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/internal/rng"
)

// grid numbers the cells of a field, so that slices can serve as maps.
type grid struct{ radius int }

func (g grid) size() int { return (2*g.radius + 1) * (2*g.radius + 1) }

func (g grid) holds(cell game.Hex) bool { return cell.Len() <= g.radius }

func (g grid) index(cell game.Hex) int { return (cell.Y+g.radius)*(2*g.radius+1) + cell.X + g.radius }

// row gives the first and last x of the field's cells that have this y and lie
// within a radius of a centre.
func (g grid) row(centre game.Hex, radius, y int) (first, last int) {
	dy := y - centre.Y
	return max(centre.X-radius-min(dy, 0), -g.radius-min(y, 0)), min(centre.X+radius-max(dy, 0), g.radius-max(y, 0))
}

// eachWithin visits the index of each of the field's cells within a radius.
func (g grid) eachWithin(centre game.Hex, radius int, visit func(index int)) {
	for y := max(centre.Y-radius, -g.radius); y <= min(centre.Y+radius, g.radius); y++ {
		first, last := g.row(centre, radius, y)
		base := g.index(game.Hex{Y: y})
		for index := base + first; index <= base+last; index++ {
			visit(index)
		}
	}
}

var directions = game.Disc(1)[1:]

// towards takes a number of steps along a shortest way from a cell to a goal.
func towards(cell, goal game.Hex, steps int) game.Hex {
	squared := func(h game.Hex) int { return h.X*h.X + h.X*h.Y + h.Y*h.Y }
	for range steps {
		best := cell
		for _, direction := range directions {
			if next := cell.Add(direction); squared(goal.Sub(next)) < squared(goal.Sub(best)) {
				best = next
			}
		}
		cell = best
	}
	return cell
}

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
