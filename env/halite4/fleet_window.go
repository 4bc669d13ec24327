package halite4

// horizon is the distance to which a row looks at every cell.
const horizon = 6

// whole is the fixed-point 1 of an offset's weights. Sums over a window are kept
// in integers, which are quick to compare and the same on every processor.
const whole = 60

// offset is a cell of the window around a unit.
type offset struct {
	row, column uint8 // from 0 to 2*horizon
	sector      uint8 // 3*(sign of row + 1) + sign of column + 1
	distance    int32
	nearness    int32    // whole / distance
	appeal      int32    // how its halite counts, falling with the distance
	along       [4]int32 // the moves towards it, by direction from North
	share       [4]int32 // their part of the distance, out of whole
	weight      lanes    // share * nearness, which even a full window's sum leaves within a lane
	ring        lanes    // the bit of its distance, in the directions that lead towards it
}

// lanes packs a number for each direction, so that one operation serves all four.
type lanes uint64

func (l lanes) of(direction int) uint16 { return uint16(l >> (16 * direction)) }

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

// windowCells is the length of the window.
const windowCells = 2 * horizon * (horizon + 1)

// sectors is the window by sector, so that a sum over one can stay in a register.
var sectors = func() (by [9][]offset) {
	for _, o := range window {
		by[o.sector] = append(by[o.sector], o)
	}
	return by
}()

func newOffset(row, column int, distance int32) offset {
	sign := func(n int) int { return min(max(n, -1), 1) }
	o := offset{
		row: uint8(row + horizon), column: uint8(column + horizon), sector: uint8(3*(sign(row)+1) + sign(column) + 1),
		distance: distance, nearness: whole / distance, appeal: 3 * whole / (distance + 2), along: movesAlong(row, column),
	}
	for d, moves := range o.along {
		o.share[d] = whole * moves / distance
		o.weight |= lanes(o.share[d]*o.nearness) << (16 * d)
		o.ring |= lanes(min(moves, 1)<<distance) << (16 * d)
	}
	return o
}

func movesAlong(row, column int) [4]int32 {
	return [4]int32{int32(max(-row, 0)), int32(max(column, 0)), int32(max(row, 0)), int32(max(-column, 0))}
}

// windowTo is the part of the window within a distance.
func windowTo(distance int) []offset { return window[:2*distance*(distance+1)] }

// lens finds the positions of the window around any cell. It covers the board with a margin.
type lens struct{ rows, columns []int32 }

// focus is a lens on one cell. Its length is a power of 2, which spares the checks of bounds.
type focus struct{ rows, columns *[focusLines]int32 }

const focusLines = 16

func (f focus) at(o *offset) int {
	return int(f.rows[o.row%focusLines] + f.columns[o.column%focusLines])
}

func newLens(size int) (l lens) {
	for i := range size + focusLines {
		line := int32((i - horizon + horizon*size) % size)
		l.rows, l.columns = append(l.rows, line*int32(size)), append(l.columns, line)
	}
	return l
}

func (l lens) around(p place) focus {
	return focus{(*[focusLines]int32)(l.rows[p.row:]), (*[focusLines]int32)(l.columns[p.column:])}
}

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
// the distances from them. The queue needs room for one more than every position.
func (g *Grid) flood(field []int16, queue []int16) {
	end, queue := len(queue), queue[:cap(queue)]
	for next := 0; next < end; next++ {
		from := queue[next]
		further := field[from] + 1
		for _, to := range g.steps[from][North : West+1] {
			queue[end] = to // and kept only if it is new, which a branch would often guess wrongly
			end += count(field[to] > further)
			field[to] = min(field[to], further)
		}
	}
}

func count(set bool) int {
	if set {
		return 1
	}
	return 0
}
