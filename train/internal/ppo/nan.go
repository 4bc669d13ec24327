package ppo

import (
	"fmt"
	"math"

	"github.com/salvo/salvo/env"
)

func isFinite[T float32 | float64](number T) bool {
	return !math.IsNaN(float64(number)) && !math.IsInf(float64(number), 0)
}

// findNaN names the first number in the rollout that is not finite, if any.
func (s *Shard) findNaN() string {
	for i, taken := range s.steps {
		switch input := findNaN(s.samples.Obs, []int32{int32(i)}); {
		case input != "":
			return input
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
