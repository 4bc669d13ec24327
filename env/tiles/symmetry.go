package tiles

import (
	"math"

	"github.com/salvo/salvo/internal/symmetry"
)

// turnedMove[s][m] is how move m looks under s. The rules commute with all eight
// symmetries, though not with a swap of the sides.
var turnedMove = symmetry.Moves(func(m Move) (int, int) { return int(steps[m].Row), int(steps[m].Col) })

// from is the offset of a place from another, as it looks under a symmetry.
func (c Coord) from(origin Coord, s symmetry.Symmetry) Coord {
	row, col := s.Step(int(c.Row-origin.Row), int(c.Col-origin.Col))
	return Coord{int8(row), int8(col)}
}

// upright is the symmetry that puts the centre of the board furthest south, and then east. So a network
// need not learn everything in eight orientations. Ties go by the nearest enemy, and then by chance.
func (s *analysis) upright(at Coord, drawn symmetry.Symmetry) (best symmetry.Symmetry) {
	nearest, least := at, int8(math.MaxInt8)
	for _, enemy := range &s.enemy.monsters {
		if enemy.cell != 0 && distance(enemy.at, at) < least {
			nearest, least = enemy.at, distance(enemy.at, at)
		}
	}
	most := math.MinInt
	for turn := range symmetry.Count {
		enemy, middle := nearest.from(at, turn^drawn), Coord{centre, centre}.from(at, turn^drawn)
		if key := int(middle.Row)<<12 + int(middle.Col)<<8 + int(enemy.Row)<<4 + int(enemy.Col); key > most {
			best, most = turn^drawn, key
		}
	}
	return best
}
