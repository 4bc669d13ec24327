package nn

import (
	"gorgonia.org/gorgonia"

	"github.com/salvo/salvo/internal/kernels"
)

// one, read with no stride, is a row of ones: a product with it sums columns.
var one = []float32{1}

// dense is x times a layer's weights, plus its biases, for each unit.
type dense struct {
	*Graph
	*parameter
	x, y Matrix
}

// Dense adds a fully connected layer, with a ReLU if rectify is set.
func (g *Graph) Dense(x Matrix, layer Layer, rectify bool) Matrix {
	d := &dense{g, g.parameter(layer), x, Matrix{cols: layer.Out, stride: layer.Stride(), learned: true, rectified: rectify}}
	o := &op{out: newTensor(g.units, d.y.stride), run: d.forward, derive: d.derive, learned: 1 + count(x.learned)}
	d.y.node = g.add("dense", o, d.node, x.node)
	return d.y
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (d *dense) forward(y []float32, in [][]float32) {
	w, x := in[0], in[1]
	kernels.Multiply(&kernels.Product{
		Rows: len(d.Units), Cols: d.Stride(), Steps: d.In,
		A: x, ARow: d.x.stride, AStep: 1, Sparse: d.x.sparse(),
		B: w, BStep: d.Stride(),
		C: y, CRow: d.y.stride, Start: w[d.In*d.Stride():], Rectify: d.y.rectified,
	})
}

func (d *dense) derive(dy *gorgonia.Node) gorgonia.Nodes {
	dw := d.apply("dense by weights", d.gradient, d.byWeights, d.x.node, dy)
	if !d.x.learned {
		return gorgonia.Nodes{dw}
	}
	turned := d.apply("transpose", newTensor(d.Out, d.x.stride), d.transpose, d.node)
	return gorgonia.Nodes{dw, d.apply("dense by input", newTensor(d.units, d.x.stride), d.byInput, turned, d.x.node, dy)}
}

func (d *dense) byWeights(dw []float32, in [][]float32) {
	if len(d.Units) == 0 {
		return
	}
	p := kernels.Product{
		Rows: d.In, Cols: d.Stride(), Steps: len(d.Units),
		A: in[0], ARow: 1, AStep: d.x.stride, Sparse: d.x.sparse(),
		B: in[1], BStep: d.y.stride,
		C: dw, CRow: d.Stride(), Start: dw, StartRow: d.Stride(),
	}
	kernels.Multiply(&p)
	biases := dw[d.In*d.Stride():]
	p.Rows, p.A, p.AStep, p.C, p.Start = 1, one, 0, biases, biases
	kernels.Multiply(&p)
}

func (d *dense) transpose(turned []float32, in [][]float32) {
	if !d.turned {
		kernels.Transpose(turned, in[0], d.x.stride, d.Stride(), d.In, d.Out)
	}
}

func (d *dense) byInput(dx []float32, in [][]float32) {
	turned, x, dy := in[0], in[1], in[2]
	kernels.Multiply(&kernels.Product{
		Rows: len(d.Units), Cols: kernels.Pad(d.In), Steps: d.Out,
		A: dy, ARow: d.y.stride, AStep: 1, Sparse: d.y.rectified,
		B: turned, BStep: d.x.stride,
		C: dx, CRow: d.x.stride, Gate: d.x.gate(x),
	})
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
