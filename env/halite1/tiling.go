package halite1

// tiling is the way in which a map is laid from copies of one tile, a copy for
// each player.
type tiling struct {
	tile       size
	cols, rows int
	horizontal bool
	shift      int // how far each column (if horizontal) or row of tiles slides past the last
}

// tilesAcross is the number of tiles along the short side of the layout.
func tilesAcross(players int) int {
	if players == 4 || players == 6 {
		return 2
	}
	return 1
}

func newTiling(asked size, players int, horizontal bool) tiling {
	across := tilesAcross(players)
	if horizontal {
		tile := size{asked.width / (players / across), asked.height / across / players * players}
		return tiling{tile: tile, cols: players / across, rows: across, horizontal: true}
	}
	tile := size{asked.width / across / players * players, asked.height / (players / across)}
	return tiling{tile: tile, cols: across, rows: players / across}
}

func (t tiling) size() size { return size{t.tile.width * t.cols, t.tile.height * t.rows} }

// shifts is the number of ways in which the tiles may slide.
func (t tiling) shifts() int {
	switch {
	case t.cols*t.rows == MaxPlayers:
		return 1
	case t.horizontal:
		return t.cols
	}
	return t.rows
}

// slid returns the tiling with one of its shifts.
func (t tiling) slid(choice int) tiling {
	if t.horizontal {
		t.shift = choice * (t.size().height / t.cols)
	} else {
		t.shift = choice * (t.size().width / t.rows)
	}
	return t
}

// locate returns the cell of the tile that a site copies, and the player that
// starts on the site, or 0.
func (t tiling) locate(x, y int) (cell int, starter uint8) {
	if t.horizontal {
		y = (y + x/t.tile.width*t.shift) % t.size().height
	} else {
		x = (x + y/t.tile.height*t.shift) % t.size().width
	}
	col, u := x/t.tile.width, x%t.tile.width
	row, v := y/t.tile.height, y%t.tile.height
	if t.cols%2 == 0 && col%2 == 1 {
		u = t.tile.width - 1 - u
	}
	if t.rows%2 == 0 && row%2 == 1 {
		v = t.tile.height - 1 - v
	}
	if u == t.tile.width/2 && v == t.tile.height/2 {
		starter = uint8(row*t.cols + col + 1)
	}
	return v*t.tile.width + u, starter
}
