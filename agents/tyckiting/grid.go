package tyckiting

import game "github.com/salvo/salvo/env/tyckiting"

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

// tally adds up amounts on a few cells of the field, and is cheap to empty.
type tally struct {
	grid
	sums   []int
	listed []bool
	cells  []game.Hex // those that have been added to
}

func newTally(field grid) tally {
	const mostReserved = 1 << 13
	return tally{field, make([]int, field.size()), make([]bool, field.size()), make([]game.Hex, 0, min(field.size(), mostReserved))}
}

func (t *tally) add(cell game.Hex, amount int) {
	index := t.index(cell)
	if !t.listed[index] {
		t.listed[index], t.cells = true, append(t.cells, cell)
	}
	t.sums[index] += amount
}

func (t *tally) at(cell game.Hex) int { return t.sums[t.index(cell)] }

func (t *tally) reset() {
	for _, cell := range t.cells {
		t.sums[t.index(cell)], t.listed[t.index(cell)] = 0, false
	}
	t.cells = t.cells[:0]
}
