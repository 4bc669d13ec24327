package halite4

// horizon is the distance to which a row looks at every cell.
const horizon = 6

// whole is the fixed-point 1 of an offset's weights. Sums over a window are kept
// in integers, which are quick to compare and the same on every processor.
const whole = 60

// offset is a cell of the window around a unit.
type offset struct {
	row, column int // from 0 to 2*horizon
	distance    int32
	nearness    int32    // whole / distance
	appeal      int32    // how its halite counts, falling with the distance
	sector      int      // 3*(sign of row + 1) + sign of column + 1
	along       [4]int32 // the moves towards it, by direction from North
	share       [4]int32 // their part of the distance, out of whole
}

// sectorsOf lists, by direction from North, the sectors that a move brings nearer.
var sectorsOf = [4][3]int{{0, 1, 2}, {2, 5, 8}, {6, 7, 8}, {0, 3, 6}}

// window has the nearest offsets first, and leaves out the centre.
var window = func() (offsets []offset) {
	for distance := 1; distance <= horizon; distance++ {
		for row := -distance; row <= distance; row++ {
			for column := -distance; column <= distance; column++ {
				if max(row, -row)+max(column, -column) == distance {
					offsets = append(offsets, newOffset(row, column, int32(distance)))
				}
			}
		}
	}
	return offsets
}()

func newOffset(row, column int, distance int32) offset {
	sign := func(n int) int { return min(max(n, -1), 1) }
	o := offset{
		row: row + horizon, column: column + horizon, distance: distance, nearness: whole / distance, appeal: 3 * whole / (distance + 2),
		sector: 3*(sign(row)+1) + sign(column) + 1, along: movesAlong(row, column),
	}
	for d, moves := range o.along {
		o.share[d] = whole * moves / distance
	}
	return o
}

func movesAlong(row, column int) [4]int32 {
	return [4]int32{int32(max(-row, 0)), int32(max(column, 0)), int32(max(row, 0)), int32(max(-column, 0))}
}

// windowTo is the part of the window within a distance.
func windowTo(distance int) []offset { return window[:2*distance*(distance+1)] }

// lens finds the positions of the window around one cell.
type lens struct{ rows, columns []int32 }

func (l lens) at(o *offset) int { return int(l.rows[o.row] + l.columns[o.column]) }

// newLens covers the board with a margin. Cut it down with around.
func newLens(size int) (l lens) {
	for i := -horizon; i < size+horizon; i++ {
		line := int32((i + horizon*size) % size)
		l.rows, l.columns = append(l.rows, line*int32(size)), append(l.columns, line)
	}
	return l
}

func (l lens) around(p place) lens { return lens{l.rows[p.row:], l.columns[p.column:]} }

// way gives the moves of a shortest way, by direction from North.
func (g *Grid) way(from, to int) [4]int32 {
	shortest := func(offset int) int {
		if 2*offset > g.Size {
			return offset - g.Size
		} else if 2*offset < -g.Size {
			return offset + g.Size
		}
		return offset
	}
	a, b := g.places[from], g.places[to]
	return movesAlong(shortest(int(b.row-a.row)), shortest(int(b.column-a.column)))
}

// nearest returns the position of the first of the nearest shipyards and its
// distance, or the position itself and more than any distance.
func (g *Grid) nearest(yards []Shipyard, pos int) (at, distance int) {
	at, distance = pos, g.Size+1
	for _, yard := range yards {
		if d := g.Distance(pos, yard.Pos); d < distance {
			at, distance = yard.Pos, d
		}
	}
	return at, distance
}

// findWaysHome writes each position's distance from the nearest shipyard. Without
// any, every cell is farther than a cell can be. The queue is empty scratch for flood.
func (g *Grid) findWaysHome(yards []Shipyard, home, queue []int16) {
	far := int16(g.Size + 1)
	for pos := range home {
		home[pos] = far
	}
	for _, yard := range yards {
		home[yard.Pos] = 0
		queue = append(queue, int16(yard.Pos))
	}
	g.flood(home, queue)
}

// flood turns a field that is 0 at the queue's positions, and far elsewhere, into
// the distances from them. The queue needs room for every position.
func (g *Grid) flood(field []int16, queue []int16) {
	for next := 0; next < len(queue); next++ {
		from := queue[next]
		further := field[from] + 1
		for _, to := range g.steps[from][North : West+1] {
			if field[to] > further {
				field[to] = further
				queue = append(queue, to)
			}
		}
	}
}
