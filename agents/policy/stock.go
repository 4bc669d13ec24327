package policy

import (
	"cmp"
	"fmt"
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/salvo/salvo/internal/kernels"
	"github.com/salvo/salvo/internal/nn"
)

// Function is a layer written in gorgonia's stock ops, which gorgonia
// differentiates. Its inputs and result are matrices of float32 with the same
// number of rows.
//
// Rows that are units come from different games, so it must treat each alone. Rows
// that are cells are those of one board, line after line, and it may mix them.
type Function func(w *Weights, x ...*gorgonia.Node) (*gorgonia.Node, error)

// Weights gives a [Function] its parameters, which salvo seeds, trains and saves.
// In a policy file their tensors are called layers.N.NAME.
type Weights struct {
	newNode func(shape ...int) *gorgonia.Node
	asked   []*ownTensor
}

// ownTensor is a tensor of weights that a Function asked for.
type ownTensor struct {
	name   string
	shape  []int
	random bool
	value  float32
}

// Random returns weights that start uniform, with the variance of He et al. for a
// layer whose outputs lie along the last axis.
func (w *Weights) Random(name string, shape ...int) *gorgonia.Node {
	return w.add(&ownTensor{name: name, shape: slices.Clone(shape), random: true})
}

// Filled returns weights that all start at one value.
func (w *Weights) Filled(name string, value float32, shape ...int) *gorgonia.Node {
	return w.add(&ownTensor{name: name, shape: slices.Clone(shape), value: value})
}

func (w *Weights) add(t *ownTensor) *gorgonia.Node {
	w.asked = append(w.asked, t)
	return w.newNode(t.shape...)
}

func (f Function) with(w *Weights) nn.Function {
	return func(x []*gorgonia.Node, newNode func(...int) *gorgonia.Node) (*gorgonia.Node, error) {
		w.newNode = newNode
		return f(w, x...)
	}
}

// Gorgonia adds a layer of stock ops, whose inputs are all units or all boards. On
// a board, its result needs a multiple of 16 columns.
func (b *Builder) Gorgonia(f Function, x Matrix, more ...Matrix) Matrix {
	inputs, y, board := append([]Matrix{x}, more...), Matrix{onBoard: x.onBoard}, nn.Board{}
	if x.onBoard {
		board = b.plan.board()
	}
	var operands []nn.Operand
	for _, m := range inputs {
		b.require(m.onBoard == x.onBoard, "a gorgonia layer cannot read both units and a board")
		b.require(len(m.nodes) == 1 || !m.learned, "a gorgonia layer cannot read attention or memory: put a Dense between them")
		operands, y.learned = append(operands, nn.Operand{Cols: m.width, Learned: m.learned}), y.learned || m.learned
	}
	w := &Weights{}
	program, err := nn.NewProgram(f.with(w), board, operands)
	if err != nil {
		b.err = cmp.Or(b.err, inProgram(len(b.plan.programs), err))
		return x
	}
	b.plan.programs = append(b.plan.programs, program)
	y.width, y.learned = program.Cols, y.learned || len(w.asked) > 0
	b.require(!y.onBoard || y.width%kernels.Group == 0, "a gorgonia layer on a board gives %d columns, and must give a multiple of %d", y.width, kernels.Group)

	n := node{op: gorgoniaOp, width: y.width, function: f}
	if y.onBoard {
		n.rows = cellRows
	}
	for _, t := range w.asked {
		n.layers = append(n.layers, b.plan.add(t.layer()))
	}
	y.nodes = b.add(n, inputs...).nodes
	return y
}

// layer holds the tensor as rows along its last axis, the row of biases included.
func (t *ownTensor) layer() layer {
	rows, last := 1, len(t.shape)-1
	for _, length := range t.shape[:last] {
		rows *= length
	}
	return layer{Layer: nn.Layer{In: rows - 1, Out: t.shape[last]}, own: t}
}

// checkPrograms is too slow for every use of a plan, so only a new policy gets it.
func (p *plan) checkPrograms() error {
	for i, program := range p.programs {
		if err := program.Check(); err != nil {
			return inProgram(i, err)
		}
	}
	return nil
}

func inProgram(index int, err error) error {
	return fmt.Errorf("its gorgonia layer number %d: %w", index+1, err)
}
