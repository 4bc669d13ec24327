// Package ppo is proximal policy optimisation with action masks, for seats of many
// units. It knows nothing of files, clocks, opponents or other machines.
//
// [Learner.Update] is one iteration. Its steps, in the order to read them:
//
//	rollout.go     each shard plays its games for a horizon
//	advantages.go  GAE; credit.go is GAE for each unit apart
//	subsample.go   the largest advantages are the likeliest to be learned from
//	scale.go       the size of the rewards sets the weights of the loss
//	loss.go        the clipped surrogate and the other terms, on a minibatch
//	pool.go        the shards' gradients are added in a fixed order
//	optimizer.go   Adam takes a step, and muon.go for the hidden layers
//	ppo.go         the moving average follows the weights
//
// settings.go has the hyperparameters and their schedules.
package ppo

import (
	"cmp"
	"fmt"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/kernels"
)

// Learner is a policy in training.
type Learner struct {
	Config
	Policy *policy.Policy
	// Average is a moving average of Policy's weights. It is the one to play with: self-play
	// circles round the best mixture of moves, and the average lies nearer the middle.
	Average *policy.Policy
	// Anchor is the policy to stay near under anchor.to=start, or nil.
	Anchor    *policy.Policy
	Optimizer Optimizer
	Scale     Scale
	Updates   int

	values        []policy.Block // the weights that give a value
	skippedInARow int
}

// Shards are the parts that a batch is split into, here or on other machines. Results
// are added up in the order of the shards, so where they run changes no bit.
type Shards interface {
	// Rollout plays a horizon of turns, and estimates their advantages.
	Rollout(round *Round) (RolloutStats, error)
	// Gradient is that of one minibatch of the last rollout, at the policy's present
	// weights. Minibatches are numbered on through the epochs.
	Gradient(round *Round, minibatch int, loss Loss) ([]float32, policy.Stats, error)
	// Cores are this machine's, which the optimiser shares.
	Cores() *Pool
}

// Round is what the shards are told about an update.
type Round struct {
	Schedule
	Policy *policy.Policy
	Anchor *policy.Policy // nil if it has no weight
}

// Stats describe one update.
type Stats struct {
	Schedule
	EntropyWeight float32 // against standardised advantages
	Rollout       RolloutStats
	Loss          policy.Stats
	// Norms is the sum of the lengths of the gradients that were Taken. Those that were
	// not finite are Skipped.
	Norms          float64
	Taken, Skipped int
}

// NewLearner takes a policy over, and changes its weights in place.
func NewLearner(config Config, start *policy.Policy) (*Learner, error) {
	hidden, values, err := start.Blocks()
	if config.PPO.Optimizer != "muon" {
		hidden = nil
	}
	return &Learner{Config: config, Policy: start, Average: start.Clone(), Optimizer: NewOptimizer(len(start.Weights), hidden...), values: values}, err
}

// ClearValues is for random weights, whose values might dwarf the game's rewards.
func (l *Learner) ClearValues() {
	scaleBlocks(l.Policy.Weights, l.values, 0)
	scaleBlocks(l.Average.Weights, l.values, 0)
}

// Update is one iteration of PPO.
func (l *Learner) Update(shards Shards) (stats Stats, err error) {
	round := l.round()
	stats.Schedule = round.Schedule
	if stats.Rollout, err = shards.Rollout(round); err != nil {
		return stats, err
	}
	l.Scale.add(stats.Rollout, l.PPO.Horizon)
	loss := l.loss(round.Schedule, stats.Rollout)
	stats.EntropyWeight = loss.Entropy / loss.Policy
	for minibatch := range l.PPO.Epochs * l.PPO.Minibatches {
		gradient, sums, err := shards.Gradient(round, minibatch, loss)
		if err != nil {
			return stats, err
		}
		if norm, finite := l.step(shards.Cores(), gradient, round.Rate); finite {
			stats.Loss.Add(sums)
			stats.Norms, stats.Taken, l.skippedInARow = stats.Norms+norm, stats.Taken+1, 0
		} else if err := l.skip(&stats); err != nil {
			return stats, err
		}
	}
	l.Updates++
	kernels.Lerp(l.Average.Weights, l.Policy.Weights, l.Schedule(l.Updates).Average)
	if l.Updates == l.ImitationUpdates() {
		l.SetAnchor()
	}
	return stats, nil
}

// step shows the optimiser the values in a unit of their own size. It is a power of 2, so
// that going there and back changes no bit.
func (l *Learner) step(pool *Pool, gradient []float32, rate float32) (norm float64, finite bool) {
	unit := l.valueUnit()
	scaleBlocks(gradient, l.values, unit)
	scaleBlocks(l.Policy.Weights, l.values, 1/unit)
	defer scaleBlocks(l.Policy.Weights, l.values, unit)
	return l.Optimizer.Step(pool, l.Policy.Weights, gradient, l.PPO.MaxGradient, float64(rate))
}

func (l *Learner) round() *Round {
	round := &Round{Schedule: l.Schedule(l.Updates), Policy: l.Policy}
	if l.Config.Anchor.To == AnchorToStart && l.Anchor == nil {
		round.AnchorWeight = 0
	}
	switch {
	case round.AnchorWeight == 0 && l.PPO.Magnet == 0:
	case l.isAnchoredToStart(round.Schedule):
		round.Anchor = l.Anchor
	default:
		untempered := *l.Average
		untempered.Temperature = 0
		round.Anchor = &untempered
	}
	return round
}

// isAnchoredToStart turns the magnet off: the loss has one KL term.
func (l *Learner) isAnchoredToStart(now Schedule) bool {
	return now.AnchorWeight > 0 && l.Config.Anchor.To == AnchorToStart
}

// SetAnchor makes the policy, as it now is, the one to stay near.
func (l *Learner) SetAnchor() {
	if wanted := l.Config.Anchor; wanted.Weight > 0 && wanted.To == AnchorToStart {
		l.Anchor = l.Policy.Clone()
	}
}

// skip counts a gradient that is not finite. One may be bad luck; a long series means
// that training cannot go on.
func (l *Learner) skip(stats *Stats) error {
	const mostInARow = 64
	stats.Skipped++
	stats.Rollout.NaN = cmp.Or(stats.Rollout.NaN, "the gradient overflowed: lower ppo.learning_rate or the reward weights")
	if l.skippedInARow++; l.skippedInARow >= mostInARow {
		return fmt.Errorf("%d gradients in a row were NaN or infinite, and none reached the weights: %s", l.skippedInARow, stats.Rollout.NaN)
	}
	return nil
}
