package nn

import (
	"cmp"
	"errors"
	"slices"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/salvo/salvo/internal/kernels"
)

// stock runs a [Program] over the batch, a tile of units or a board at a time.
type stock struct {
	*Graph
	program    *Program
	parameters []*parameter
	x          []operand // those that are learned first
	y          Matrix
}

type operand struct {
	Matrix
	port *port
	dx   *tensor.Dense
}

// Stock adds a layer made of gorgonia's own ops. Its inputs are all units or all
// boards. Each of its tensors of weights takes a layer, whose Out is the last axis.
// On a board, the result must be whole groups.
//
// The gradient of its weights is summed tile by tile, and so its last bits depend
// on where a batch is cut.
func (g *Graph) Stock(f Function, layers []Layer, x ...Matrix) (Matrix, error) {
	var operands []Operand
	for _, m := range x {
		operands = append(operands, Operand{m.cols, m.learned})
	}
	program, err := NewProgram(f, x[0].board, operands)
	if err != nil {
		return Matrix{}, err
	}
	if !slices.EqualFunc(layers, program.weights, func(l Layer, p *port) bool { return (l.In+1)*l.Out == len(p.value) }) {
		return Matrix{}, errors.New("the layer asks for other weights each time that it is built")
	}
	s := &stock{Graph: g, program: program}
	for _, layer := range layers {
		s.parameters = append(s.parameters, g.parameter(layer))
	}
	learned := len(layers)
	for i, m := range x {
		s.x, learned = append(s.x, operand{Matrix: m, port: program.x[i]}), learned+count(m.learned)
	}
	slices.SortStableFunc(s.x, func(a, b operand) int { return count(b.learned) - count(a.learned) })
	s.y = Matrix{cols: program.Cols, stride: kernels.Pad(program.Cols), board: x[0].board, learned: learned > 0}
	s.y.node = g.add("stock", &op{out: s.tensorFor(s.y), run: s.forward, derive: s.derive, learned: learned}, s.inputs()...)
	return s.y, nil
}

func (s *stock) onBoard() bool { return s.y.board != Board{} }

func (s *stock) inputs() (nodes gorgonia.Nodes) {
	for _, p := range s.parameters {
		nodes = append(nodes, p.node)
	}
	for _, x := range s.x {
		nodes = append(nodes, x.node)
	}
	return nodes
}

// tile is a part of the batch, with the number of the program's rows that it fills.
type tile struct{ number, rows int }

// row is the part of a matrix's data that belongs to one of a tile's rows.
func (s *stock) row(m Matrix, data []float32, t tile, row int) []float32 {
	if s.onBoard() {
		return data[m.at(t.number, row/m.board.Width, row%m.board.Width):][:m.cols]
	}
	return data[(t.number*tileRows+row)*m.stride:][:m.cols]
}

// eachTile loads the program with each tile in turn. Spare rows repeat the last,
// since zeros could give a NaN, which no gradient of zero would keep out.
func (s *stock) eachTile(in [][]float32, visit func(tile) error) {
	for i, p := range s.parameters {
		for row := range p.In + 1 {
			copy(s.program.weights[i].value[row*p.Out:][:p.Out], in[i][row*p.Stride():])
		}
	}
	rows, size := len(s.Units), s.program.rows
	if s.onBoard() {
		rows = s.Seats * size
	}
	for from := 0; from < rows && s.failure == nil; from += size {
		t := tile{from / size, min(size, rows-from)}
		for i, x := range s.x {
			for row := range size {
				copy(x.port.value[row*x.cols:], s.row(x.Matrix, in[len(s.parameters)+i], t, min(row, t.rows-1)))
			}
		}
		s.failure = visit(t)
	}
}

func (s *stock) store(m Matrix, data []float32, t tile, from []float32) {
	for row := range t.rows {
		copy(s.row(m, data, t, row), from[row*m.cols:])
	}
}

func (s *stock) forward(y []float32, in [][]float32) {
	s.eachTile(in, func(t tile) error {
		err := s.program.forward()
		s.store(s.y, y, t, s.program.y.value)
		s.y.fillFrame(y, t.number)
		return err
	})
}

// derive has one op compute all the gradients, and others that only stand for them.
func (s *stock) derive(dy *gorgonia.Node) (gradients gorgonia.Nodes) {
	s.failure = cmp.Or(s.failure, s.program.differentiate())
	all := s.apply("stock by inputs", newTensor(1, 2), s.byInputs, append(s.inputs(), dy)...)
	written := func([]float32, [][]float32) {}
	for _, p := range s.parameters {
		gradients = append(gradients, s.apply("stock by weights", p.gradient, written, all))
	}
	for i := range s.x {
		if x := &s.x[i]; x.learned {
			x.dx = s.tensorFor(x.Matrix)
			gradients = append(gradients, s.apply("stock by input", x.dx, written, all))
		}
	}
	return gradients
}

func (s *stock) byInputs(_ []float32, in [][]float32) {
	s.eachTile(in, func(t tile) error {
		dy := s.program.y.gradient
		clear(dy)
		for row := range t.rows {
			copy(dy[row*s.y.cols:], s.row(s.y, in[len(in)-1], t, row))
		}
		err := s.program.backward()
		for i, p := range s.parameters {
			for row := range p.In + 1 {
				kernels.Add(p.gradient.Float32s()[row*p.Stride():][:p.Out], s.program.weights[i].gradient[row*p.Out:][:p.Out])
			}
		}
		for _, x := range s.x {
			if x.learned {
				s.storeGradient(x, t)
			}
		}
		return err
	})
}

func (s *stock) storeGradient(x operand, t tile) {
	dx := x.dx.Float32s()
	s.store(x.Matrix, dx, t, x.port.gradient)
	for row := 0; x.rectified && row < t.rows; row++ {
		kernels.Gate(s.row(x.Matrix, dx, t, row), x.port.value[row*x.cols:][:x.cols])
	}
	x.fillFrame(dx, t.number)
}
