package nn

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/salvo/salvo/internal/kernels"
	"github.com/salvo/salvo/internal/rng"
)

// tileRows is the number of units that a [Function] sees at once.
const tileRows = 32

// Function is a layer written in gorgonia's stock ops. It maps matrices to a
// matrix with as many rows, and gets each tensor of weights by calling weights.
type Function func(x []*gorgonia.Node, weights func(shape ...int) *gorgonia.Node) (*gorgonia.Node, error)

// Operand describes an input of a [Function].
type Operand struct {
	Cols    int
	Learned bool // it depends on weights, and so needs a gradient
}

// Program is a [Function] in a graph of its own, with copies of all that it reads.
// Stock ops need fixed shapes with no padding, which a [Batch] does not have.
type Program struct {
	Cols int // of the result

	f          Function
	operands   []Operand
	graph      *Graph
	rows       int
	board      Board
	x, weights []*port
	y          port
	forward    func() error
	backward   func() error // made by differentiate
}

// port is a node with the memory of its value and of its gradient, which is nil if
// it needs none.
type port struct {
	node            *gorgonia.Node
	value, gradient []float32
}

// NewProgram builds a function for the cells of one board or, if that is zero,
// for a tile of units.
func NewProgram(f Function, board Board, operands []Operand) (_ *Program, err error) {
	defer catch(&err)
	p := (&Program{f: f, operands: operands, board: board}).blank()
	y, err := p.build()
	if err != nil {
		return nil, err
	}
	if err := p.checkResult(y); err != nil {
		return nil, err
	}
	p.Cols = y.Shape()[1]
	p.y = port{node: y, value: make([]float32, p.rows*p.Cols)}
	p.forward = p.compile(gorgonia.Nodes{y}, [][]float32{p.y.value})
	return p, nil
}

// blank is a program for the same function, with an empty graph.
func (p *Program) blank() *Program {
	rows := tileRows
	if p.board != (Board{}) {
		rows = p.board.cells()
	}
	return &Program{f: p.f, operands: p.operands, graph: NewGraph(0, 0), rows: rows, board: p.board}
}

func (p *Program) build() (*gorgonia.Node, error) {
	var x []*gorgonia.Node
	for _, operand := range p.operands {
		p.x = append(p.x, p.newPort(operand.Learned, p.rows, operand.Cols))
		x = append(x, p.x[len(x)].node)
	}
	return p.f(x, func(shape ...int) *gorgonia.Node {
		p.weights = append(p.weights, p.newPort(true, shape...))
		return p.weights[len(p.weights)-1].node
	})
}

// catch turns a panic into an error, since gorgonia and gorgonia.Must report many
// mistakes that way.
func catch(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}

func (p *Program) newPort(learned bool, shape ...int) *port {
	if len(shape) == 0 || slices.Min(shape) < 1 {
		panic(fmt.Sprintf("weights cannot have the shape %v", shape))
	}
	// Whole groups are aligned in memory, and gonum's order of summing depends on that.
	size := tensor.Shape(shape).TotalSize()
	made := &port{value: make([]float32, size, kernels.Pad(size))}
	made.node = p.graph.leaf("operand", tensor.New(tensor.WithShape(shape...), tensor.WithBacking(made.value)))
	if learned {
		made.gradient = make([]float32, size)
	}
	return made
}

func (p *Program) ports() []*port { return slices.Concat(p.weights, p.x) }

func (p *Program) checkResult(y *gorgonia.Node) error {
	switch {
	case y == nil || y.Graph() != p.graph.expr:
		return errors.New("the result must be a node of its inputs' graph")
	case y.Dims() != 2 || y.Shape()[0] != p.rows || y.Dtype() != tensor.Float32:
		return fmt.Errorf("the result is a %v of shape %v, and must be a matrix of float32 with the %d rows of the inputs", y.Type(), y.Shape(), p.rows)
	}
	ports := p.ports()
	for _, node := range p.graph.expr.AllNodes() {
		if node.Op() == nil && !slices.ContainsFunc(ports, func(own *port) bool { return own.node == node }) {
			return fmt.Errorf("the input node %q would be neither trained nor saved: ask for weights, or use gorgonia.NewConstant", node.Name())
		}
	}
	return nil
}

// compile returns a function that runs the graph, and copies out the values of
// some nodes. It resets the machine, since not every stock op clears a used buffer.
func (p *Program) compile(nodes gorgonia.Nodes, into [][]float32) func() error {
	p.graph.addSink(nodes, into)
	run, reset := compile(p.graph.expr)
	return func() (err error) {
		defer catch(&err)
		reset()
		return run()
	}
}

// differentiate adds the backward pass, from y's gradient to all the others.
func (p *Program) differentiate() (err error) {
	defer catch(&err)
	learned := slices.DeleteFunc(p.ports(), func(own *port) bool { return own.gradient == nil })
	var nodes gorgonia.Nodes
	var into [][]float32
	for _, own := range learned {
		nodes, into = append(nodes, own.node), append(into, own.gradient)
	}
	dy := p.newPort(false, p.rows, p.Cols)
	p.y.gradient, p.backward = dy.value, p.forward
	if len(learned) == 0 {
		return nil
	}
	gradients, err := gorgonia.Backpropagate(gorgonia.Nodes{p.y.node}, gorgonia.Nodes{dy.node}, nodes)
	if err != nil {
		return fmt.Errorf("gorgonia cannot differentiate the result by all inputs and weights: %w", err)
	}
	p.backward = p.compile(gradients, into)
	return nil
}

// Check runs the program on random numbers, to find what would spoil a run.
func (p *Program) Check() error {
	if err := p.checkSoftmaxes(); err != nil {
		return err
	}
	random := rng.New(1)
	fill := func(values []float32) {
		for i := range values {
			values[i] = (0.5 + random.Float32()) / 4
		}
	}
	for _, own := range p.ports() {
		fill(own.value)
	}
	if err := p.forward(); err != nil {
		return err
	}
	first := slices.Clone(p.y.value)
	if err := p.forward(); err != nil {
		return err
	}
	if !sameBits(first, p.y.value) {
		return errors.New("it gives other results each time, as Dropout does, so a run could not be repeated")
	}
	const kept = tileRows / 2
	if p.board == (Board{}) {
		for _, x := range p.x {
			cols := len(x.value) / p.rows
			fill(x.value[:kept*cols])
			fill(x.value[(kept+1)*cols:])
		}
		if err := p.forward(); err != nil {
			return err
		}
		if !sameBits(first[kept*p.Cols:][:p.Cols], p.y.value[kept*p.Cols:][:p.Cols]) {
			return errors.New("it mixes rows, as BatchNorm does, but those are units of different games: work along axis 1")
		}
	}
	if err := p.differentiate(); err != nil {
		return err
	}
	return p.backward()
}

func sameBits(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) })
}
