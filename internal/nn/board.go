package nn

import "github.com/salvo/salvo/internal/kernels"

// Board is the geometry of a matrix whose rows are cells. Each seat's board lies
// in a frame one cell wide, which holds zeros or, if the board wraps, copies of
// the far edges. Each row of a 3 x 3 patch is then one run of memory.
type Board struct {
	Height, Width int
	Wraps         bool
}

func (b Board) cells() int { return b.Height * b.Width }

// at is the offset of a cell; -1, Height and Width are in the frame.
func (m Matrix) at(seat, y, x int) int {
	return ((seat*(m.board.Height+2)+y+1)*(m.board.Width+2) + x + 1) * m.stride
}

// line is the distance between a cell and the one below it.
func (m Matrix) line() int { return (m.board.Width + 2) * m.stride }

// boardRows leaves room at the end, since sumCells reads whole groups.
func (g *Graph) boardRows(b Board) int { return g.seats*(b.Height+2)*(b.Width+2) + kernels.Group }

// BoardInput adds an input with a row for each cell.
func (g *Graph) BoardInput(board Board, channels int) Input {
	in := g.input(g.boardRows(board), channels, channels)
	in.board = board
	return in
}

// SetBoard copies in a seat's features, of the shape [height, width, channels].
func (in Input) SetBoard(seat int, features []float32) {
	line := in.board.Width * in.cols
	for y := range in.board.Height {
		copy(in.data[in.at(seat, y, 0):], features[y*line:][:line])
	}
	in.fillFrame(in.data, seat)
}

func (m Matrix) fillFrame(data []float32, seat int) {
	if !m.board.Wraps {
		return
	}
	height, width := m.board.Height, m.board.Width
	for y := range height {
		line := data[m.at(seat, y, -1):][:m.line()]
		copy(line[:m.stride], line[width*m.stride:])
		copy(line[(width+1)*m.stride:], line[m.stride:])
	}
	copy(data[m.at(seat, -1, -1):][:m.line()], data[m.at(seat, height-1, -1):])
	copy(data[m.at(seat, height, -1):][:m.line()], data[m.at(seat, 0, -1):])
}

// sumCells writes each channel's sum over a seat's cells, times weight[0]. Past
// the channels, up to whole groups, it writes rubbish.
func (m Matrix) sumCells(sums, data, weight []float32, seat int) {
	kernels.Multiply(&kernels.Product{
		Rows: 1, Cols: kernels.Pad(m.cols), Steps: m.board.Width, Segments: m.board.Height,
		A: weight, B: data[m.at(seat, 0, 0):], BStep: m.stride, BSegment: m.line(), C: sums,
	})
}

// summary is what a layer knows of a whole board: for each seat, the mean of each
// channel, the scalars, and a 1 for the bias.
type summary struct {
	x, scalars Matrix
	perCell    []float32
	stride     int
	rows       []float32
}

func (g *Graph) newSummary(x, scalars Matrix) *summary {
	stride := kernels.Pad(x.cols + scalars.cols + 1)
	return &summary{x, scalars, []float32{1 / float32(x.board.cells())}, stride, make([]float32, g.seats*stride)}
}

func (s *summary) update(seat int, x, scalars []float32) []float32 {
	row := s.rows[seat*s.stride:][:s.stride]
	s.x.sumCells(row, x, s.perCell, seat)
	copy(row[s.x.cols:], scalars[seat*s.scalars.stride:][:s.scalars.cols])
	row[s.x.cols+s.scalars.cols] = 1
	return row[:s.x.cols+s.scalars.cols+1]
}

// spread turns the gradient of the means into that of any one cell.
func (s *summary) spread(gradient []float32) {
	for i := range gradient {
		gradient[i] *= s.perCell[0]
	}
}
