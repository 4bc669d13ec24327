package policy

import (
	"fmt"
	"math"
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/nn"
	"github.com/salvo/salvo/internal/rng"
	"github.com/salvo/salvo/internal/settings"
)

// maxWeights bounds a network, and so a policy file, at 256 MiB.
const maxWeights = 1 << 26

// plan is the layers of the network for one layout.
type plan struct {
	layout   env.Layout
	layers   []layer // the head is last
	steps    []step
	programs []*nn.Program // of the gorgonia layers
	// slots is the number of units in a cell, and kinds that of a unit's actions
	// that point at one cell. Each is 1 in the forms that lack it.
	slots, kinds int
}

// layer is a dense layer if size is 0. Otherwise its inputs are the channels in a
// size x size patch, their means over the board, and the scalars. With own, it is
// neither, but a tensor of a gorgonia layer.
type layer struct {
	nn.Layer
	size, channels int
	own            *ownTensor
}

func newPlan(layout env.Layout, arch Architecture) (*plan, error) {
	if err := settings.Check("net", &arch); err != nil {
		return nil, err
	}
	p := &plan{layout: layout, slots: 1, kinds: 1}
	if !p.wellFormed() {
		return nil, fmt.Errorf("no network reads the form %q with the shape %v, %d units and %d actions: see env.Form",
			layout.Form, layout.Shape, layout.Units, layout.Actions)
	}
	switch layout.Form {
	case env.CellUnits:
		p.slots = layout.Units / p.cells()
	case env.CellActions:
		p.kinds = layout.Actions / p.cells()
	}
	design, err := findDesign(arch.Name)
	if err != nil {
		return nil, fmt.Errorf("net.name: %w", err)
	}
	if err := p.lay(design, arch); err != nil {
		return nil, fmt.Errorf("the network %q: %w", arch.Name, err)
	}
	if p.length() > maxWeights {
		return nil, fmt.Errorf("width %d and depth %d need %d weights, and the limit is %d: lower net.width or net.depth",
			arch.Width, arch.Depth, p.length(), maxWeights)
	}
	return p, nil
}

func (p *plan) wellFormed() bool {
	l := p.layout
	if len(l.Shape) == 0 || min(slices.Min(l.Shape), l.Units, l.Actions) < 1 {
		return false
	}
	switch l.Form {
	case env.Rows:
		return len(l.Shape) == 2 && l.Shape[0] == l.Units
	case env.CellUnits:
		return len(l.Shape) == 3 && l.Units%p.cells() == 0
	case env.CellActions:
		return len(l.Shape) == 3 && l.Actions%p.cells() == 0
	}
	return false
}

func (p *plan) cells() int    { return p.layout.Shape[0] * p.layout.Shape[1] }
func (p *plan) features() int { return p.layout.Shape[len(p.layout.Shape)-1] }
func (p *plan) head() layer   { return p.layers[len(p.layers)-1] }

// length is that of the flat vector of weights.
func (p *plan) length() int { return p.head().End() }

func (p *plan) board() nn.Board {
	return nn.Board{Height: p.layout.Shape[0], Width: p.layout.Shape[1], Wraps: p.layout.Wraps}
}

// add places a layer's weights after the others.
func (p *plan) add(l layer) nn.Layer {
	if len(p.layers) > 0 {
		l.Offset = p.length()
	}
	p.layers = append(p.layers, l)
	return l.Layer
}

// describe words all that the weights depend on, the architecture apart.
func (p *plan) describe() string {
	inputs := fmt.Sprintf("%d features, %d scalars", p.features(), p.layout.Scalars())
	switch p.layout.Form {
	case env.CellUnits:
		return fmt.Sprintf("%s and %d units a cell with %d actions", inputs, p.slots, p.layout.Actions)
	case env.CellActions:
		return fmt.Sprintf("%s and %d units with %d actions a cell", inputs, p.layout.Units, p.kinds)
	}
	return fmt.Sprintf("%s and %d actions a unit", inputs, p.layout.Actions)
}

func (p *plan) checkLength(what string, weights []float32) error {
	if len(weights) != p.length() {
		return fmt.Errorf("%s has %d weights, but the network needs %d", what, len(weights), p.length())
	}
	return nil
}

// initialWeights are uniform with the variance of He et al., and biases zero. A
// convolution that keeps its width starts near the identity: since weights do
// not decay, it then trains just as a residual block would, at no cost.
func (p *plan) initialWeights(seed uint64) []float32 {
	const headGain, residualGain = 0.01, 0.5
	weights := make([]float32, p.length())
	for i, l := range p.layers {
		random, gain := rng.New(seed, uint64(i)), 1.0
		residual := i > 0 && l.size == 3 && l.channels == l.Out
		if l == p.head() {
			gain = headGain
		} else if residual {
			gain = residualGain
		}
		inputs := l.In
		if l.own != nil {
			inputs++ // it has no biases
		}
		limit := float32(gain * math.Sqrt(6/float64(inputs)))
		for in := range inputs {
			row := l.row(weights, in)
			for out := range row {
				if row[out] = (float32(2*random.Float32()) - 1) * limit; l.own != nil && !l.own.random {
					row[out] = l.own.value
				}
			}
		}
		for channel := 0; residual && channel < l.channels; channel++ {
			const centre = 4
			l.row(weights, centre*l.channels+channel)[channel]++
		}
	}
	return weights
}

// row returns the weights of one input, without the padding.
func (l layer) row(weights []float32, in int) []float32 {
	return weights[l.Offset+in*l.Stride():][:l.Out]
}

// sharpened returns a copy of the weights whose logits are so many times larger.
func (p *plan) sharpened(weights []float32, sharpness float32) []float32 {
	weights, head := slices.Clone(weights), p.head()
	for in := range head.In + 1 {
		for logit := range head.Out - 1 {
			head.row(weights, in)[logit] *= sharpness
		}
	}
	return weights
}

// chunk is the most seats whose activations stay in a core's own cache.
func (p *plan) chunk() int {
	const unitRows, cellRows = 192, 1024
	if p.layout.Form == env.Rows {
		return max(1, unitRows/p.layout.Units)
	}
	return max(1, cellRows/p.cells())
}

// build adds the layers to a graph.
func (p *plan) build(g *nn.Graph) (features, scalars nn.Input, head *nn.Head, err error) {
	if p.layout.Form == env.Rows {
		features = g.UnitInput(p.features() + p.layout.Scalars())
	} else {
		features, scalars = g.BoardInput(p.board(), p.features()), g.SeatInput(p.layout.Scalars())
	}
	x, made := features.Matrix, []nn.Matrix{features.Matrix}
	for _, add := range p.steps {
		if x, err = add(g, made, scalars.Matrix); err != nil {
			return features, scalars, nil, err
		}
		made = append(made, x)
	}
	if p.layout.Form == env.CellActions {
		x = g.Planes(x, p.kinds)
	}
	return features, scalars, g.Head(x), nil
}
