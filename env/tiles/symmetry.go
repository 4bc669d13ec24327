package tiles

import "github.com/salvo/salvo/internal/symmetry"

// turnedMove[s][m] is how move m looks under s.
var turnedMove = symmetry.Moves(func(m Move) (int, int) { return int(steps[m].Row), int(steps[m].Col) })

func (c Coord) turned(s symmetry.Symmetry) Coord {
	row, col := s.Place(int(c.Row), int(c.Col), Size, Size)
	return Coord{int8(row), int8(col)}
}

// turned is the position under a symmetry. The rules commute with all eight,
// though not with a swap of the sides.
func (p *Position) turned(s symmetry.Symmetry) (image Position) {
	for row := range Size {
		for col := range Size {
			toRow, toCol := s.Place(row, col, Size, Size)
			image.Tiles[toRow][toCol] = p.Tiles[row][col]
		}
	}
	for side := range p.Teams {
		for i, m := range p.Teams[side] {
			image.Teams[side][i] = Monster{m.At.turned(s), m.Dead}
		}
	}
	return image
}
