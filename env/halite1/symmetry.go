package halite1

import "github.com/salvo/salvo/internal/symmetry"

// turnedMove[s][d] is how direction d looks under s.
var turnedMove = symmetry.Moves(Direction.offset)

func (s size) turned(by symmetry.Symmetry) size {
	if by.Transposes() {
		return s.transposed()
	}
	return s
}

// copyTurned makes b another board as it looks under a symmetry.
func (b *Board) copyTurned(board *Board, s symmetry.Symmetry) {
	b.resize(board.size().turned(s))
	back := s.Inverse()
	dx, dy := back.Step(1, 0)
	stride := dy*board.Width + dx
	for row := range b.Height {
		x, y := back.Place(0, row, b.Width, b.Height)
		from := y*board.Width + x
		for to := row * b.Width; to < (row+1)*b.Width; to++ {
			b.Production[to], b.Owner[to], b.Strength[to] = board.Production[from], board.Owner[from], board.Strength[from]
			from += stride
		}
	}
}
