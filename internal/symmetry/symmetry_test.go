package symmetry

import "testing"

func TestEachSymmetryIsDistinctAndHasAnInverse(t *testing.T) {
	images := map[[2]int]bool{}
	for s := range Count {
		a, b := s.Place(0, 1, 5, 7)
		images[[2]int{a, b}] = true
		sideA, sideB := 5, 7
		if s.Transposes() {
			sideA, sideB = 7, 5
		}
		if a, b = s.Inverse().Place(a, b, sideA, sideB); a != 0 || b != 1 {
			t.Errorf("symmetry %d and its inverse take (0, 1) to (%d, %d)", s, a, b)
		}
	}
	if len(images) != int(Count) {
		t.Errorf("the images of (0, 1) are only %v", images)
	}
}

func TestMovesTurnWithThePlaces(t *testing.T) {
	steps := [5][2]int{{0, 1}, {-1, 0}, {0, 0}, {1, 0}, {0, -1}}
	for s, moves := range Moves(func(move uint8) (int, int) { return steps[move][0], steps[move][1] }) {
		fromA, fromB := Symmetry(s).Place(1, 2, 5, 7)
		for move, image := range moves {
			toA, toB := Symmetry(s).Place(1+steps[move][0], 2+steps[move][1], 5, 7)
			if steps[image] != [2]int{toA - fromA, toB - fromB} {
				t.Errorf("symmetry %d turns the step %v into %v", s, steps[move], steps[image])
			}
		}
	}
}
