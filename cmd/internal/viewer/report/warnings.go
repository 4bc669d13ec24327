package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/salvo/salvo/internal/runfolder"
)

// diagnose adds the warnings that the numbers call for.
func (r *Report) diagnose(m *metrics) {
	warn := func(when bool, format string, args ...any) {
		if when {
			r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
		}
	}
	warn(m.damaged > 0, "Lines of %s that are damaged or out of order, and left out: %d.", runfolder.Metrics, m.damaged)
	warn(m.skipped > 0, "Gradients that were NaN or infinite, and skipped: %d.", m.skipped)
	warn(r.League.Best != "" && r.League.Best != "learner", "A past self, %s, is stronger than the learner, and is the run's policy.", r.League.Best)
	for _, latest := range r.Scores {
		peak := r.peak(latest.Against)
		warn(latest.High < peak.Low, "The score against %s has fallen from %.2f to %.2f.", latest.Against, peak.Score.Score, latest.Score.Score)
	}
	const fewestPoints = 20
	if len(m.points) < fewestPoints {
		return
	}
	first, entropy := r.median("entropy", 0, 0.1), r.median("entropy", 0.9, 1)
	warn(entropy < 0.05*first, "Entropy has collapsed from %.2g to %.2g, so the policy hardly explores: raise ppo.entropy.", first, entropy)
	kl := r.median("kl", 0.9, 1)
	warn(kl > 0.05, "An update moves the policy far (KL %.2g): lower ppo.learning_rate.", kl)
	explained := r.median("explained_variance", 0.9, 1)
	warn(explained < 0, "The value estimate is worse than a constant (explained variance %.2g).", explained)
	usual, pace := r.median("steps_per_second", 0, 1), r.median("steps_per_second", 0.9, 1)
	warn(pace < usual/2, "Training has slowed from %.0f to %.0f steps a second: is something else using the machine?", usual, pace)
}

// peak is the score against a bot that is most surely high.
func (r *Report) peak(bot string) (peak score) {
	for _, s := range r.History {
		if s.Against == bot && s.Low > peak.Low {
			peak = s
		}
	}
	return peak
}

// median is that of a part of a curve, or NaN, which fails every comparison.
func (r *Report) median(key string, from, to float64) float64 {
	curve := r.Curves[key]
	var values []float64
	for _, value := range curve[int(from*float64(len(curve))):int(to*float64(len(curve)))] {
		if value != nil {
			values = append(values, *value)
		}
	}
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return values[len(values)/2]
}
