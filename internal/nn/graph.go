// Package nn builds networks as gorgonia graphs of fused ops, which gorgonia
// differentiates and runs.
//
// A graph is made for a capacity, and each op owns an output buffer of that size.
// A run covers only the [Batch] in use, at a cost in proportion. Every sum runs
// in the order of the batch, so cutting a batch in pieces changes no bit,
// but for the gradients of a [Graph.Stock] layer and through a [Graph.Memory].
package nn

import (
	"fmt"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/salvo/salvo/internal/kernels"
)

// Batch says which rows of a graph are in use.
type Batch struct {
	Seats int
	Units []Unit // one for each row of a unit matrix, in the order of their seats; each seat has some
	// Follows marks the seats that are the next turn of the one before. It may be empty.
	Follows []bool
}

func (b *Batch) follows(seat int) bool { return seat < len(b.Follows) && b.Follows[seat] }

// rows is the number in use in a matrix of units or seats.
func (b *Batch) rows(m Matrix) int {
	if m.bySeat {
		return b.Seats
	}
	return len(b.Units)
}

// Unit is a unit's seat in the batch, and its number in that seat.
type Unit struct{ Seat, Index int }

// Layer is the place of a matrix in the flat vector of weights. The matrix has a
// row for each input and then a row of biases, each padded to whole groups.
type Layer struct{ Offset, In, Out int }

// Stride is the length of a padded row.
func (l Layer) Stride() int { return kernels.Pad(l.Out) }

// End is the offset after the layer's last row.
func (l Layer) End() int { return l.Offset + (l.In+1)*l.Stride() }

// Matrix is a node of a graph: a row for each unit, seat or cell.
type Matrix struct {
	node         *gorgonia.Node
	cols, stride int
	board        Board // zero unless rows are cells
	bySeat       bool  // rows are seats
	learned      bool  // it depends on weights, and so has a gradient
	// rectified marks the output of a ReLU. The op that reads it applies the
	// ReLU's derivative as it writes the gradient, which saves a pass.
	rectified bool
}

// Row returns one row of a matrix of units or seats. It is valid after a run.
func (m Matrix) Row(i int) []float32 { return floats(m.node.Value())[i*m.stride:][:m.cols] }

// Input is a matrix that the caller fills before each run.
type Input struct {
	Matrix
	data []float32
}

// Row returns the memory of one row.
func (in Input) Row(i int) []float32 { return in.data[i*in.stride:][:in.cols] }

// Graph is a network under construction and then in use, by one goroutine.
type Graph struct {
	Batch
	seats, units int // capacity

	expr       *gorgonia.ExprGraph
	names      int
	parameters []*parameter
	// turned says that the transposed weights of the backward pass are current.
	turned bool
	// failure is the first error of a stock layer, after which every run fails.
	failure error
}

type parameter struct {
	Layer
	node              *gorgonia.Node
	weights, gradient *tensor.Dense // views of the caller's vectors
}

// NewGraph starts a graph with room for so many seats and, in all, units.
func NewGraph(seats, units int) *Graph {
	return &Graph{Batch: Batch{Units: make([]Unit, 0, units)}, seats: seats, units: units, expr: gorgonia.NewGraph()}
}

// UnitInput adds an input with a row for each unit.
func (g *Graph) UnitInput(cols int) Input { return g.input(g.units, cols, kernels.Pad(cols)) }

// SeatInput adds an input with a row for each seat. It may have no columns.
func (g *Graph) SeatInput(cols int) Input {
	in := g.input(g.seats, cols, kernels.Pad(cols+1))
	in.bySeat = true
	return in
}

// tensorFor makes room for a matrix, or for its gradient.
func (g *Graph) tensorFor(m Matrix) *tensor.Dense {
	switch {
	case m.board != Board{}:
		return newTensor(g.boardRows(m.board), m.stride)
	case m.bySeat:
		return newTensor(g.seats, m.stride)
	}
	return newTensor(g.units, m.stride)
}

func (g *Graph) input(rows, cols, stride int) Input {
	value := newTensor(rows, stride)
	return Input{Matrix{node: g.leaf("input", value), cols: cols, stride: stride}, value.Float32s()}
}

func (g *Graph) leaf(kind string, value *tensor.Dense) *gorgonia.Node {
	return gorgonia.NewTensor(g.expr, tensor.Float32, value.Dims(),
		gorgonia.WithShape(value.Shape()...), gorgonia.WithName(g.name(kind)), gorgonia.WithValue(value))
}

// name is unique in the graph, because gorgonia merges nodes that look alike.
func (g *Graph) name(kind string) string {
	g.names++
	return fmt.Sprintf("%s %d", kind, g.names)
}

func (g *Graph) parameter(layer Layer) *parameter {
	p := &parameter{Layer: layer, weights: newView(layer.In+1, layer.Stride()), gradient: newView(layer.In+1, layer.Stride())}
	p.node = g.leaf("weights", p.weights)
	g.parameters = append(g.parameters, p)
	return p
}

// SetWeights makes the graph read its weights, in place, from a flat vector.
func (g *Graph) SetWeights(weights []float32) {
	for _, p := range g.parameters {
		point(p.weights, weights[p.Offset:p.End()])
	}
	g.turned = false
}

// SetGradient clears a flat vector, to which backward passes then add.
func (g *Graph) SetGradient(gradient []float32) {
	clear(gradient)
	for _, p := range g.parameters {
		point(p.gradient, gradient[p.Offset:p.End()])
	}
	g.turned = false
}

// EachSeat visits every seat of the batch with the range of its units' rows.
func (b *Batch) EachSeat(visit func(seat, from, to int)) {
	from := 0
	for seat := range b.Seats {
		to := from
		for to < len(b.Units) && b.Units[to].Seat == seat {
			to++
		}
		visit(seat, from, to)
		from = to
	}
}
