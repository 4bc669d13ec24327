package policy

import (
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/nn"
)

// node is one step of a network, as data. Acting, gradients and exports all follow the same list.
type node struct {
	op     op
	inputs []int // earlier nodes
	rows   rowKind
	width  int
	layers []int // its weights, as places in plan.layers

	rectify    bool     // a ReLU follows
	detach     bool     // a mean lets no gradient through
	firstState int      // a memory's place in the seat's whole state
	function   Function // of a gorgonia layer
}

// A new op needs a method of [Builder], and a case here, in onnx.go and in the templates of source/.
type op uint8

const (
	inputOp       op = iota
	denseOp          // on its inputs side by side
	convolutionOp    // to cells, or only at the cells of units
	flattenOp        // a whole board, to its one unit
	meanOp           // over a seat's units
	attentionOp      // see [nn.Graph.Attention]
	memoryOp         // see [nn.Graph.Memory]
	gorgoniaOp
)

// rowKind says what a node has a row for.
type rowKind uint8

const (
	unitRows rowKind = iota
	seatRows
	cellRows
)

// Every list of nodes begins with the inputs.
const (
	featuresNode = iota
	scalarsNode
	secretsNode
)

// ports are the matrices of a graph that a [Network] fills or reads.
type ports struct {
	observed, scalars, secrets nn.Input
	memories                   []memoryPort
	head                       *nn.Head
}

type memoryPort struct {
	before nn.Input
	after  nn.Matrix
	first  int
}

// repeatsScalars says that each unit's row gets a copy of the scalars. Where they are many, the
// standard network multiplies them once for the seat instead.
func (p *plan) repeatsScalars() bool {
	const many = 32
	return p.layout.Form == env.Rows && (p.named || p.layout.Scalars() < many)
}

// build adds the nodes to a graph: up to the head, or all.
func (p *plan) build(g *nn.Graph, withCritic bool) (in ports, err error) {
	switch {
	case p.repeatsScalars():
		in.observed = g.UnitInput(p.features() + p.layout.Scalars())
	case p.layout.Form == env.Rows:
		in.observed = g.UnitInput(p.features())
	default:
		in.observed = g.BoardInput(p.board(), p.features())
	}
	in.scalars, in.secrets = g.SeatInput(p.layout.Scalars()), g.SeatInput(p.layout.Secrets)
	nodes, made := p.nodes[:p.headNode+1], []nn.Matrix{in.observed.Matrix, in.scalars.Matrix, in.secrets.Matrix}
	if withCritic {
		nodes = p.nodes
	}
	for _, n := range nodes[len(made):] {
		y, err := p.buildNode(g, n, made, &in)
		if err != nil {
			return in, err
		}
		made = append(made, y)
	}
	outputs := made[p.headNode]
	if p.layout.Form == env.CellActions {
		outputs = g.Planes(outputs, p.kinds)
	}
	if in.head = g.Head(outputs); len(made) > p.headNode+1 {
		in.head.Critic = &made[len(made)-1]
	}
	return in, nil
}

func (p *plan) buildNode(g *nn.Graph, n node, made []nn.Matrix, in *ports) (nn.Matrix, error) {
	var x []nn.Matrix
	for i, input := range n.inputs {
		if isRepeated := input == scalarsNode && p.repeatsScalars() && slices.Contains(n.inputs[:i], featuresNode); !isRepeated {
			x = append(x, made[input])
		}
	}
	var layers []nn.Layer
	for _, i := range n.layers {
		layers = append(layers, p.layers[i].Layer)
	}
	switch {
	case n.op == denseOp:
		return g.Dense(layers[0], n.rectify, x...), nil
	case n.op == convolutionOp && n.rows == cellRows:
		return g.Convolution(x[0], made[scalarsNode], layers[0], p.layers[n.layers[0]].size, n.rectify), nil
	case n.op == convolutionOp:
		return g.Dense(layers[0], n.rectify, g.Patches(x[0], made[scalarsNode], p.slots)), nil
	case n.op == flattenOp:
		return g.Flatten(x[0]), nil
	case n.op == meanOp:
		return g.Mean(x[0], n.width, n.detach), nil
	case n.op == attentionOp:
		return g.Attention(x[0]), nil
	case n.op == memoryOp:
		before := g.SeatInput(n.width)
		after := g.Memory(x[0], before.Matrix)
		in.memories = append(in.memories, memoryPort{before, after, n.firstState})
		return after, nil
	}
	return g.Stock(n.function.with(&Weights{}), layers, x...)
}
