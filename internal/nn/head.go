package nn

import (
	"errors"

	"github.com/salvo/salvo/internal/kernels"
)

// ErrNotFinite reports logits that give no distribution.
var ErrNotFinite = errors.New("the network's logits are NaN or infinite")

// Head ends a graph. Its input has a row for each unit: logits, and then a value.
type Head struct {
	// Softmax has each unit's distribution over its legal columns, and Values the
	// mean of each seat's units' values, or 0. Both are valid after a run.
	*kernels.Softmax
	Values []float32
	// Critic is nil, or has a second value for each seat.
	Critic *Matrix

	graph   *Graph
	x       Matrix
	outputs []float32
	legal   []bool
	sound   bool
	forward func() error
}

// Head finishes the graph.
func (g *Graph) Head(x Matrix) *Head {
	return &Head{
		Softmax: kernels.NewSoftmax(g.units, x.stride), Values: make([]float32, g.seats),
		graph: g, x: x, legal: make([]bool, g.units*x.stride), forward: g.compile(),
	}
}

// Legal returns the mask of a unit's logits, for the caller to fill.
func (h *Head) Legal(row int) []bool { return h.legal[row*h.x.stride:][:h.x.cols-1] }

// Logits returns a unit's logits, unmasked. They are valid after a run.
func (h *Head) Logits(row int) []float32 { return h.x.Row(row)[:h.x.cols-1] }

// UnitValue returns a unit's own value. It is valid after a run.
func (h *Head) UnitValue(row int) float32 { return h.outputs[h.valueAt(row)] }

// Run runs the graph forward, and multiplies the logits by sharpness.
func (h *Head) Run(sharpness float32) error {
	if err := h.forward(); err != nil {
		return err
	}
	for row := 0; sharpness != 1 && row < len(h.graph.Units); row++ {
		logits := h.Logits(row)
		for col := range logits {
			logits[col] *= sharpness
		}
	}
	h.evaluate(floats(h.x.node.Value()))
	return h.err()
}

func (h *Head) err() error {
	if !h.sound {
		return ErrNotFinite
	}
	return nil
}

func (h *Head) evaluate(x []float32) {
	h.outputs, h.sound = x, h.Set(x[:len(h.graph.Units)*h.x.stride], h.legal)
	h.graph.EachSeat(func(seat, from, to int) {
		var sum float32
		for row := from; row < to; row++ {
			sum += x[h.valueAt(row)]
		}
		h.Values[seat] = sum / float32(max(to-from, 1))
	})
}

func (h *Head) valueAt(row int) int { return row*h.x.stride + h.x.cols - 1 }
