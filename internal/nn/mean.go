package nn

import (
	"gorgonia.org/gorgonia"

	"github.com/salvo/salvo/internal/kernels"
)

// mean leads from units to their seats.
type mean struct {
	*Graph
	x     Matrix
	share []float32 // one over a seat's units
}

// Mean gives each seat the mean of the first cols columns of its units' rows. If detach is set,
// no gradient goes back.
func (g *Graph) Mean(x Matrix, cols int, detach bool) Matrix {
	m := &mean{g, x, make([]float32, 1)}
	y := Matrix{cols: cols, stride: x.stride, bySeat: true, learned: x.learned && !detach}
	y.node = g.add("mean", &op{out: g.tensorFor(y), run: m.forward, derive: m.derive, learned: count(y.learned)}, x.node)
	return y
}

func (m *mean) forward(y []float32, in [][]float32) {
	stride := m.x.stride
	m.EachSeat(func(seat, from, to int) {
		m.share[0] = 1 / float32(to-from)
		kernels.Multiply(&kernels.Product{Rows: 1, Cols: stride, Steps: to - from, A: m.share, B: in[0][from*stride:], BStep: stride, C: y[seat*stride:]})
	})
}

func (m *mean) derive(dy *gorgonia.Node) gorgonia.Nodes {
	return gorgonia.Nodes{m.apply("mean by input", m.tensorFor(m.x), m.byInput, m.x.node, dy)}
}

func (m *mean) byInput(dx []float32, in [][]float32) {
	stride := m.x.stride
	m.EachSeat(func(seat, from, to int) {
		m.share[0] = 1 / float32(to-from)
		kernels.Multiply(&kernels.Product{
			Rows: to - from, Cols: stride, Steps: 1, A: m.share, B: in[1][seat*stride:],
			C: dx[from*stride:], CRow: stride, Gate: m.x.gate(in[0][from*stride:]),
		})
	})
}
