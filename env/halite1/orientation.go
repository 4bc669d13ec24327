package halite1

// orientation is one of the eight rotations and reflections of a map. It leads
// from the map as shown to the true one.
type orientation uint8

const (
	mirrorX orientation = 1 << iota
	mirrorY
	transpose

	orientations = 8
)

func (o orientation) shown(whole size) size {
	if o&transpose != 0 {
		return whole.transposed()
	}
	return whole
}

// offset turns a step on the shown map into one on the true map.
func (o orientation) offset(dx, dy int) (int, int) {
	if o&transpose != 0 {
		dx, dy = dy, dx
	}
	if o&mirrorX != 0 {
		dx = -dx
	}
	if o&mirrorY != 0 {
		dy = -dy
	}
	return dx, dy
}

// place turns a place on the shown map into one on a true map of some size.
func (o orientation) place(x, y int, whole size) (int, int) {
	x, y = o.offset(x, y)
	if o&mirrorX != 0 {
		x += whole.width - 1
	}
	if o&mirrorY != 0 {
		y += whole.height - 1
	}
	return x, y
}

// directions gives the true direction for each shown one.
func (o orientation) directions() (table [West + 1]Direction) {
	for shown := North; shown <= West; shown++ {
		dx, dy := o.offset(shown.offset())
		for direction := North; direction <= West; direction++ {
			if x, y := direction.offset(); x == dx && y == dy {
				table[shown] = direction
			}
		}
	}
	return table
}

// show writes a board as it looks through the orientation.
func (o orientation) show(shown, board *Board) {
	shown.resize(o.shown(board.size()))
	dx, dy := o.offset(1, 0)
	stride := dy*board.Width + dx
	for row := range shown.Height {
		x, y := o.place(0, row, board.size())
		from := y*board.Width + x
		for to := row * shown.Width; to < (row+1)*shown.Width; to++ {
			shown.Production[to], shown.Owner[to], shown.Strength[to] = board.Production[from], board.Owner[from], board.Strength[from]
			from += stride
		}
	}
}
