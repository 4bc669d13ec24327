package policy

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"sync"
	"testing"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

type expr = *gorgonia.Node

var do = gorgonia.Must

// stockDense is Builder.Dense in stock ops, with its weights laid out alike.
func stockDense(width int) Function {
	return func(w *Weights, x ...expr) (expr, error) {
		product := do(gorgonia.Mul(x[0], w.Random("weight", x[0].Shape()[1], width)))
		return gorgonia.Rectify(do(gorgonia.BroadcastAdd(product, w.Filled("bias", 0, 1, width), nil, []byte{0})))
	}
}

func add(_ *Weights, x ...expr) (expr, error) { return gorgonia.Add(x[0], x[1]) }

// mixture is smooth, and has weights that are a vector, that have three axes, and
// that share a gradient.
func mixture(w *Weights, x ...expr) (expr, error) {
	rows, width := x[1].Shape()[0], x[1].Shape()[1]
	first := do(gorgonia.Reshape(w.Random("first", 1, x[0].Shape()[1], width), tensor.Shape{x[0].Shape()[1], width}))
	both := do(gorgonia.Add(first, w.Random("second", x[0].Shape()[1], width)))
	gated := do(gorgonia.HadamardProd(do(gorgonia.Tanh(do(gorgonia.Mul(x[0], both)))), x[1]))
	mean := do(gorgonia.Reshape(do(gorgonia.Mean(gated, 1)), tensor.Shape{rows, 1}))
	centred := do(gorgonia.BroadcastSub(gated, mean, nil, []byte{1}))
	return gorgonia.BroadcastHadamardProd(centred, w.Filled("gain", 2, width), nil, []byte{0})
}

// acrossRows adds the mean row to every row.
func acrossRows(_ *Weights, x ...expr) (expr, error) {
	return gorgonia.BroadcastAdd(x[0], do(gorgonia.Mean(x[0], 0)), nil, []byte{0})
}

func register(name string, build func(b *Builder, x Matrix) Matrix) {
	Register(Design{Name: name, Version: 7, Build: func(b *Builder, x Matrix) (Matrix, error) { return build(b, x), nil }})
}

// build is the Build of the design "varying".
var build func(b *Builder, x Matrix) (Matrix, error)

func init() {
	Register(Design{Name: "varying", Build: func(b *Builder, x Matrix) (Matrix, error) { return build(b, x) }})
	register("stock", func(b *Builder, x Matrix) Matrix {
		for range b.Architecture().Depth {
			x = b.Gorgonia(stockDense(b.Architecture().Width), x)
		}
		return x
	})
	register("mixed", func(b *Builder, observation Matrix) Matrix {
		x := b.Dense(observation, 9)
		x = b.Gorgonia(add, x, b.Gorgonia(mixture, observation, b.Linear(x, 9)))
		if b.Layout().Form != env.Rows {
			x = b.Gorgonia(acrossRows, b.Convolution(x, 16))
		}
		x = b.Standard(x)
		return b.Gorgonia(add, x, x)
	})
}

func eachMixed(t *testing.T, seats int, test func(t *testing.T, tr *trial)) {
	for name, rules := range map[string]*shapes{
		"rows":                      rowsOf(8, 7, 2, 5),
		"cell units on a torus":     boardOf(env.CellUnits, 3, 4, 3, 2, 2, 6, true),
		"cell actions within walls": boardOf(env.CellActions, 3, 4, 3, 2, 3, 3, false),
	} {
		t.Run(name, func(t *testing.T) {
			test(t, newTrial(t, rules, Architecture{Name: "mixed", Width: 16, Depth: 2}, seats, 0.8))
		})
	}
}

func TestStockOpsAgreeWithTheFusedLayers(t *testing.T) {
	fused := newTrial(t, rowsOf(3, 7, 2, 5), Architecture{Width: 20, Depth: 2}, 100, 0.8)
	stock := *fused.Policy
	stock.Architecture.Name = "stock"
	want, wantStats := fused.gradient(fused.network)
	got, stats := fused.gradient(must(stock.NewNetwork(fused.layout, 100)))
	if !near(stats.PolicyLoss, wantStats.PolicyLoss, 1e-5) || !near(stats.ValueLoss, wantStats.ValueLoss, 1e-5) {
		t.Errorf("got %+v, want %+v", stats, wantStats)
	}
	for i := range want {
		if !near(float64(got[i]), float64(want[i]), 1e-4) {
			t.Fatalf("weight %d has the gradient %g, want %g", i, got[i], want[i])
		}
	}
}

func TestMixedGradientAgreesWithFiniteDifferences(t *testing.T) {
	eachMixed(t, 4, func(t *testing.T, tr *trial) {
		const step = 3e-4
		grad, _ := tr.gradient(tr.network)
		lossAt := func(i int, change float32) float64 {
			defer func(weight float32) { tr.Weights[i] = weight }(tr.Weights[i])
			tr.Weights[i] += change
			_, s := tr.gradient(tr.network)
			return float64(testLoss.Scale) * (s.PolicyLoss - float64(testLoss.Entropy)*s.Entropy + float64(testLoss.Value)*s.ValueLoss)
		}
		random := rng.New(2)
		for _, part := range tr.network.parts() {
			// A step may cross the kink of a ReLU, so the tensor is judged as a whole.
			var miss, size float64
			for range 4 {
				i := part.Offset + (part.from+random.IntN(part.to-part.from))*part.Stride() + random.IntN(part.Out)
				want := (lossAt(i, step) - lossAt(i, -step)) / (2 * step)
				miss, size = miss+math.Abs(float64(grad[i])-want), size+math.Abs(want)
			}
			if miss >= 0.05*size {
				t.Errorf("%s: the gradient misses by %g in %g", part.name, miss, size)
			}
		}
	})
}

func TestMixedBitsIgnoreCapacityEarlierCallsAndOtherGoroutines(t *testing.T) {
	eachMixed(t, 30, func(t *testing.T, tr *trial) {
		weights := slices.Clone(tr.Weights)
		want, wantStats := tr.gradient(tr.network)
		var group sync.WaitGroup
		for _, capacity := range []int{1, 3, 500} {
			group.Go(func() {
				network := must(tr.NewNetwork(tr.layout, capacity))
				must(network.Gradient(tr.samples, tr.rows[capacity%7:], testLoss, make([]float32, len(want))))
				if got, stats := tr.gradient(network); !slices.Equal(got, want) || stats != wantStats {
					t.Errorf("capacity %d gives other bits", capacity)
				}
			})
		}
		group.Wait()
		for _, row := range tr.rows[:20] {
			if value, err := tr.network.Probabilities(tr.samples.Obs, int(row), make([]float32, tr.layout.Units*tr.layout.Actions)); err != nil || value != tr.choices.Values[row] {
				t.Errorf("row %d has the value %v alone and %v in a batch, and the error %v", row, value, tr.choices.Values[row], err)
			}
		}
		if !slices.Equal(weights, tr.Weights) {
			t.Error("the weights changed")
		}
	})
}

func TestAFileNamesItsNetwork(t *testing.T) {
	p := must(New(env.Config{Rules: rowsOf(3, 7, 2, 5)}, Architecture{Name: "mixed", Width: 4, Depth: 1}, 1))
	file := must(p.Encode())
	if loaded := must(Decode(file)); loaded.Architecture != p.Architecture || !slices.Equal(loaded.Weights, p.Weights) {
		t.Error("the policy changed")
	}
	if !bytes.Equal(must(must(New(p.config(p.Rules), p.Architecture, 1)).Encode()), file) {
		t.Error("one seed gives two policies")
	}
	a := must(decodeArchive(file))
	if shape := a.tensors["layers.2.first"].Shape; !slices.Equal(shape, []int{1, 9, 9}) {
		t.Errorf("the tensor has the shape %v", shape)
	}
	if gain := must(p.plan()).layers[4].row(p.Weights, 0); !slices.Equal(gain, slices.Repeat([]float32{2}, 9)) {
		t.Errorf("the gain starts at %v", gain)
	}
	a.metadata["network_version"] = "6"
	_, err := Decode(must(a.encode()))
	wantError(t, err, "version 6 of the network mixed")
	_, err = Decode(bytes.Replace(file, []byte("mixed"), []byte("fancy"), 1))
	wantError(t, err, `needs the network "fancy", which this program lacks`)
	_, err = p.ONNX(p.Rules)
	wantError(t, err, "cannot be exported")
}

func TestABadDesignIsRefused(t *testing.T) {
	rows, board := rowsOf(3, 7, 2, 5), boardOf(env.CellUnits, 3, 4, 3, 2, 2, 6, true)
	refused := func(words string, rules *shapes, layers func(b *Builder, x Matrix) Matrix) {
		t.Helper()
		build = func(b *Builder, x Matrix) (Matrix, error) { return layers(b, x), nil }
		_, err := New(env.Config{Rules: rules}, Architecture{Name: "varying", Width: 4, Depth: 1}, 1)
		wantError(t, err, words)
	}
	refused("needs a board", rows, func(b *Builder, x Matrix) Matrix { return b.Convolution(x, 16) })
	refused("whose cells are units", rows, func(b *Builder, x Matrix) Matrix { return b.AtUnits(x, 16) })
	refused("the width 0", rows, func(b *Builder, x Matrix) Matrix { return b.Dense(x, 0) })
	refused("did not make", rows, func(*Builder, Matrix) Matrix { return Matrix{} })
	refused("layer number 1", rows, func(b *Builder, x Matrix) Matrix { b.Dense(x, 4); return x })
	refused("ends on the board", board, func(b *Builder, x Matrix) Matrix { return b.Dense(x, 4) })
	refused("multiple of 16", board, func(b *Builder, x Matrix) Matrix { return b.AtUnits(b.Gorgonia(stockDense(5), x), 4) })
	refused("both units and a board", board, func(b *Builder, x Matrix) Matrix { return b.Gorgonia(add, b.AtUnits(x, 3), x) })
	for words, f := range map[string]Function{
		"mixes rows":           acrossRows,
		"other results each":   func(_ *Weights, x ...expr) (expr, error) { return gorgonia.Dropout(x[0], 0.5) },
		"must be a matrix":     func(_ *Weights, x ...expr) (expr, error) { return gorgonia.Sum(x[0], 1) },
		"must be a node":       func(*Weights, ...expr) (expr, error) { return nil, nil },
		"no such luck":         func(*Weights, ...expr) (expr, error) { return nil, errors.New("no such luck") },
		"do not match":         func(w *Weights, x ...expr) (expr, error) { return do(gorgonia.Mul(x[0], w.Random("w", 3, 3))), nil },
		"the shape [4 0]":      func(w *Weights, _ ...expr) (expr, error) { return w.Random("w", 4, 0), nil },
		"cannot differentiate": func(w *Weights, x ...expr) (expr, error) { w.Random("idle", 2, 2); return gorgonia.Tanh(x[0]) },
		"neither trained nor saved": func(_ *Weights, x ...expr) (expr, error) {
			return gorgonia.Mul(x[0], gorgonia.NewMatrix(x[0].Graph(), tensor.Float32, gorgonia.WithShape(4, 4), gorgonia.WithInit(gorgonia.GlorotN(1))))
		},
	} {
		refused(words, rows, func(b *Builder, x Matrix) Matrix { return b.Gorgonia(f, b.Dense(x, 4)) })
	}
	_, err := New(env.Config{Rules: rows}, Architecture{Name: "mixd", Width: 4, Depth: 1}, 1)
	wantError(t, err, `did you mean "mixed"`)
}

func TestWeightsThatDependOnTheBoardRefuseAnother(t *testing.T) {
	build = func(b *Builder, x Matrix) (Matrix, error) { return b.AtUnits(x, b.Layout().Units), nil }
	p := must(New(env.Config{Rules: boardOf(env.CellUnits, 3, 4, 3, 2, 1, 6, true)}, Architecture{Name: "varying", Width: 4, Depth: 1}, 1))
	_, err := p.Check(boardOf(env.CellUnits, 3, 5, 3, 2, 1, 6, true))
	wantError(t, err, "weights of other shapes")
}
