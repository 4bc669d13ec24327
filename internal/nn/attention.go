package nn

import (
	"math"
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/salvo/salvo/internal/kernels"
)

// attention lets each unit read the units of its own seat.
type attention struct {
	*Graph
	x, y  Matrix
	scale float32
	// Scratch for one seat. Each has a column for each unit.
	turned, shares, slopes []float32
}

// The thirds of an input.
const (
	queries = iota
	keys
	values
)

// Attention adds one head of scaled dot-product attention. X has a query, a key and a value
// for each unit, each of whole groups.
func (g *Graph) Attention(x Matrix) Matrix {
	width := x.cols / 3
	a := &attention{Graph: g, x: x, y: Matrix{cols: width, stride: width, learned: true}, scale: float32(1 / math.Sqrt(float64(width)))}
	a.y.node = g.add("attention", &op{out: g.tensorFor(a.y), run: a.forward, derive: a.derive, learned: 1}, x.node)
	return a.y
}

func (a *attention) third(x []float32, from, which int) []float32 {
	return x[from*a.x.stride+which*a.y.cols:]
}

// dots multiplies each of a seat's rows of left by each of its keys or values.
func (a *attention) dots(into, left []float32, leftStride int, right []float32, units int) []float32 {
	cols := kernels.Pad(units)
	a.turned, into = slices.Grow(a.turned[:0], a.y.cols*cols)[:a.y.cols*cols], slices.Grow(into[:0], units*cols)[:units*cols]
	kernels.Transpose(a.turned, right, cols, a.x.stride, units, a.y.cols)
	kernels.Multiply(&kernels.Product{Rows: units, Cols: cols, Steps: a.y.cols, A: left, ARow: leftStride, AStep: 1, B: a.turned, BStep: cols, C: into, CRow: cols})
	return into
}

// attend sets the share that each unit of a seat gives to each.
func (a *attention) attend(x []float32, from, units int) {
	a.shares = a.dots(a.shares, a.third(x, from, queries), a.x.stride, a.third(x, from, keys), units)
	for row := range slices.Chunk(a.shares, kernels.Pad(units)) {
		row = row[:units]
		largest, total := slices.Max(row), float32(0)
		for i, score := range row {
			row[i] = kernels.Exp(max((score-largest)*a.scale, -30)) // any less would lead to denormals
			total += row[i]
		}
		for i := range row {
			row[i] /= total
		}
	}
}

// mix multiplies a square of weights, or its transpose, by a seat's rows.
func (a *attention) mix(to []float32, toStride int, weights []float32, transposed bool, rows []float32, rowStride, units int) {
	p := kernels.Product{Rows: units, Cols: a.y.cols, Steps: units, A: weights, ARow: kernels.Pad(units), AStep: 1, B: rows, BStep: rowStride, C: to, CRow: toStride}
	if transposed {
		p.ARow, p.AStep = p.AStep, p.ARow
	}
	kernels.Multiply(&p)
}

func (a *attention) forward(y []float32, in [][]float32) {
	a.EachSeat(func(_, from, to int) {
		a.attend(in[0], from, to-from)
		a.mix(y[from*a.y.stride:], a.y.stride, a.shares, false, a.third(in[0], from, values), a.x.stride, to-from)
	})
}

func (a *attention) derive(dy *gorgonia.Node) gorgonia.Nodes {
	return gorgonia.Nodes{a.apply("attention by input", a.tensorFor(a.x), a.byInput, a.x.node, dy)}
}

func (a *attention) byInput(dx []float32, in [][]float32) {
	x, stride := in[0], a.x.stride
	a.EachSeat(func(_, from, to int) {
		units, dy := to-from, in[1][from*a.y.stride:]
		a.attend(x, from, units)
		a.slopes = a.dots(a.slopes, dy, a.y.stride, a.third(x, from, values), units)
		for at := 0; at < len(a.slopes); at += kernels.Pad(units) {
			shares, slopes := a.shares[at:][:units], a.slopes[at:][:units]
			var mean float32
			for i, share := range shares {
				mean += float32(share * slopes[i])
			}
			for i, share := range shares {
				slopes[i] = (slopes[i] - mean) * share * a.scale
			}
		}
		a.mix(a.third(dx, from, values), stride, a.shares, true, dy, a.y.stride, units)
		a.mix(a.third(dx, from, queries), stride, a.slopes, false, a.third(x, from, keys), stride, units)
		a.mix(a.third(dx, from, keys), stride, a.slopes, true, a.third(x, from, queries), stride, units)
	})
}
