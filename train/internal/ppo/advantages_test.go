package ppo

import (
	"math"
	"slices"
	"testing"

	"github.com/salvo/salvo/internal/rng"
)

func TestAdvantagesMatchHandWorkedCases(t *testing.T) {
	// With gamma = lambda = 1/2, every number below is exact.
	for name, c := range map[string]struct {
		steps []step
		edge  []future
		want  []float32
	}{
		// Errors: 0 + 0.5/2 - 0.25 = 0, and 1 - 0.5 = 0.5. Nothing follows a win.
		"win": {
			[]step{{value: 0.25}, {reward: 1, value: 0.5, end: terminated}},
			[]future{{value: 9}}, []float32{0 + 0.5/4, 0.5},
		},
		// The last error is 1 + 3/2 - 0.5 = 2: the game's own last value counts, not the next game's.
		"cut-off": {
			[]step{{value: 0.25}, {reward: 1, value: 0.5, end: truncated, finalValue: 3}},
			[]future{{value: 9}}, []float32{0 + 2.0/4, 2},
		},
		// The last error is 1 + 9/2 - 0.5 = 5.
		"rollout's edge": {
			[]step{{value: 0.25}, {reward: 1, value: 0.5}},
			[]future{{value: 9}}, []float32{0 + 5.0/4, 5},
		},
		// Row 0 loses and starts again; row 1 plays on between its steps.
		"mixed seats and games": {
			[]step{{reward: -1, value: 1, end: terminated}, {row: 1, value: 1}, {value: 2}, {row: 1, reward: 1, value: 4}},
			[]future{{value: 2}, {value: 8}}, []float32{-2, 1 + 1.0/4, -1, 1},
		},
	} {
		advantages, returns := make([]float32, len(c.steps)), make([]float32, len(c.steps))
		gae(c.steps, c.edge, 0.5, 0.5, advantages, returns)
		if !slices.Equal(advantages, c.want) {
			t.Errorf("%s: advantages %v, want %v", name, advantages, c.want)
		}
		for i, s := range c.steps {
			if returns[i] != c.want[i]+s.value {
				t.Errorf("%s: return %d is %v, want %v", name, i, returns[i], c.want[i]+s.value)
			}
		}
	}
}

func TestSubsamplingKeepsTheErrorsRightOnAverage(t *testing.T) {
	const rounds = 20000
	original := []float32{-3, -0.5, 0.01, 0.2, 0.4, 1, 2, -0.1}
	steps := slices.Repeat([]step{{value: 1}}, len(original))
	random := rng.New(1)
	advantageSums, errorSums, kept := make([]float64, len(original)), make([]float64, len(original)), 0
	for range rounds {
		advantages, returns := slices.Clone(original), slices.Repeat([]float32{1.5}, len(original))
		for _, i := range subsample(nil, steps, advantages, returns, 0.4, &random) {
			advantageSums[i] += float64(advantages[i])
			errorSums[i] += float64(returns[i] - 1)
			kept++
		}
	}
	for i, want := range original {
		if got := advantageSums[i] / rounds; math.Abs(got/float64(want)-1) > 0.08 || math.Abs(errorSums[i]/rounds-0.5) > 0.04 {
			t.Errorf("step %d: mean advantage %.3f and value error %.3f, want %v and 0.5", i, got, errorSums[i]/rounds, want)
		}
	}
	if share := float64(kept) / rounds / float64(len(original)); share < 0.35 || share > 0.41 {
		t.Errorf("kept a share of %.2f, want about 0.4", share)
	}
}

func TestSmallAdvantagesStaySmallAboveAFloor(t *testing.T) {
	for floor, want := range map[float64][]float32{0: {-1, 1}, 1: {-1, 1}, 8: {-0.25, 0.25}} {
		values := []float32{1, 5}
		if normalise(values, momentsOf(values), floor); !slices.Equal(values, want) {
			t.Errorf("floor %v gives %v, want %v", floor, values, want)
		}
	}
}
