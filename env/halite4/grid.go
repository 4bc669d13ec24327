package halite4

import "sync"

// Grid is the geometry of a square board that wraps both ways. A position is
// row*Size + column, and row 0 is the northernmost.
type Grid struct {
	Size   int
	places []place
	steps  [][8]int16 // by position and action
	// The difference of two positions' codes, plus a half of this table's length, gives their distance.
	codes     []int32
	distances []uint8
}

type place struct{ row, column int16 }

// grids are shared by size, so that many games at once keep one in the processor's cache.
var grids sync.Map

// NewGrid returns the grid for a valid [Rules.Size]. Callers must not change it.
func NewGrid(size int) *Grid {
	grid, made := grids.Load(size)
	if !made {
		grid, _ = grids.LoadOrStore(size, makeGrid(size))
	}
	return grid.(*Grid)
}

func makeGrid(size int) *Grid {
	g := &Grid{Size: size, places: make([]place, size*size), steps: make([][8]int16, size*size)}
	for pos := range g.places {
		row, column := pos/size, pos%size
		g.places[pos] = place{int16(row), int16(column)}
		g.codes = append(g.codes, int32(row*(2*size-1)+column))
		steps := &g.steps[pos]
		for action := range steps {
			steps[action] = int16(pos)
		}
		steps[North] = int16((row+size-1)%size*size + column)
		steps[South] = int16((row+1)%size*size + column)
		steps[East] = int16(row*size + (column+1)%size)
		steps[West] = int16(row*size + (column+size-1)%size)
	}
	span := func(offset int) int { return min(max(offset, -offset), size-max(offset, -offset)) }
	for down := 1 - size; down < size; down++ {
		for across := 1 - size; across < size; across++ {
			g.distances = append(g.distances, uint8(span(down)+span(across)))
		}
	}
	return g
}

// After is where a ship stands after an action.
func (g *Grid) After(pos int, action Action) int { return int(g.steps[pos][action&7]) }

// Distance is the least number of moves between two positions.
func (g *Grid) Distance(from, to int) int {
	return int(g.distances[len(g.distances)/2+int(g.codes[from]-g.codes[to])])
}
