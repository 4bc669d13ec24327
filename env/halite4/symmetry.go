package halite4

import "github.com/salvo/salvo/internal/rng"

// symmetry is one of the square's 8 rotations and reflections; 0 changes
// nothing. Shifts are left out: a wrapping convolution cannot tell them apart.
type symmetry uint8

// The bits of a symmetry, applied in this order.
const (
	flipRows symmetry = 1 << iota
	flipColumns
	transpose
	symmetries
)

// symmetryOf is the symmetry through which an encoder with this seed shows a step.
func symmetryOf(seed uint64, step int) symmetry {
	stream := rng.New(seed, uint64(step))
	return symmetry(stream.IntN(int(symmetries)))
}

// position is where a position is shown.
func (s symmetry) position(grid *Grid, pos int) int {
	row, column := int(grid.places[pos].row), int(grid.places[pos].column)
	if s&flipRows != 0 {
		row = grid.Size - 1 - row
	}
	if s&flipColumns != 0 {
		column = grid.Size - 1 - column
	}
	if s&transpose != 0 {
		row, column = column, row
	}
	return row*grid.Size + column
}

// action is how an action is shown.
func (s symmetry) action(a Action) Action {
	if !a.moves() {
		return a
	}
	if s&flipRows != 0 {
		a = [...]Action{North: South, East: East, South: North, West: West}[a]
	}
	if s&flipColumns != 0 {
		a = [...]Action{North: North, East: West, South: South, West: East}[a]
	}
	if s&transpose != 0 {
		a = [...]Action{North: West, East: South, South: East, West: North}[a]
	}
	return a
}

// realAction is the inverse of action.
func (s symmetry) realAction(shown Action) Action {
	for a := North; a <= West; a++ {
		if s.action(a) == shown {
			return a
		}
	}
	return shown
}
