package nn

import (
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/salvo/salvo/internal/kernels"
)

// one, read with no stride, is a row of ones: a product with it sums columns.
var one = []float32{1}

// dense is its inputs, side by side, times a layer's weights, plus its biases.
type dense struct {
	*Graph
	*parameter
	parts []densePart // those that are learned first, as gorgonia needs them
	y     Matrix
	// shared is nil unless units read inputs of their seat. It holds each seat's sum of those,
	// which is worked out only once.
	shared []float32
}

// densePart is one input, and the first row of its weights.
type densePart struct {
	Matrix
	first int
}

// Dense adds a fully connected layer, with a ReLU if rectify is set. It has a row for each
// unit if any input does, and otherwise one for each seat.
func (g *Graph) Dense(layer Layer, rectify bool, inputs ...Matrix) Matrix {
	d := &dense{Graph: g, parameter: g.parameter(layer), y: Matrix{cols: layer.Out, stride: layer.Stride(), bySeat: true, learned: true, rectified: rectify}}
	first, learned := 0, 1
	for _, x := range inputs {
		d.parts, first, learned = append(d.parts, densePart{x, first}), first+x.cols, learned+count(x.learned)
		d.y.bySeat = d.y.bySeat && x.bySeat
	}
	if slices.ContainsFunc(inputs, d.isShared) {
		d.shared = make([]float32, g.seats*d.y.stride)
	}
	slices.SortStableFunc(d.parts, func(a, b densePart) int { return count(b.learned) - count(a.learned) })
	d.y.node = g.add("dense", &op{out: g.tensorFor(d.y), run: d.forward, derive: d.derive, learned: learned}, d.inputs(d.node)...)
	return d.y
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (d *dense) isShared(x Matrix) bool { return x.bySeat && !d.y.bySeat }

func (d *dense) inputs(first ...*gorgonia.Node) gorgonia.Nodes {
	for _, part := range d.parts {
		first = append(first, part.node)
	}
	return first
}

func (d *dense) forward(y []float32, in [][]float32) {
	w, stride := in[0], d.Stride()
	p := kernels.Product{Cols: stride, AStep: 1, BStep: stride, CRow: stride, Start: w[d.In*stride:]}
	add := func(i int, to []float32) {
		part := &d.parts[i]
		p.Rows, p.Steps, p.A, p.ARow, p.Sparse, p.B, p.C = d.rows(part.Matrix), part.cols, in[1+i], part.stride, part.sparse(), w[part.first*stride:], to
		kernels.Multiply(&p)
		p.Start, p.StartRow = to, stride
	}
	last := 0
	for i := range d.parts {
		if d.isShared(d.parts[i].Matrix) {
			add(i, d.shared)
		} else {
			last = i
		}
	}
	if d.shared != nil {
		for row, unit := range d.Units {
			copy(y[row*stride:][:stride], d.shared[unit.Seat*stride:])
		}
		p.Start = y
	}
	for i := range d.parts {
		if p.Rectify = d.y.rectified && i == last; !d.isShared(d.parts[i].Matrix) {
			add(i, y)
		}
	}
}

func (d *dense) derive(dy *gorgonia.Node) gorgonia.Nodes {
	dShared := dy
	if d.shared != nil {
		dShared = d.apply("sum by seat", newTensor(d.seats, d.y.stride), d.sumBySeat, dy)
	}
	gradients := gorgonia.Nodes{d.apply("dense by weights", d.gradient, d.byWeights, d.inputs(dy, dShared)...)}
	for _, part := range d.parts {
		if !part.learned {
			break
		}
		from := dy
		if d.isShared(part.Matrix) {
			from = dShared
		}
		turned := d.apply("transpose", newTensor(d.Out, part.stride), d.transposer(part), d.node)
		gradients = append(gradients, d.apply("dense by input", d.tensorFor(part.Matrix), d.byInput(part.Matrix), turned, part.node, from))
	}
	return gradients
}

func (d *dense) sumBySeat(sums []float32, in [][]float32) {
	stride := d.y.stride
	d.EachSeat(func(seat, from, to int) {
		sum := sums[seat*stride:][:stride]
		copy(sum, in[0][from*stride:])
		for row := from + 1; row < to; row++ {
			kernels.Add(sum, in[0][row*stride:][:stride])
		}
	})
}

func (d *dense) byWeights(dw []float32, in [][]float32) {
	if len(d.Units) == 0 {
		return
	}
	stride := d.Stride()
	p := kernels.Product{Cols: stride, ARow: 1, BStep: stride, CRow: stride, StartRow: stride}
	for i, part := range d.parts {
		p.Rows, p.Steps, p.A, p.AStep, p.Sparse = part.cols, d.rows(part.Matrix), in[2+i], part.stride, part.sparse()
		p.B, p.C, p.Start = in[count(d.isShared(part.Matrix))], dw[part.first*stride:], dw[part.first*stride:]
		kernels.Multiply(&p)
	}
	if p.Steps = d.rows(d.y); d.shared != nil {
		p.Steps = d.Seats
	}
	biases := dw[d.In*stride:]
	p.Rows, p.A, p.AStep, p.Sparse, p.B, p.C, p.Start = 1, one, 0, false, in[1], biases, biases
	kernels.Multiply(&p)
}

func (d *dense) transposer(part densePart) compute {
	return func(turned []float32, in [][]float32) {
		if !d.turned {
			kernels.Transpose(turned, in[0][part.first*d.Stride():], part.stride, d.Stride(), part.cols, d.Out)
		}
	}
}

func (d *dense) byInput(x Matrix) compute {
	return func(dx []float32, in [][]float32) {
		turned, values, dy := in[0], in[1], in[2]
		kernels.Multiply(&kernels.Product{
			Rows: d.rows(x), Cols: kernels.Pad(x.cols), Steps: d.Out,
			A: dy, ARow: d.y.stride, AStep: 1, Sparse: d.y.rectified,
			B: turned, BStep: x.stride,
			C: dx, CRow: x.stride, Gate: x.gate(values),
		})
	}
}

// sparse reports whether to expect many zeros: from a ReLU, or among an encoding's features.
func (m Matrix) sparse() bool { return m.rectified || !m.learned }

// gate is the Gate of a product that writes the gradient of these values of m.
func (m Matrix) gate(values []float32) []float32 {
	if m.rectified {
		return values
	}
	return nil
}
