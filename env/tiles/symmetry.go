package tiles

// symmetry is one of the eight rotations and reflections of the square. The
// rules commute with all of them, though not with a swap of the sides.
type symmetry uint8

const (
	flipRows symmetry = 1 << iota
	flipCols
	transpose
	symmetries = 8
)

func (s symmetry) coord(c Coord) Coord {
	if s&flipRows != 0 {
		c.Row = Size - 1 - c.Row
	}
	if s&flipCols != 0 {
		c.Col = Size - 1 - c.Col
	}
	if s&transpose != 0 {
		c.Row, c.Col = c.Col, c.Row
	}
	return c
}

func (s symmetry) position(p *Position) (turned Position) {
	for row := range int8(Size) {
		for col := range int8(Size) {
			to := s.coord(Coord{row, col})
			turned.Tiles[to.Row][to.Col] = p.Tiles[row][col]
		}
	}
	for side := range p.Teams {
		for i, m := range p.Teams[side] {
			turned.Teams[side][i] = Monster{s.coord(m.At), m.Dead}
		}
	}
	return turned
}

// shownMove[s][m] is how the real move m looks under s. realMove is its inverse.
var shownMove, realMove = turnMoves()

func turnMoves() (shown, back [symmetries][Moves]Move) {
	centre := Coord{Size / 2, Size / 2}
	for s := range symmetry(symmetries) {
		for move := range Moves {
			for image := range Moves {
				if s.coord(centre.After(move)) == centre.After(image) {
					shown[s][move], back[s][image] = image, move
				}
			}
		}
	}
	return shown, back
}
