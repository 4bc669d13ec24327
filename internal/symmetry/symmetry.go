// Package symmetry turns and mirrors a grid. A place or a step is a pair (a, b),
// which may stand for (row, column) or for (x, y).
package symmetry

import "slices"

// Symmetry is one of the eight rotations and reflections. Zero changes nothing.
type Symmetry uint8

// The bits of a symmetry, applied in this order.
const (
	flipA Symmetry = 1 << iota
	flipB
	transpose

	// Count is the number of symmetries, so that one can range over them.
	Count
)

// Transposes reports whether the two axes change places.
func (s Symmetry) Transposes() bool { return s&transpose != 0 }

// Inverse undoes s.
func (s Symmetry) Inverse() Symmetry {
	if s == transpose|flipA || s == transpose|flipB {
		return s ^ (flipA | flipB)
	}
	return s
}

// Place is where a place goes, on a grid that had these sides before.
func (s Symmetry) Place(a, b, sideA, sideB int) (int, int) {
	if s&flipA != 0 {
		a = sideA - 1 - a
	}
	if s&flipB != 0 {
		b = sideB - 1 - b
	}
	if s.Transposes() {
		return b, a
	}
	return a, b
}

// Step is what becomes of the difference between two places.
func (s Symmetry) Step(a, b int) (int, int) { return s.Place(a, b, 1, 1) }

// Moves tabulates what each symmetry makes of five moves: staying and the four
// steps, numbered as the game likes.
func Moves[M ~uint8](step func(M) (a, b int)) (table [Count][5]M) {
	var steps [5][2]int
	for move := range steps {
		steps[move][0], steps[move][1] = step(M(move))
	}
	for s := range Count {
		for move, before := range steps {
			a, b := s.Step(before[0], before[1])
			table[s][move] = M(slices.Index(steps[:], [2]int{a, b}))
		}
	}
	return table
}
