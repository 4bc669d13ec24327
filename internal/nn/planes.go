package nn

import (
	"gorgonia.org/gorgonia"

	"github.com/salvo/salvo/internal/kernels"
)

// planes leads from a board to units whose actions point at its cells.
type planes struct {
	*Graph
	x, y    Matrix
	kinds   int
	perCell []float32
	means   []float32
}

// Planes reads a board that has so many kinds of channel for each unit, and then
// one more. A unit's row is its own channels, cell after cell, and then the mean
// of that last channel.
func (g *Graph) Planes(x Matrix, kinds int) Matrix {
	cols := x.board.cells()*kinds + 1
	p := &planes{
		Graph: g, x: x, y: Matrix{cols: cols, stride: kernels.Pad(cols), learned: true}, kinds: kinds,
		perCell: []float32{1 / float32(x.board.cells())}, means: make([]float32, x.stride),
	}
	p.y.node = g.add("planes", &op{out: newTensor(g.units, p.y.stride), run: p.forward, derive: p.derive, learned: 1}, x.node)
	return p.y
}

// eachLine visits the part of a unit's row that belongs to each line of the
// board, with that line from the unit's first channel on.
func (p *planes) eachLine(rows, board []float32, row int, visit func(part, line []float32)) {
	unit, run := p.Units[row], p.x.board.Width*p.kinds
	for y := range p.x.board.Height {
		visit(rows[row*p.y.stride+y*run:][:run], board[p.x.at(unit.Seat, y, 0)+unit.Index*p.kinds:])
	}
}

func (p *planes) forward(out []float32, in [][]float32) {
	p.EachSeat(func(seat, from, to int) {
		p.x.sumCells(p.means, in[0], p.perCell, seat)
		for row := from; row < to; row++ {
			p.eachLine(out, in[0], row, func(part, line []float32) {
				for kind := range p.kinds {
					copyStrided(part[kind:], p.kinds, line[kind:], p.x.stride, p.x.board.Width)
				}
			})
			out[row*p.y.stride+p.y.cols-1] = p.means[p.x.cols-1]
		}
	})
}

func (p *planes) derive(dy *gorgonia.Node) gorgonia.Nodes {
	return gorgonia.Nodes{p.apply("planes by input", newTensor(p.boardRows(p.x.board), p.x.stride), p.byInput, dy)}
}

func (p *planes) byInput(dx []float32, in [][]float32) {
	clear(dx)
	p.EachSeat(func(seat, from, to int) {
		var mean float32
		for row := from; row < to; row++ {
			p.eachLine(in[0], dx, row, func(part, line []float32) {
				for kind := range p.kinds {
					copyStrided(line[kind:], p.x.stride, part[kind:], p.kinds, p.x.board.Width)
				}
			})
			mean += in[0][row*p.y.stride+p.y.cols-1]
		}
		share := [1]float32{mean * p.perCell[0]}
		for y := range p.x.board.Height {
			copyStrided(dx[p.x.at(seat, y, 0)+p.x.cols-1:], p.x.stride, share[:], 0, p.x.board.Width)
		}
	})
}

func copyStrided(dst []float32, dstStride int, src []float32, srcStride, n int) {
	for i := range n {
		dst[i*dstStride] = src[i*srcStride]
	}
}
