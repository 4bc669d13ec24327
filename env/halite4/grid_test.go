package halite4

import "testing"

func TestDistanceIsTheLeastNumberOfMoves(t *testing.T) {
	for _, size := range []int{2, 3, 8, 21, 128} {
		grid, moves := NewGrid(size), make([]int16, size*size)
		for _, from := range []int{0, size - 1, size*size/2 + 1, size*size - 1} {
			grid.findWaysHome([]Shipyard{{Pos: from}}, moves, make([]int16, 0, size*size+1))
			for to, want := range moves {
				if got := grid.Distance(from, to); got != int(want) {
					t.Fatalf("at size %d, %d is %d from %d, not %d", size, to, want, from, got)
				}
			}
		}
	}
}
