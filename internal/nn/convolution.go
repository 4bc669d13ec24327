package nn

import (
	"gorgonia.org/gorgonia"

	"github.com/salvo/salvo/internal/kernels"
)

// convolution multiplies each cell's patch, read in place, by a layer's weights.
// The layer's last rows turn the board's summary into a bias for each seat.
type convolution struct {
	*Graph
	*parameter
	x, y    Matrix
	size    int
	summary *summary
	bias    []float32 // of one seat, in either direction
}

// Convolution adds a layer that maps a board to a board. Its inputs at a cell
// are the size x size patch around it, the mean of x over the board, and the
// scalars. Size is 1 or 3; with 3, the outputs must be whole groups.
func (g *Graph) Convolution(x, scalars Matrix, layer Layer, size int, rectify bool) Matrix {
	c := &convolution{
		Graph: g, parameter: g.parameter(layer), x: x, size: size, summary: g.newSummary(x, scalars),
		y:    Matrix{cols: layer.Out, stride: layer.Stride(), board: x.board, learned: true, rectified: rectify},
		bias: make([]float32, max(layer.Stride(), x.stride)),
	}
	o := &op{out: newTensor(g.boardRows(x.board), c.y.stride), run: c.forward, derive: c.derive, learned: 1 + count(x.learned)}
	c.y.node = g.add("convolution", o, c.node, x.node, scalars.node)
	return c.y
}

// patchInputs is the number of the layer's rows that belong to the patch.
func (c *convolution) patchInputs() int { return c.size * c.size * c.x.cols }

func (c *convolution) forward(y []float32, in [][]float32) {
	w, x, scalars := in[0], in[1], in[2]
	for seat := range c.Seats {
		summary := c.summary.update(seat, x, scalars)
		kernels.Multiply(&kernels.Product{
			Rows: 1, Cols: c.Stride(), Steps: len(summary),
			A: summary, AStep: 1, B: w[c.patchInputs()*c.Stride():], BStep: c.Stride(), C: c.bias,
		})
		c.slide(seat, c.y, y, c.x, x, w, nil)
	}
}

// slide convolves one seat's board, a line of cells at a time, starting from c.bias.
func (c *convolution) slide(seat int, to Matrix, dst []float32, from Matrix, src, weights, gate []float32) {
	reach, steps := c.size/2, c.size*from.cols
	p := kernels.Product{
		Rows: to.board.Width, Cols: to.stride, Steps: steps, Segments: c.size,
		ARow: from.stride, AStep: 1, ASegment: from.line(),
		B: weights, BStep: to.stride, BSegment: steps * to.stride,
		CRow: to.stride, Start: c.bias, Rectify: to.rectified && gate == nil,
	}
	for y := range to.board.Height {
		p.A, p.C = src[from.at(seat, y-reach, -reach):], dst[to.at(seat, y, 0):]
		if gate != nil {
			p.Gate = gate[to.at(seat, y, 0):]
		}
		kernels.Multiply(&p)
	}
	to.fillFrame(dst, seat)
}

func (c *convolution) derive(dy *gorgonia.Node) gorgonia.Nodes {
	sums := c.apply("sum of cells", newTensor(c.seats, c.Stride()), c.sumCells, dy)
	dw := c.apply("convolution by weights", c.gradient, c.byWeights, c.x.node, dy, sums)
	if !c.x.learned {
		return gorgonia.Nodes{dw}
	}
	turned := c.apply("transpose", newTensor((c.size*c.size+1)*c.Out, c.x.stride), c.transpose, c.node)
	dx := newTensor(c.boardRows(c.x.board), c.x.stride)
	return gorgonia.Nodes{dw, c.apply("convolution by input", dx, c.byInput, turned, c.x.node, dy, sums)}
}

func (c *convolution) sumCells(sums []float32, in [][]float32) {
	for seat := range c.Seats {
		c.y.sumCells(sums[seat*c.Stride():], in[0], one, seat)
	}
}

// linesAtOnce keeps the part of a board that byWeights reads again and again in
// the nearest cache.
const linesAtOnce = 4

func (c *convolution) byWeights(dw []float32, in [][]float32) {
	x, dy, sums := in[0], in[1], in[2]
	reach, height := c.size/2, c.x.board.Height
	p := kernels.Product{
		Rows: c.size * c.x.cols, Cols: c.Stride(), Steps: c.x.board.Width,
		ARow: 1, AStep: c.x.stride, ASegment: c.x.line(),
		BStep: c.y.stride, BSegment: c.y.line(), CRow: c.Stride(), StartRow: c.Stride(),
	}
	for seat := range c.Seats {
		for y := 0; y < height; y += linesAtOnce {
			p.Segments, p.B = min(linesAtOnce, height-y), dy[c.y.at(seat, y, 0):]
			for tap := range c.size {
				p.A, p.C = x[c.x.at(seat, y+tap-reach, -reach):], dw[tap*p.Rows*p.CRow:]
				p.Start = p.C
				kernels.Multiply(&p)
			}
		}
	}
	rest := dw[c.patchInputs()*c.Stride():]
	kernels.Multiply(&kernels.Product{
		Rows: c.In + 1 - c.patchInputs(), Cols: c.Stride(), Steps: c.Seats,
		A: c.summary.rows, ARow: 1, AStep: c.summary.stride, B: sums, BStep: c.Stride(),
		C: rest, CRow: c.Stride(), Start: rest, StartRow: c.Stride(),
	})
}

// transpose turns each tap's matrix and reverses the taps, which makes the
// gradient of the input a convolution too. The matrix of the means comes last.
func (c *convolution) transpose(turned []float32, in [][]float32) {
	if c.turned {
		return
	}
	taps := c.size * c.size
	for tap := range taps + 1 {
		place := (2*taps - tap) % (taps + 1)
		kernels.Transpose(turned[place*c.Out*c.x.stride:], in[0][tap*c.x.cols*c.Stride():], c.x.stride, c.Stride(), c.x.cols, c.Out)
	}
}

func (c *convolution) byInput(dx []float32, in [][]float32) {
	turned, x, dy, sums := in[0], in[1], in[2], in[3]
	for seat := range c.Seats {
		kernels.Multiply(&kernels.Product{
			Rows: 1, Cols: c.x.stride, Steps: c.Out,
			A: sums[seat*c.Stride():], AStep: 1, B: turned[c.size*c.size*c.Out*c.x.stride:], BStep: c.x.stride, C: c.bias,
		})
		c.summary.spread(c.bias[:c.x.stride])
		c.slide(seat, c.x, dx, c.y, dy, turned, c.x.gate(x))
	}
}
