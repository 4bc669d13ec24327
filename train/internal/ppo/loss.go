package ppo

import (
	"cmp"
	"math"
	"slices"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/kernels"
	"github.com/salvo/salvo/internal/rng"
)

// Loss holds the weights of the terms of the loss, which is a sum over steps of
//
//	Policy * clipped surrogate - Entropy * entropy - Barrier * mean log-probability of the legal actions
//	  + Value * (value - return)² / 2 + Imitation * cross-entropy with the teacher + Anchor * KL(anchor, policy)
//
// Each unit that has a choice has its own probability ratio, and adds to every term. But
// unless units are credited apart, the advantage and the value are those of the seat.
// A critic has a value term like the policy's, for the result alone if units are credited apart.
// Anchor includes the magnet, which pulls towards the average.
type Loss struct {
	Policy, Entropy, Barrier, Value, Imitation, Anchor float32
	Clip                                               float32
	Baseline, PerSpread                                float32 // standardise the advantages
}

// loss makes a minibatch's gradient a mean over its steps.
func (l *Learner) loss(now Schedule, rollout RolloutStats) Loss {
	mean, unit := float32(l.PPO.Minibatches)/float32(max(rollout.Steps, 1)), l.valueUnit()
	spread := max(math.Sqrt(rollout.Credited.Variance()), l.PPO.SpreadFloor, 1e-4*float64(unit))
	// Unlike a weight against standardised advantages, this does not vanish as the games grow alike.
	perChoice := float32(l.Scale.perChoice() / spread)
	if l.PPO.Entropy < 0 {
		now.Entropy = now.Exploration * perChoice
	}
	if !l.isAnchoredToStart(now) {
		now.AnchorWeight += float32(float32(l.PPO.Magnet) * perChoice)
	}
	now.Imitation *= float32(rollout.Steps) / float32(max(rollout.Taught, 1)) // a mean over the steps that have labels
	return Loss{
		Policy: mean, Value: mean * float32(l.PPO.Value) / (unit * unit), Clip: float32(l.PPO.Clip),
		Entropy: mean * now.Entropy, Barrier: mean * now.Entropy * float32(l.PPO.Barrier),
		Imitation: mean * now.Imitation, Anchor: mean * now.AnchorWeight,
		Baseline: float32(rollout.Credited.mean()), PerSpread: float32(1 / spread),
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
	batch := policy.Batch{Obs: s.samples.Obs, Rows: steps, Memory: s.samples.Memory, Previous: s.samples.Previous}
	err = network.Backward(batch, anchor, gradient, func(seat *policy.SeatOutput) {
		loss.differentiate(seat, s, round, &stats)
	})
	return stats, err
}

// Shuffle begins an epoch. For a policy with a memory it keeps each seat's steps together.
func (s *Shard) Shuffle() {
	if s.samples.Memory == nil {
		rng.Shuffle(s.random, s.kept)
		return
	}
	places := make([]int, len(s.open))
	for row := range places {
		places[row] = row
	}
	rng.Shuffle(s.random, places)
	slices.SortFunc(s.kept, func(a, b int32) int { return cmp.Or(places[s.steps[a].row]-places[s.steps[b].row], int(a-b)) })
}

// differentiate sets the loss's slopes for one step, and adds its terms to the stats.
func (l *Loss) differentiate(seat *policy.SeatOutput, s *Shard, round *Round, stats *policy.Stats) {
	samples, weight := &s.samples, float32(1)
	if !samples.ByUnit {
		weight = s.weights[seat.Row]
		seat.ValueSlope = weight * l.valueSlope(seat.Value-samples.Returns[seat.Row], stats)
	}
	if seat.HasCritic {
		seat.CriticSlope = weight * l.Value * (seat.Critic - s.steps[seat.Row].target)
	}
	for i := range seat.Units {
		unit := &seat.Units[i]
		slot, outcome := seat.Row*samples.Obs.Layout.Units+unit.Index, seat.Row
		if samples.ByUnit {
			outcome, weight = slot, s.weights[slot]
			unit.Slope.Value = weight * l.valueSlope(unit.Value-samples.Returns[slot], stats)
		}
		if action := samples.Actions[slot]; !round.ImitationOnly {
			advantage := (samples.Advantages[outcome] - l.Baseline) * l.PerSpread
			unit.Slope.Action, unit.Slope.Entropy, unit.Slope.Barrier = action, weight*-l.Entropy, weight*l.Barrier
			unit.Slope.LogProb = weight * l.surrogateSlope(unit.LogProb(action)-samples.LogProbs[slot], advantage, stats)
			stats.Entropy += float64(unit.Entropy())
		}
		if samples.Labels != nil && samples.Labels[slot] >= 0 {
			unit.Slope.Label, unit.Slope.CrossEntropy = samples.Labels[slot], weight*l.Imitation
			stats.AddLabel(unit, samples.Labels[slot])
		}
		if round.Anchor != nil {
			unit.Slope.Divergence = weight * l.Anchor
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
