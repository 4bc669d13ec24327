package policy

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/kernels"
	"github.com/salvo/salvo/internal/nn"
)

// Builder lays out the network of a [Design]. It keeps the first mistake made in
// using it, which is reported when Build returns.
type Builder struct {
	plan *plan
	arch Architecture
	read []bool // for each matrix
	err  error
}

// Matrix is the observation, or the output of a layer. Any number of layers may
// read it. It has a row for each unit that has a choice or, on a board, each cell.
//
// In the form [env.Rows] the observation has the unit's features and then the
// scalars. In the others it is a board of features, and every layer on a board but
// [Builder.Gorgonia] also reads the scalars and the mean of each channel.
type Matrix struct {
	index            int // of the step that makes it, or 0 for the observation
	width            int
	onBoard, learned bool
}

// Width is the number of columns, or of channels.
func (m Matrix) Width() int { return m.width }

// step adds one layer to a graph, given the matrices so far.
type step func(g *nn.Graph, made []nn.Matrix, scalars nn.Matrix) (nn.Matrix, error)

// Layout is that of the observations.
func (b *Builder) Layout() env.Layout { return b.plan.layout }

// Architecture holds the settings net.*, which a design may use as it likes.
func (b *Builder) Architecture() Architecture { return b.arch }

// Standard adds the hidden layers of the built-in network.
func (b *Builder) Standard(x Matrix) Matrix {
	switch b.plan.layout.Form {
	case env.Rows:
		for range b.arch.Depth {
			x = b.Dense(x, b.arch.Width)
		}
	case env.CellUnits:
		for range b.arch.Depth - 1 {
			x = b.Convolution(x, b.arch.Width)
		}
		unitWidth := kernels.Pad(cmp.Or(b.arch.UnitWidth, 2*kernels.Pad(b.arch.Width)))
		x = b.Dense(b.AtUnits(x, unitWidth), unitWidth)
	case env.CellActions:
		for range b.arch.Depth {
			x = b.Convolution(x, b.arch.Width)
		}
	}
	return x
}

// Dense adds a fully connected layer with a ReLU. On a board it is a 1 x 1
// convolution, and its width is rounded up to a multiple of 16.
func (b *Builder) Dense(x Matrix, width int) Matrix { return b.dense(x, x.fitted(width), true) }

// Linear is Dense without the ReLU.
func (b *Builder) Linear(x Matrix, width int) Matrix { return b.dense(x, x.fitted(width), false) }

func (m Matrix) fitted(width int) int {
	if m.onBoard {
		return kernels.Pad(width)
	}
	return width
}

func (b *Builder) dense(x Matrix, width int, rectify bool) Matrix {
	if x.onBoard {
		return b.convolution(x, 1, width, rectify)
	}
	l := b.addLayer(x, 0, width)
	return b.addStep(Matrix{width: width, learned: true}, func(g *nn.Graph, made []nn.Matrix, _ nn.Matrix) (nn.Matrix, error) {
		return g.Dense(made[x.index], l, rectify), nil
	}, x)
}

// Convolution adds a 3 x 3 convolution with a ReLU, from a board to a board. Its
// width is rounded up to a multiple of 16.
func (b *Builder) Convolution(x Matrix, width int) Matrix {
	b.require(x.onBoard, "Convolution needs a board, and was given units")
	return b.convolution(x, 3, kernels.Pad(width), true)
}

func (b *Builder) convolution(x Matrix, size, width int, rectify bool) Matrix {
	l := b.addLayer(x, size, width)
	return b.addStep(Matrix{width: width, onBoard: true, learned: true}, func(g *nn.Graph, made []nn.Matrix, scalars nn.Matrix) (nn.Matrix, error) {
		return g.Convolution(made[x.index], scalars, l, size, rectify), nil
	}, x)
}

// AtUnits leads from a board to its units, in the form [env.CellUnits], whose
// networks must end at units. It is a Convolution at only the cells that they are on.
func (b *Builder) AtUnits(x Matrix, width int) Matrix {
	b.require(x.onBoard && b.plan.layout.Form == env.CellUnits, "AtUnits needs a board whose cells are units")
	l := b.addLayer(x, 3, width)
	return b.addStep(Matrix{width: width, learned: true}, func(g *nn.Graph, made []nn.Matrix, scalars nn.Matrix) (nn.Matrix, error) {
		return g.Dense(g.Patches(made[x.index], scalars, b.plan.slots), l, true), nil
	}, x)
}

func (b *Builder) require(condition bool, format string, args ...any) {
	if !condition && b.err == nil {
		b.err = fmt.Errorf(format, args...)
	}
}

func (b *Builder) addLayer(x Matrix, size, width int) nn.Layer {
	b.require(width > 0, "a layer cannot have the width %d", width)
	l := layer{Layer: nn.Layer{In: x.width, Out: width}, size: size, channels: x.width}
	if size > 0 {
		l.In = (size*size+1)*x.width + b.plan.layout.Scalars()
	}
	return b.plan.add(l)
}

func (b *Builder) addStep(y Matrix, add step, inputs ...Matrix) Matrix {
	for _, x := range inputs {
		known := x.width > 0 && x.index < len(b.read)
		if b.require(known, "a layer was given a Matrix that this Builder did not make"); known {
			b.read[x.index] = true
		}
	}
	y.index = len(b.read)
	b.read, b.plan.steps = append(b.read, false), append(b.plan.steps, add)
	return y
}

// lay fills in the plan's layers and steps, the head included.
func (p *plan) lay(design Design, arch Architecture) error {
	l, b := p.layout, &Builder{plan: p, arch: arch, read: []bool{false}}
	x := Matrix{width: p.features(), onBoard: true}
	if l.Form == env.Rows {
		x = Matrix{width: p.features() + l.Scalars()}
	}
	x, err := design.Build(b, x)
	if err != nil {
		return err
	}
	if l.Form == env.CellActions {
		b.dense(x, l.Units*p.kinds+1, false)
	} else {
		b.require(!x.onBoard, "it ends on the board: lead to the units with AtUnits")
		b.dense(x, p.slots*l.Actions+1, false)
	}
	unread := slices.Index(b.read, false)
	b.require(unread == len(p.steps), "nothing reads the output of its layer number %d", unread)
	return b.err
}
