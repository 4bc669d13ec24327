package halite4

import (
	"github.com/salvo/salvo/internal/rng"
	"github.com/salvo/salvo/internal/symmetry"
)

// symmetryOf is the symmetry through which an encoder with this seed shows a
// step. Shifts are left out: a wrapping convolution cannot tell them apart.
func symmetryOf(seed uint64, step int) symmetry.Symmetry {
	stream := rng.New(seed, uint64(step))
	return symmetry.Symmetry(stream.IntN(int(symmetry.Count)))
}

// turned is where a position is shown.
func (g *Grid) turned(pos int, s symmetry.Symmetry) int {
	row, column := s.Place(int(g.places[pos].row), int(g.places[pos].column), g.Size, g.Size)
	return row*g.Size + column
}

var turnedMove = symmetry.Moves(func(a Action) (row, column int) {
	step := [...]place{North: {-1, 0}, East: {0, 1}, South: {1, 0}, West: {0, -1}}[a]
	return int(step.row), int(step.column)
})

// turned is how an action is shown.
func (a Action) turned(s symmetry.Symmetry) Action {
	if !a.moves() {
		return a
	}
	return turnedMove[s][a]
}
