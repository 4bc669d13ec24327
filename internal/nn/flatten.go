package nn

import (
	"gorgonia.org/gorgonia"

	"github.com/salvo/salvo/internal/kernels"
)

// flatten leads from a board to its seat's one unit.
type flatten struct {
	*Graph
	x, y Matrix
}

// Flatten gives the unit of each seat its whole board, cell after cell.
func (g *Graph) Flatten(x Matrix) Matrix {
	cols := x.board.cells() * x.cols
	f := &flatten{g, x, Matrix{cols: cols, stride: kernels.Pad(cols), learned: x.learned, rectified: x.rectified}}
	f.y.node = g.add("flatten", &op{out: g.tensorFor(f.y), run: f.forward, derive: f.derive, learned: count(x.learned)}, x.node)
	return f.y
}

func (f *flatten) eachLine(rows, boards []float32, visit func(part, line []float32)) {
	run := f.x.board.Width * f.x.cols
	for seat := range f.Seats {
		for y := range f.x.board.Height {
			visit(rows[seat*f.y.stride+y*run:][:run], boards[f.x.at(seat, y, 0):][:run])
		}
	}
}

func (f *flatten) forward(out []float32, in [][]float32) {
	f.eachLine(out, in[0], func(part, line []float32) { copy(part, line) })
}

func (f *flatten) derive(dy *gorgonia.Node) gorgonia.Nodes {
	return gorgonia.Nodes{f.apply("flatten by input", f.tensorFor(f.x), f.byInput, dy)}
}

func (f *flatten) byInput(dx []float32, in [][]float32) {
	f.eachLine(in[0], dx, func(part, line []float32) { copy(line, part) })
	for seat := range f.Seats {
		f.x.fillFrame(dx, seat)
	}
}
