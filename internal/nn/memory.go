package nn

import (
	"gorgonia.org/gorgonia"

	"github.com/salvo/salvo/internal/kernels"
)

// memory is a minimal gated recurrent unit: its gates do not read its state, so all products
// run on the whole batch, and only a blend goes from one turn to the next.
type memory struct {
	*Graph
	x, before, y Matrix
	carried      []float32 // the gradient by the state that the next turn began with
}

// Memory adds a recurrent state for each seat. X has a gate and then a candidate for each of
// its numbers, and with s(v) = v / (1 + |v|):
//
//	state += ((1 + s(gate)) / 2)² * (s(candidate) - state)
//
// A seat starts from its row of before, unless [Batch.Follows] marks it.
func (g *Graph) Memory(x, before Matrix) Matrix {
	m := &memory{Graph: g, x: x, before: before, carried: make([]float32, before.cols)}
	m.y = Matrix{cols: before.cols, stride: kernels.Pad(before.cols), bySeat: true, learned: true}
	m.y.node = g.add("memory", &op{out: g.tensorFor(m.y), run: m.forward, derive: m.derive, learned: 1}, x.node, before.node)
	return m.y
}

// softsign also returns its derivative.
func softsign(v float32) (value, slope float32) {
	shrink := 1 / (1 + max(v, -v))
	return float32(v * shrink), float32(shrink * shrink)
}

func (m *memory) previous(seat int, before, y []float32) []float32 {
	if m.follows(seat) {
		return y[(seat-1)*m.y.stride:][:m.y.cols]
	}
	return before[seat*m.before.stride:][:m.y.cols]
}

func (m *memory) forward(y []float32, in [][]float32) {
	for seat := range m.Seats {
		x, out := in[0][seat*m.x.stride:], y[seat*m.y.stride:]
		for i, state := range m.previous(seat, in[1], y) {
			gate, _ := softsign(x[i])
			candidate, _ := softsign(x[m.y.cols+i])
			open := (1 + gate) / 2
			out[i] = state + float32(open*open*(candidate-state))
		}
	}
}

func (m *memory) derive(dy *gorgonia.Node) gorgonia.Nodes {
	return gorgonia.Nodes{m.apply("memory by input", m.tensorFor(m.x), m.byInput, m.x.node, m.before.node, m.y.node, dy)}
}

// byInput is backpropagation through time.
func (m *memory) byInput(dx []float32, in [][]float32) {
	for seat := m.Seats - 1; seat >= 0; seat-- {
		if !m.follows(seat + 1) {
			clear(m.carried)
		}
		x, dy, out := in[0][seat*m.x.stride:], in[3][seat*m.y.stride:], dx[seat*m.x.stride:]
		for i, state := range m.previous(seat, in[1], in[2]) {
			gate, gateSlope := softsign(x[i])
			candidate, candidateSlope := softsign(x[m.y.cols+i])
			open, slope := (1+gate)/2, dy[i]+m.carried[i]
			taken := float32(slope * open * open)
			out[i], out[m.y.cols+i], m.carried[i] = slope*(candidate-state)*open*gateSlope, taken*candidateSlope, slope-taken
		}
	}
}
