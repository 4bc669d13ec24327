package main

import (
	"fmt"

	"github.com/salvo/salvo/internal/kernels"
	"github.com/salvo/salvo/internal/nn"
	"github.com/salvo/salvo/internal/rng"
)

func jobs() []job {
	var all []job
	// The defaults and champions are 128 or 192 wide.
	for _, layer := range [][2]int{{128, 128}, {128, 99}, {176, 192}, {192, 192}, {256, 256}, {384, 384}} {
		all = append(all, product{"forward", 48, layer[0], layer[1]})
		for _, pass := range []string{"forward", "inputs", "weights"} {
			all = append(all, product{pass, 192, layer[0], layer[1]})
		}
	}
	return append(all,
		convolutions{Side: 30, Channels: 16, Width: 16, Depth: 4},
		convolutions{Side: 30, Channels: 16, Width: 32, Depth: 4},
		convolutions{Side: 21, Channels: 24, Width: 32, Depth: 6},
		convolutions{Side: 29, Channels: 24, Width: 16, Depth: 2})
}

func noise(n int, size float32) []float32 {
	random, x := rng.New(uint64(n)), make([]float32, n)
	for i := range x {
		x[i] = (random.Float32() - 0.5) * size
	}
	return x
}

// product is a dense layer's forward pass, or its gradient by inputs or weights.
type product struct {
	Pass          string
	Rows, In, Out int
}

func (p product) String() string {
	return fmt.Sprintf("%d rows, %d to %d, %s", p.Rows, p.In, p.Out, p.Pass)
}

func (p product) flops() float64 { return 2 * float64(p.Rows*p.In*p.Out) }

func (p product) prepare() (func() error, error) {
	in, out := kernels.Pad(p.In), kernels.Pad(p.Out)
	x, w, y, turned := noise(p.Rows*in, 1), noise(in*out, 1), noise(p.Rows*out, 1), make([]float32, out*in)
	work := map[string]*kernels.Product{
		"forward": {Rows: p.Rows, Cols: out, Steps: p.In, A: x, ARow: in, AStep: 1, B: w, BStep: out, C: y, CRow: out},
		"inputs":  {Rows: p.Rows, Cols: in, Steps: p.Out, A: y, ARow: out, AStep: 1, B: turned, BStep: in, C: x, CRow: in},
		"weights": {Rows: p.In, Cols: out, Steps: p.Rows, A: x, ARow: 1, AStep: in, B: y, BStep: out, C: w, CRow: out},
	}[p.Pass]
	return func() error {
		if p.Pass == "inputs" {
			kernels.Transpose(turned, w, in, out, p.In, p.Out)
		}
		kernels.Multiply(work)
		return nil
	}, nil
}

// convolutions is the forward and backward pass of 3 x 3 layers and a 1 x 1 head
// on a batch of boards. Only salvo also wraps the board, feeds each layer the
// board's means and computes the PPO loss; none of that counts as FLOPs.
type convolutions struct{ Side, Channels, Width, Depth int }

// The peer has the same two numbers.
const (
	boards  = 32
	outputs = 6
)

func (c convolutions) String() string {
	return fmt.Sprintf("%d x %[1]d x %d, %d convolutions of %d, both ways", c.Side, c.Channels, c.Depth, c.Width)
}

func (c convolutions) flops() float64 {
	first, rest := 9*c.Channels*c.Width, (c.Depth-1)*9*c.Width*c.Width+c.Width*outputs
	return 2 * float64(boards*c.Side*c.Side*(2*first+3*rest))
}

func (c convolutions) build(g *nn.Graph) (input nn.Input, head *nn.Head, weights int) {
	input = g.BoardInput(nn.Board{Height: c.Side, Width: c.Side, Wraps: true}, c.Channels)
	x, scalars, channels := input.Matrix, g.SeatInput(0).Matrix, c.Channels
	for range c.Depth {
		layer := nn.Layer{Offset: weights, In: 10 * channels, Out: c.Width}
		x, weights, channels = g.Convolution(x, scalars, layer, 3, true), layer.End(), c.Width
	}
	layer := nn.Layer{Offset: weights, In: 2 * channels, Out: outputs}
	return input, g.Head(g.Planes(g.Convolution(x, scalars, layer, 1, false), outputs-1)), layer.End()
}

func (c convolutions) prepare() (func() error, error) {
	g := nn.NewGraph(1, 1)
	g.Batch = nn.Batch{Seats: 1, Units: []nn.Unit{{}}}
	input, head, weights := c.build(g)
	for i := range head.Legal(0) {
		head.Legal(0)[i] = true
	}
	var backward *nn.Backward
	backward, err := head.Backward(func() {
		backward.Slopes[0] = nn.Slope{Slope: kernels.Slope{LogProb: -1, Entropy: -0.01}, Value: head.Values[0] - 1}
	})
	if err != nil {
		return nil, err
	}
	g.SetWeights(noise(weights, 0.2))
	size := c.Side * c.Side * c.Channels
	features, gradient := noise(boards*size, 1), make([]float32, weights)
	return func() error {
		g.SetGradient(gradient)
		for board := range boards {
			input.SetBoard(0, features[board*size:])
			if err := backward.Run(); err != nil {
				return err
			}
		}
		return nil
	}, nil
}
