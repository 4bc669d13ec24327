package nn

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/salvo/salvo/internal/rng"
)

type (
	node    = *gorgonia.Node
	weights = func(...int) node
)

var do = gorgonia.Must

// stockOps each read a board of 3 x 2 cells and 4 channels.
var stockOps = map[string]func(x node, w weights) node{
	"Sigmoid":    func(x node, _ weights) node { return do(gorgonia.Sigmoid(x)) },
	"Tanh":       func(x node, _ weights) node { return do(gorgonia.Tanh(x)) },
	"LeakyRelu":  func(x node, _ weights) node { return do(gorgonia.LeakyRelu(x, 0.1)) },
	"Mish":       func(x node, _ weights) node { return do(gorgonia.Mish(x)) },
	"Softplus":   func(x node, _ weights) node { return do(gorgonia.Softplus(x)) },
	"SoftMax":    func(x node, _ weights) node { return do(gorgonia.SoftMax(x, 1)) },
	"LogSoftMax": func(x node, _ weights) node { return do(gorgonia.LogSoftMax(x, 1)) },
	"Exp, Log, Sqrt and Div": func(x node, _ weights) node {
		positive := do(gorgonia.Add(do(gorgonia.Exp(x)), gorgonia.NewConstant(float32(1))))
		return do(gorgonia.HadamardDiv(do(gorgonia.Log(positive)), do(gorgonia.Sqrt(positive))))
	},
	"Slice and Concat": func(x node, _ weights) node {
		return do(gorgonia.Concat(1, do(gorgonia.Slice(x, nil, gorgonia.S(1, 3))), do(gorgonia.Square(x))))
	},
	"attention": func(x node, w weights) node {
		keys := do(gorgonia.Transpose(do(gorgonia.Mul(x, w(4, 4)))))
		return do(gorgonia.Mul(do(gorgonia.SoftMax(do(gorgonia.Mul(x, keys)), 1)), x))
	},
	"an op on a reshaped value that is needed again": func(x node, w weights) node {
		y := do(gorgonia.Add(do(gorgonia.Reshape(do(gorgonia.Tanh(x)), tensor.Shape{12, 2})), w(12, 2)))
		return do(gorgonia.Reshape(y, tensor.Shape{6, 4}))
	},
	"Conv2d": func(x node, w weights) node {
		image := do(gorgonia.Reshape(do(gorgonia.Transpose(x)), tensor.Shape{1, 4, 3, 2}))
		y := do(gorgonia.Conv2d(image, w(5, 4, 3, 3), tensor.Shape{3, 3}, []int{1, 1}, []int{1, 1}, []int{1, 1}))
		return do(gorgonia.Transpose(do(gorgonia.Reshape(y, tensor.Shape{5, 6}))))
	},
}

func TestStockGradientsAgreeWithFiniteDifferences(t *testing.T) {
	for name, layer := range stockOps {
		t.Run(name, func(t *testing.T) {
			f := func(x []node, w weights) (node, error) { return layer(x[0], w), nil }
			p, err := NewProgram(f, Board{Height: 3, Width: 2}, []Operand{{Cols: 4, Learned: true}})
			if err == nil {
				err = p.Check()
			}
			if err != nil {
				t.Fatal(err)
			}
			checkGradient(t, p)
		})
	}
}

func TestTwoSoftmaxesOfOneNodeAreRefused(t *testing.T) {
	for _, ofOneNode := range []bool{true, false} {
		p, err := NewProgram(func(x []node, _ weights) (node, error) {
			other := x[0]
			if !ofOneNode {
				other = do(gorgonia.Tanh(x[0]))
			}
			return gorgonia.HadamardProd(do(gorgonia.SoftMax(x[0], 1)), do(gorgonia.LogSoftMax(other, 1)))
		}, Board{}, []Operand{{Cols: 4, Learned: true}})
		if err == nil {
			err = p.Check()
		}
		if (err != nil) != ofOneNode || ofOneNode && !strings.Contains(err.Error(), "LogSoftMax") {
			t.Errorf("of one node %v: got %v", ofOneNode, err)
		}
	}
}

func checkGradient(t *testing.T, p *Program) {
	const step = 2e-3
	random := rng.New(3)
	for _, own := range append(p.ports(), &port{value: p.y.gradient}) {
		for i := range own.value {
			own.value[i] = 2*random.Float32() - 1
		}
	}
	loss := func() (sum float64) {
		if err := p.backward(); err != nil {
			t.Fatal(err)
		}
		if err := p.forward(); err != nil {
			t.Fatal(err)
		}
		for i, y := range p.y.value {
			sum += float64(y) * float64(p.y.gradient[i])
		}
		return sum
	}
	for n, own := range p.ports() {
		loss()
		for i, got := range slices.Clone(own.gradient) {
			value := own.value[i]
			own.value[i] = value + step
			above := loss()
			own.value[i] = value - step
			want := (above - loss()) / (2 * step)
			if own.value[i] = value; !(math.Abs(float64(got)-want) < 0.01) {
				t.Fatalf("tensor %d, element %d: gradient %g, finite difference %g", n, i, got, want)
			}
		}
	}
}
