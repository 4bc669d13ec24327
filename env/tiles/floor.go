package tiles

import "math/bits"

// cells is a set of places, with bit 8*row+col for each. The eighth row and
// column are never safe, so shifts cannot carry a walk round an edge.
type cells uint64

// cellAt is empty for a place off the board.
func cellAt(c Coord) cells {
	if !c.OnBoard() {
		return 0
	}
	return 1 << (8*uint(c.Row) + uint(c.Col))
}

func (c cells) count() int   { return bits.OnesCount64(uint64(c)) }
func (c cells) first() cells { return c & -c }

// coord is the place of the first cell.
func (c cells) coord() Coord {
	bit := int8(bits.TrailingZeros64(uint64(c)))
	return Coord{bit / 8, bit % 8}
}

// spread is where one move can lead. It may include cells off the board.
func (c cells) spread() cells { return c | c<<1 | c>>1 | c<<8 | c>>8 }

// floor holds what a monster can survive: one landing on each safe tile, and
// one more on each whole tile.
type floor struct{ safe, whole cells }

func floorOf(p *Position) (f floor) {
	for row := range Size {
		for col := range Size {
			strength, bit := cells(p.Tiles[row][col]), 8*row+col
			f.safe |= strength >> 1 << bit
			f.whole |= strength >> 1 & strength << bit
		}
	}
	return f
}

// worn is the floor after one landing on a cell.
func (f floor) worn(at cells) floor { return floor{f.safe&^at | f.whole&at, f.whole &^ at} }

// moves is where a monster can land safely in the next turn.
func (f floor) moves(from cells) cells { return from.spread() & f.safe }

// room counts the landings that some cells can bear.
func (f floor) room(area cells) int { return (area & f.safe).count() + (area & f.whole).count() }

// region is all that is connected to some safe cells through safe cells.
func (f floor) region(area cells) cells {
	for {
		grown := f.moves(f.moves(area))
		if grown == area {
			return area
		}
		area = grown
	}
}

// bestRoom is the room of the largest region that a monster can move into.
func (f floor) bestRoom(from cells) int {
	best := 0
	for doors := f.moves(from); doors != 0; {
		region := f.region(doors.first())
		best = max(best, f.room(region))
		doors &^= region
	}
	return best
}

// walk is how many more turns a monster could survive alone, up to a limit.
// Unlike room, it knows that there is no way back out of a dead end.
func (f floor) walk(from cells, limit int) int {
	best := 0
	for next := f.moves(from); next != 0 && best < limit; next &^= next.first() {
		to := next.first()
		best = max(best, 1+f.worn(to).walk(to, limit-1))
	}
	return best
}

// territory is the room that each of two groups of monsters can reach before
// the other.
func (f floor) territory(own, enemy cells) (ours, theirs int) {
	var oursFirst, theirsFirst cells
	for free := f.safe; own|enemy != 0; free &^= own | enemy {
		own, enemy = own.spread()&free, enemy.spread()&free
		oursFirst |= own &^ enemy
		theirsFirst |= enemy &^ own
	}
	return f.room(oursFirst), f.room(theirsFirst)
}
