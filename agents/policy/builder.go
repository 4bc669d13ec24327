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
	read []bool // for each node
	err  error
}

// Matrix is the observation, or the output of a layer. Any number of layers may
// read it. It has a row for each unit that has a choice or, on a board, each cell.
//
// In the form [env.Rows] the observation has the unit's features and then the
// scalars. In the others it is a board of features, and every layer on a board but
// [Builder.Gorgonia] also reads the scalars and the mean of each channel.
type Matrix struct {
	nodes            []int // side by side; a unit's row repeats its seat's
	width            int
	onBoard, learned bool
}

// Width is the number of columns, or of channels.
func (m Matrix) Width() int { return m.width }

func (m Matrix) beside(other Matrix) Matrix {
	if other.width > 0 {
		m.nodes, m.width, m.learned = slices.Concat(m.nodes, other.nodes), m.width+other.width, m.learned || other.learned
	}
	return m
}

// Layout is that of the observations.
func (b *Builder) Layout() env.Layout { return b.plan.layout }

// Architecture holds the settings net.*, which a design may use as it likes.
func (b *Builder) Architecture() Architecture { return b.arch }

// Standard adds the hidden layers of the built-in network.
func (b *Builder) Standard(x Matrix) Matrix {
	switch b.plan.layout.Form {
	case env.Rows:
		x = b.withContext(b.Dense(x, b.arch.Width))
		for range b.arch.Depth - 1 {
			x = b.Dense(x, b.arch.Width)
		}
	case env.CellUnits:
		for range b.arch.Depth - 1 {
			x = b.Convolution(x, b.arch.Width)
		}
		unitWidth := kernels.Pad(cmp.Or(b.arch.UnitWidth, 2*kernels.Pad(b.arch.Width)))
		x = b.Dense(b.withContext(b.AtUnits(x, unitWidth)), unitWidth)
	case env.CellActions:
		for range b.arch.Depth {
			x = b.Convolution(x, b.arch.Width)
		}
		x = b.withContext(x)
	case env.Board:
		const widest = 4096 // of the flattened board, if fewer channels can keep it so
		for range b.arch.Depth {
			x = b.Convolution(x, (b.arch.Width+3)/4)
		}
		if x.width > kernels.Group && x.width*b.plan.cells() > widest {
			x = b.Dense(x, kernels.Group)
		}
		x = b.withContext(b.Dense(b.Flatten(x), b.arch.Width))
	}
	return x
}

func (b *Builder) withContext(x Matrix) Matrix {
	if b.arch.Attention > 0 {
		x = b.Attention(x, b.arch.Attention)
	}
	if b.arch.Memory > 0 {
		x = b.Memory(x, b.arch.Memory)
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
	rows := seatRows
	if slices.ContainsFunc(x.nodes, func(i int) bool { return i < len(b.read) && b.plan.nodes[i].rows == unitRows }) {
		rows = unitRows
	}
	return b.add(node{op: denseOp, rows: rows, width: width, layers: b.addLayer(x, 0, width), rectify: rectify}, x)
}

// Convolution adds a 3 x 3 convolution with a ReLU, from a board to a board. Its
// width is rounded up to a multiple of 16.
func (b *Builder) Convolution(x Matrix, width int) Matrix {
	b.require(x.onBoard, "Convolution needs a board, and was given units")
	return b.convolution(x, 3, kernels.Pad(width), true)
}

func (b *Builder) convolution(x Matrix, size, width int, rectify bool) Matrix {
	return b.add(node{op: convolutionOp, rows: cellRows, width: width, layers: b.addLayer(x, size, width), rectify: rectify}, x)
}

// AtUnits leads from a board to its units, in the form [env.CellUnits], whose
// networks must end at units. It is a Convolution at only the cells that they are on.
func (b *Builder) AtUnits(x Matrix, width int) Matrix {
	b.require(x.onBoard && b.plan.layout.Form == env.CellUnits, "AtUnits needs a board whose cells are units")
	return b.add(node{op: convolutionOp, rows: unitRows, width: width, layers: b.addLayer(x, 3, width), rectify: true}, x)
}

// Flatten leads from a board to its one unit, in the form [env.Board], whose networks must end
// at that unit. Its row is every cell's channels.
func (b *Builder) Flatten(x Matrix) Matrix {
	b.require(x.onBoard && b.plan.layout.Form == env.Board, "Flatten needs a board in the form %q", env.Board)
	return b.add(node{op: flattenOp, rows: unitRows, width: x.width * b.plan.cells()}, x)
}

// Attention returns x with so many more columns, rounded up to a multiple of 16. In those each
// unit reads the units of its seat that have a choice, by one head of dot-product attention.
func (b *Builder) Attention(x Matrix, width int) Matrix {
	b.require(!x.onBoard, "attention needs units, and was given a board: set net.attention=0")
	width = kernels.Pad(width)
	return x.beside(b.add(node{op: attentionOp, rows: unitRows, width: width}, b.Linear(x, 3*width)))
}

// Memory returns x with so many more columns, which hold a state that each seat keeps from turn
// to turn. It is a minimal gated recurrent unit, on the mean of the seat's rows of x.
func (b *Builder) Memory(x Matrix, width int) Matrix {
	b.require(!x.onBoard, "memory needs units, and was given a board: set net.memory=0")
	gates := b.Linear(b.mean(x, false), 2*width)
	b.plan.layers[len(b.plan.layers)-1].gates = width
	state := b.add(node{op: memoryOp, rows: seatRows, width: width, firstState: b.plan.memory}, gates)
	b.plan.memory += width
	return x.beside(state)
}

// mean leads from units to their seats. To detach it leaves out the columns that are a seat's already.
func (b *Builder) mean(x Matrix, detach bool) (y Matrix) {
	for _, i := range x.nodes {
		if i >= len(b.read) {
			return x // the layer that reads it will refuse it
		}
		if part := b.input(i); b.plan.nodes[i].rows != seatRows {
			y = y.beside(b.add(node{op: meanOp, rows: seatRows, width: part.width, detach: detach}, part))
		} else if !detach {
			y = y.beside(part)
		}
	}
	return y
}

// critic adds layers that no action depends on, so that they may read the secrets. They take the
// actor's last hidden layer as given.
func (b *Builder) critic(hidden Matrix) Matrix {
	b.require(!hidden.onBoard, "a critic needs units, and this network ends on a board: set net.critic=0")
	x := b.mean(hidden, true).beside(b.input(scalarsNode)).beside(b.input(secretsNode))
	return b.Linear(b.Dense(b.Dense(x, b.arch.Critic), b.arch.Critic), 1)
}

func (b *Builder) require(condition bool, format string, args ...any) {
	if !condition && b.err == nil {
		b.err = fmt.Errorf(format, args...)
	}
}

func (b *Builder) addLayer(x Matrix, size, width int) []int {
	b.require(width > 0, "a layer cannot have the width %d", width)
	l := layer{Layer: nn.Layer{In: x.width, Out: width}, size: size, channels: x.width}
	if size > 0 {
		l.In = (size*size+1)*x.width + b.plan.layout.Scalars()
	}
	return []int{b.plan.add(l)}
}

func (b *Builder) add(n node, inputs ...Matrix) Matrix {
	for _, x := range inputs {
		known := x.width > 0 && slices.Max(x.nodes) < len(b.read)
		b.require(known, "a layer was given a Matrix that this Builder did not make")
		for i := 0; known && i < len(x.nodes); i++ {
			n.inputs, b.read[x.nodes[i]] = append(n.inputs, x.nodes[i]), true
		}
	}
	b.read, b.plan.nodes = append(b.read, false), append(b.plan.nodes, n)
	return Matrix{nodes: []int{len(b.read) - 1}, width: n.width, onBoard: n.rows == cellRows, learned: true}
}

func (b *Builder) input(index int) Matrix {
	n := b.plan.nodes[index]
	return Matrix{nodes: []int{index}, width: n.width, onBoard: n.rows == cellRows}
}

// lay fills in the plan's layers and nodes: the design's, the head, and any critic's.
func (p *plan) lay(design Design, arch Architecture) error {
	l, b := p.layout, &Builder{plan: p, arch: arch, read: []bool{true, true, true}}
	p.nodes = []node{featuresNode: {rows: cellRows, width: p.features()}, scalarsNode: {rows: seatRows, width: l.Scalars()}, secretsNode: {rows: seatRows, width: l.Secrets}}
	x := b.input(featuresNode)
	if l.Form == env.Rows {
		p.nodes[featuresNode].rows = unitRows
		x = b.input(featuresNode).beside(b.input(scalarsNode))
	}
	x, err := design.Build(b, x)
	if err != nil {
		return err
	}
	if l.Form == env.CellActions {
		b.dense(x, l.Units*p.kinds+1, false)
	} else {
		b.require(!x.onBoard, "it ends on the board: lead to the units with AtUnits or Flatten")
		b.dense(x, p.slots*l.Actions+1, false)
	}
	p.headNode, p.headLayer = len(p.nodes)-1, len(p.layers)-1
	unread := slices.Index(b.read, false)
	b.require(unread == p.headNode, "nothing reads the output of its layer number %d", unread-secretsNode)
	if arch.Critic > 0 {
		b.critic(x)
	}
	return b.err
}
