package tyckiting

import game "github.com/salvo/salvo/env/tyckiting"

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
