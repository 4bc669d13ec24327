package ppo

import (
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/kernels"
	"github.com/salvo/salvo/internal/rng"
)

// Loss holds the weights of the terms of the loss, which is a sum over steps of
//
//	Policy * clipped surrogate - Entropy * entropy + Value * (value - return)² / 2
//	  + Imitation * cross-entropy with the teacher + Anchor * KL(anchor, policy)
//
// Each unit that has a choice has its own probability ratio, and adds to every term. But
// unless units are credited apart, the advantage and the value are those of the seat.
type Loss struct {
	Policy, Entropy, Value, Imitation, Anchor float32
	Clip                                      float32
}

// loss makes a minibatch's gradient a mean over its steps. Subsampling has weighted up
// the advantages and value errors of the steps that it kept; the other terms are here.
func (l *Learner) loss(now Schedule, rollout RolloutStats) Loss {
	mean := float32(l.PPO.Minibatches) / float32(max(rollout.Steps, 1))
	perKept := float32(rollout.Steps) / float32(max(rollout.Kept, 1))
	return Loss{
		Policy: mean, Value: mean * float32(l.PPO.Value), Clip: float32(l.PPO.Clip),
		Entropy: mean * (now.Entropy * perKept), Imitation: mean * (now.Imitation * perKept), Anchor: mean * (now.AnchorWeight * perKept),
	}
}

// Gradient overwrites gradient with that of this shard's part of a minibatch.
func (s *Shard) Gradient(w *Worker, round *Round, minibatch int, loss Loss, gradient []float32) (stats policy.Stats, err error) {
	parts := s.config.PPO.Minibatches
	part := minibatch % parts
	if part == 0 {
		s.Shuffle()
	}
	network, anchor, err := w.networkAndAnchor(round, s.samples.Obs.Layout)
	if err != nil {
		return stats, err
	}
	steps := s.kept[part*len(s.kept)/parts : (part+1)*len(s.kept)/parts]
	err = network.Backward(s.samples.Obs, steps, anchor, gradient, func(seat *policy.SeatOutput) {
		loss.differentiate(seat, &s.samples, round, &stats)
	})
	return stats, err
}

// Shuffle begins an epoch.
func (s *Shard) Shuffle() { rng.Shuffle(s.random, s.kept) }

// differentiate sets the loss's slopes for one step, and adds its terms to the stats.
func (l *Loss) differentiate(seat *policy.SeatOutput, samples *policy.Samples, round *Round, stats *policy.Stats) {
	if !samples.ByUnit {
		seat.ValueSlope = l.valueSlope(seat.Value-samples.Returns[seat.Row], stats)
	}
	for i := range seat.Units {
		unit := &seat.Units[i]
		slot, outcome := seat.Row*samples.Obs.Layout.Units+unit.Index, seat.Row
		if samples.ByUnit {
			outcome = slot
			unit.Slope.Value = l.valueSlope(unit.Value-samples.Returns[slot], stats)
		}
		if action := samples.Actions[slot]; !round.ImitationOnly {
			unit.Slope.Action, unit.Slope.Entropy = action, -l.Entropy
			unit.Slope.LogProb = l.surrogateSlope(unit.LogProb(action)-samples.LogProbs[slot], samples.Advantages[outcome], stats)
			stats.Entropy += float64(unit.Entropy())
		}
		if samples.Labels != nil && samples.Labels[slot] >= 0 {
			unit.Slope.Label, unit.Slope.CrossEntropy = samples.Labels[slot], l.Imitation
			stats.AddLabel(unit, samples.Labels[slot])
		}
		if round.Anchor != nil {
			unit.Slope.Divergence = l.Anchor
			stats.AnchorKL += float64(unit.Divergence())
		}
	}
}

// surrogateSlope is the derivative of the clipped surrogate by the action's log-probability.
func (l *Loss) surrogateSlope(logRatio, advantage float32, stats *policy.Stats) float32 {
	const largest = 20 // keeps the ratio, and so its gradient, finite
	logRatio = min(logRatio, largest)
	ratio := kernels.Exp(max(logRatio, -largest))
	clippedRatio := min(max(ratio, 1-l.Clip), 1+l.Clip)
	free, clipped := float32(-advantage*ratio), float32(-advantage*clippedRatio)
	stats.Units++
	stats.PolicyLoss += float64(max(free, clipped))
	stats.KL += float64(ratio - 1 - logRatio)
	if clippedRatio != ratio {
		stats.Clipped++
	}
	if clipped > free {
		return 0
	}
	return l.Policy * free
}

func (l *Loss) valueSlope(miss float32, stats *policy.Stats) float32 {
	stats.Values++
	stats.ValueLoss += float64(float32(miss * miss / 2))
	return l.Value * miss
}
