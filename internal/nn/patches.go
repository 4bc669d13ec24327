package nn

import (
	"gorgonia.org/gorgonia"

	"github.com/salvo/salvo/internal/kernels"
)

// patches leads from a board to the units that stand on it.
type patches struct {
	*Graph
	x, y    Matrix
	slots   int
	summary *summary
}

// Patches gives each unit the inputs of a 3 x 3 [Graph.Convolution] at its cell,
// so that the layers after it cost nothing where no unit stands. Each cell has
// so many slots for units.
func (g *Graph) Patches(x, scalars Matrix, slots int) Matrix {
	cols := 10*x.cols + scalars.cols
	p := &patches{g, x, Matrix{cols: cols, stride: kernels.Pad(cols), learned: x.learned}, slots, g.newSummary(x, scalars)}
	o := &op{out: newTensor(g.units, p.y.stride), run: p.forward, derive: p.derive, learned: count(x.learned)}
	p.y.node = g.add("patches", o, x.node, scalars.node)
	return p.y
}

func (p *patches) place(row int) (y, x int) {
	cell := p.Units[row].Index / p.slots
	return cell / p.x.board.Width, cell % p.x.board.Width
}

func (p *patches) forward(out []float32, in [][]float32) {
	board, run := in[0], 3*p.x.cols
	p.EachSeat(func(seat, from, to int) {
		summary := p.summary.update(seat, board, in[1])
		for row := from; row < to; row++ {
			dst := out[row*p.y.stride:][:p.y.cols]
			y, x := p.place(row)
			for tap := range 3 {
				copy(dst[tap*run:][:run], board[p.x.at(seat, y+tap-1, x-1):])
			}
			copy(dst[3*run:], summary)
		}
	})
}

func (p *patches) derive(dy *gorgonia.Node) gorgonia.Nodes {
	return gorgonia.Nodes{p.apply("patches by input", newTensor(p.boardRows(p.x.board), p.x.stride), p.byInput, p.x.node, dy)}
}

func (p *patches) byInput(dx []float32, in [][]float32) {
	board, dy, line := in[0], in[1], p.x.board.Width*p.x.stride
	p.EachSeat(func(seat, from, to int) {
		p.spreadMeans(dx, dy, seat, from, to)
		for row := from; row < to; row++ {
			p.scatter(dx, dy[row*p.y.stride:], seat, row)
		}
		for y := 0; p.x.rectified && y < p.x.board.Height; y++ {
			kernels.Gate(dx[p.x.at(seat, y, 0):][:line], board[p.x.at(seat, y, 0):][:line])
		}
		p.x.fillFrame(dx, seat)
	})
}

// spreadMeans sets every cell to its share of the gradient of the means.
func (p *patches) spreadMeans(dx, dy []float32, seat, from, to int) {
	line := dx[p.x.at(seat, 0, 0):][:p.x.board.Width*p.x.stride]
	cell := line[:p.x.stride]
	clear(cell)
	if from < to {
		kernels.Multiply(&kernels.Product{
			Rows: 1, Cols: len(cell), Steps: to - from,
			A: p.summary.perCell, B: dy[from*p.y.stride+9*p.x.cols:], BStep: p.y.stride, C: cell,
		})
	}
	for done := len(cell); done < len(line); done *= 2 {
		copy(line[done:], line[:done])
	}
	for y := 1; y < p.x.board.Height; y++ {
		copy(dx[p.x.at(seat, y, 0):], line)
	}
}

// scatter adds the gradient of one unit's patch to the cells that it came from.
func (p *patches) scatter(dx, patch []float32, seat, row int) {
	b, channels := p.x.board, p.x.cols
	unitY, unitX := p.place(row)
	cellsAtOnce := 1
	if 0 < unitX && unitX < b.Width-1 {
		cellsAtOnce = 3
	}
	for tap := 0; tap < 9; tap += cellsAtOnce {
		y, x := unitY+tap/3-1, unitX+tap%3-1
		if y < 0 || y >= b.Height || x < 0 || x >= b.Width {
			if !b.Wraps {
				continue
			}
			y, x = (y+b.Height)%b.Height, (x+b.Width)%b.Width
		}
		kernels.Add(dx[p.x.at(seat, y, x):][:cellsAtOnce*channels], patch[tap*channels:][:cellsAtOnce*channels])
	}
}
