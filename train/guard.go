package train

import (
	"cmp"
	"fmt"
	"math"

	"github.com/salvo/salvo/env"
)

// guard keeps count of what went wrong without stopping the run, and collects
// the warnings for it.
type guard struct {
	skippedInARow int
	skipped       int
	faults        int
	warnings      []string
}

// noteworthy thins out repeated warnings to the 1st, 2nd, 4th and so on.
func noteworthy(count int) bool { return count&(count-1) == 0 }

// skip deals with a gradient that is not finite. One may be bad luck; a long
// series means that the run cannot go on.
func (g *guard) skip(cause string) error {
	const mostInARow = 64
	cause = cmp.Or(cause, "the gradient overflowed: lower ppo.learning_rate or the reward weights")
	g.skipped++
	if g.skippedInARow++; g.skippedInARow >= mostInARow {
		return fmt.Errorf("%d gradients in a row were NaN or infinite, and none reached the weights: %s", g.skippedInARow, cause)
	}
	if noteworthy(g.skipped) {
		g.warnings = append(g.warnings, fmt.Sprintf("skipped a gradient that was NaN or infinite (%d so far): %s", g.skipped, cause))
	}
	return nil
}

func (g *guard) noteFault(fault error) {
	if g.faults++; noteworthy(g.faults) {
		g.warnings = append(g.warnings, fmt.Sprintf("an opponent had a fault (in %d games so far): %v", g.faults, fault))
	}
}

func isFinite[T float32 | float64](number T) bool {
	return !math.IsNaN(float64(number)) && !math.IsInf(float64(number), 0)
}

// findNaN names the first number in the rollout that is not finite, if any.
func (s *shard) findNaN() string {
	for i, taken := range s.steps {
		if found := findNaN(s.samples.Obs, []int32{int32(i)}); found != "" {
			return found
		}
		switch {
		case !isFinite(taken.reward):
			return fmt.Sprint("a reward is ", taken.reward)
		case !isFinite(taken.value):
			return fmt.Sprint("a value estimate is ", taken.value)
		}
	}
	return ""
}

// findNaN names the first input in these rows that is not finite, if any.
func findNaN(obs *env.Buffers, rows []int32) string {
	for _, row := range rows {
		seen := obs.Observation(int(row))
		for i, feature := range seen.Features {
			if names := obs.Layout.FeatureNames; !isFinite(feature) && len(names) > 0 {
				return fmt.Sprintf("the feature %s is %v", names[i%len(names)], feature)
			}
		}
		for i, scalar := range seen.Scalars {
			if !isFinite(scalar) {
				return fmt.Sprintf("the scalar %s is %v", obs.Layout.ScalarNames[i], scalar)
			}
		}
	}
	return ""
}
