package policy

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

var testLoss = Loss{Clip: 0.2, Entropy: 0.3, Value: 0.7, Scale: 0.5}

var testNetworks = []struct {
	name  string
	rules *shapes
	arch  Architecture
}{
	{"rows", rowsOf(3, 7, 2, 5), Architecture{Width: 20, Depth: 2}},
	{"rows in whole groups", rowsOf(2, 16, 0, 32), Architecture{Width: 32, Depth: 3}},
	{"rows of one", rowsOf(1, 1, 0, 2), Architecture{Width: 1, Depth: 1}},
	{"cell units on a torus", boardOf(env.CellUnits, 3, 4, 3, 2, 2, 6, true), Architecture{Width: 16, Depth: 3}},
	{"cell units within walls", boardOf(env.CellUnits, 5, 3, 2, 0, 1, 5, false), Architecture{Width: 9, Depth: 3}},
	{"cell units on a thin torus", boardOf(env.CellUnits, 1, 2, 1, 1, 1, 9, true), Architecture{Width: 32, Depth: 3}},
	{"cell units with no trunk", boardOf(env.CellUnits, 2, 3, 17, 1, 3, 3, true), Architecture{Width: 16, Depth: 1}},
	{"a board", boardOf(env.Board, 3, 4, 2, 2, 1, 7, false), Architecture{Width: 20, Depth: 2}},
	{"cell actions within walls", boardOf(env.CellActions, 3, 4, 3, 2, 3, 3, false), Architecture{Width: 16, Depth: 2}},
	{"cell actions on a torus", boardOf(env.CellActions, 2, 3, 2, 0, 2, 9, true), Architecture{Width: 16, Depth: 2}},
}

func eachNetwork(t *testing.T, seats int, test func(t *testing.T, tr *trial)) {
	for _, c := range testNetworks {
		t.Run(fmt.Sprintf("%s, %d seats", c.name, seats), func(t *testing.T) {
			test(t, newTrial(t, c.rules, c.arch, seats, 0.8))
		})
	}
}

func (tr *trial) gradient(network *Network) ([]float32, Stats) {
	grad := slices.Repeat([]float32{99}, len(tr.Weights))
	return grad, must(network.Gradient(tr.samples, tr.rows, testLoss, grad))
}

func near(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance*(1+math.Abs(want))
}

func TestGradientAgreesWithFiniteDifferences(t *testing.T) {
	for _, seats := range []int{1, 4} {
		eachNetwork(t, seats, func(t *testing.T, tr *trial) {
			if seats > 1 {
				tr.samples.Actions[0] = -1
			}
			grad, _ := tr.gradient(tr.network)
			o, random, largest := oracle{tr.network.plan, widen(tr.Weights)}, rng.New(2), 0.0
			for _, part := range o.parts() {
				for range 8 {
					i := part.Offset + (part.from+random.IntN(part.to-part.from))*part.Stride() + random.IntN(part.Out)
					want := o.slope(tr, i)
					largest = max(largest, math.Abs(want))
					if !near(float64(grad[i]), want, 2e-5) {
						t.Errorf("%s, weight %d: gradient %g, finite difference %g", part.name, i, grad[i], want)
					}
				}
			}
			if largest < 1e-3 {
				t.Errorf("the largest slope is %g, which tests nothing", largest)
			}
		})
	}
}

func (o oracle) slope(tr *trial, i int) float64 {
	const step = 1e-6
	o.weights[i] += step
	above, _ := o.loss(tr.samples, tr.rows, testLoss)
	o.weights[i] -= 2 * step
	below, _ := o.loss(tr.samples, tr.rows, testLoss)
	o.weights[i] += step
	return (above - below) / (2 * step)
}

func TestStatsAgreeWithTheOracle(t *testing.T) {
	eachNetwork(t, 9, func(t *testing.T, tr *trial) {
		tr.samples.Actions[0] = -1
		_, got := tr.gradient(tr.network)
		_, want := oracle{tr.network.plan, widen(tr.Weights)}.loss(tr.samples, tr.rows, testLoss)
		if got.Seats != want.Seats || got.Units != want.Units || got.Clipped != want.Clipped || !near(got.KL, want.KL, 1e-4) ||
			!near(got.PolicyLoss, want.PolicyLoss, 1e-4) || !near(got.ValueLoss, want.ValueLoss, 1e-4) || !near(got.Entropy, want.Entropy, 1e-4) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}

func TestGradientIgnoresCapacityAndEarlierCalls(t *testing.T) {
	eachNetwork(t, 7, func(t *testing.T, tr *trial) {
		want, wantStats := tr.gradient(tr.network)
		for _, capacity := range []int{1, 3, 50} {
			network := must(tr.NewNetwork(tr.layout, capacity))
			network.SetWeights(must(New(env.Config{Rules: tr.Rules}, tr.Architecture, 5)).Weights)
			tr.gradient(network)
			network.SetWeights(tr.Weights)
			if got, stats := tr.gradient(network); !slices.Equal(got, want) || stats != wantStats {
				t.Errorf("capacity %d gives other bits", capacity)
			}
		}
	})
}

func TestPaddingHasNoGradient(t *testing.T) {
	eachNetwork(t, 3, func(t *testing.T, tr *trial) {
		grad, _ := tr.gradient(tr.network)
		for _, l := range tr.network.layers {
			for in := range l.In + 1 {
				clear(l.row(grad, in))
			}
		}
		if i := slices.IndexFunc(grad, func(g float32) bool { return g != 0 }); i >= 0 {
			t.Errorf("padding at %d has the gradient %g", i, grad[i])
		}
	})
}
