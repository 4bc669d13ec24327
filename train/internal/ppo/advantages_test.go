package ppo

import (
	"slices"
	"testing"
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
		// Nothing is known of the last step but its own value: 1 + 0.5/2 - 0.25 = 1.
		"waiting at the edge": {
			[]step{{reward: 1, value: 0.25}, {reward: 7, value: 0.5, end: waiting}},
			[]future{{value: 9}}, []float32{1, 0},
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
