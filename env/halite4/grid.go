package halite4

// Grid is the geometry of a square board that wraps both ways. A position is
// row*Size + column, and row 0 is the northernmost.
type Grid struct {
	Size   int
	places []place
	steps  [][8]int16 // by position and action
}

type place struct{ row, column int16 }

// NewGrid returns the grid for a valid [Rules.Size].
func NewGrid(size int) *Grid {
	g := &Grid{Size: size, places: make([]place, size*size), steps: make([][8]int16, size*size)}
	for pos := range g.places {
		row, column := pos/size, pos%size
		g.places[pos] = place{int16(row), int16(column)}
		steps := &g.steps[pos]
		for action := range steps {
			steps[action] = int16(pos)
		}
		steps[North] = int16((row+size-1)%size*size + column)
		steps[South] = int16((row+1)%size*size + column)
		steps[East] = int16(row*size + (column+1)%size)
		steps[West] = int16(row*size + (column+size-1)%size)
	}
	return g
}

// After is where a ship stands after an action.
func (g *Grid) After(pos int, action Action) int { return int(g.steps[pos][action&7]) }

// Distance is the least number of moves between two positions.
func (g *Grid) Distance(from, to int) int {
	a, b := g.places[from], g.places[to]
	return g.span(int(a.row-b.row)) + g.span(int(a.column-b.column))
}

func (g *Grid) span(offset int) int {
	offset = max(offset, -offset)
	return min(offset, g.Size-offset)
}
