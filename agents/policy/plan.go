package policy

import (
	"cmp"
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
	layout env.Layout
	named  bool // it is a registered design's
	nodes  []node
	layers []layer
	// The head gives logits and a value. Whatever comes after it is the critic's.
	headNode, headLayer int
	memory              int           // the size of a seat's recurrent state
	programs            []*nn.Program // of the gorgonia layers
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
	gates          int // so many of its first outputs are the gates of a memory
}

func newPlan(layout env.Layout, arch Architecture) (*plan, error) {
	if err := settings.Check("net", &arch); err != nil {
		return nil, err
	}
	p := &plan{layout: layout, named: arch.Name != "", slots: 1, kinds: 1}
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
		return nil, fmt.Errorf("the network %q: %w", cmp.Or(arch.Name, "standard"), err)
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
	case env.Board:
		return len(l.Shape) == 3 && l.Units == 1
	}
	return false
}

func (p *plan) cells() int    { return p.layout.Shape[0] * p.layout.Shape[1] }
func (p *plan) features() int { return p.layout.Shape[len(p.layout.Shape)-1] }
func (p *plan) output() layer { return p.layers[p.headLayer] }

// length is that of the flat vector of weights.
func (p *plan) length() int { return p.layers[len(p.layers)-1].End() }

func (p *plan) board() nn.Board {
	return nn.Board{Height: p.layout.Shape[0], Width: p.layout.Shape[1], Wraps: p.layout.Wraps}
}

// add places a layer's weights after the others, and returns its number.
func (p *plan) add(l layer) int {
	if len(p.layers) > 0 {
		l.Offset = p.length()
	}
	p.layers = append(p.layers, l)
	return len(p.layers) - 1
}

// describe words all that the weights depend on, the architecture apart.
func (p *plan) describe() string {
	inputs := fmt.Sprintf("%d features, %d scalars", p.features(), p.layout.Scalars())
	switch p.layout.Form {
	case env.CellUnits:
		return fmt.Sprintf("%s and %d units a cell with %d actions", inputs, p.slots, p.layout.Actions)
	case env.CellActions:
		return fmt.Sprintf("%s and %d units with %d actions a cell", inputs, p.layout.Units, p.kinds)
	case env.Board:
		return fmt.Sprintf("a board of %d x %d with %s and %d actions", p.layout.Shape[0], p.layout.Shape[1], inputs, p.layout.Actions)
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
		if i == p.headLayer || i == len(p.layers)-1 {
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
		for gate := range l.gates { // so that a memory starts with spans from 2 turns to 100
			l.row(weights, l.In)[gate] = 1 - float32(5*gate)/float32(l.gates)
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
	weights, head := slices.Clone(weights), p.output()
	for in := range head.In + 1 {
		for logit := range head.Out - 1 {
			head.row(weights, in)[logit] *= sharpness
		}
	}
	return weights
}

// chunk is the most seats whose activations stay in a core's own cache.
func (p *plan) chunk() int {
	const units, cells = 192, 1024
	if p.layout.Form == env.Rows {
		return max(1, units/p.layout.Units)
	}
	return max(1, cells/p.cells())
}

// Block is a matrix among [Policy.Weights].
type Block struct{ Offset, Rows, Cols, Stride int }

// Blocks tells an optimiser where the hidden layers' matrices are, without their biases, and
// the columns that give a value.
func (p *Policy) Blocks() (hidden, values []Block, err error) {
	plan, err := p.plan()
	if err != nil {
		return nil, nil, err
	}
	for i, l := range plan.layers {
		switch {
		case i == plan.headLayer || i == len(plan.layers)-1:
			values = append(values, Block{l.Offset + l.Out - 1, l.In + 1, 1, l.Stride()})
		case l.own == nil:
			hidden = append(hidden, Block{l.Offset, l.In, l.Out, l.Stride()})
		}
	}
	return hidden, values, nil
}

// MemorySize is the number of floats that each seat keeps from turn to turn.
func (p *Policy) MemorySize() int {
	plan, err := p.plan()
	if err != nil {
		return 0 // no network can be made of it either
	}
	return plan.memory
}

// HasAttention reports whether what a unit does depends on which others of its seat have a choice.
func (p *Policy) HasAttention() bool {
	plan, err := p.plan()
	return err == nil && slices.ContainsFunc(plan.nodes, func(n node) bool { return n.op == attentionOp })
}
