package ppo

import (
	"math"
	"slices"
	"testing"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest/toygame"
	"github.com/salvo/salvo/internal/rng"
)

func TestSubsamplingKeepsTheGradientOnAverage(t *testing.T) {
	const draws, share = 2000, 0.4
	for _, byUnit := range []bool{false, true} {
		config := &Config{PPO: Settings{Horizon: 20, Minibatches: 1, Gamma: 0.9, Lambda: 0.8, Keep: 1}, Credit: CreditSettings{Units: byUnit}, ResultWeight: 1}
		game, random, w := toygame.Config(2), rng.New(1), &Worker{}
		shard := NewShard(config, &selfPlay{Env: must(env.New(game, nil))}, &random)
		round := &Round{Schedule: Schedule{Shaping: 1}, Policy: must(policy.New(game, policy.Architecture{Width: 16, Depth: 1}, 1))}
		must(shard.Rollout(w, round))
		loss, whole := Loss{Policy: 1, Entropy: 0.1, Value: 1, Clip: 0.2, PerSpread: 1}, make([]float32, len(round.Policy.Weights))
		all := must(shard.Gradient(w, round, 0, loss, whole))

		mask, part, errors, units := slices.Clone(shard.samples.Obs.Mask), make([]float32, len(whole)), make([]float64, len(whole)), 0
		for range draws {
			if copy(shard.samples.Obs.Mask, mask); byUnit {
				shard.keepUnits(shard.samples.Advantages, share)
			} else {
				shard.keepSteps(shard.samples.Advantages[:len(shard.steps)], share)
			}
			units += must(shard.Gradient(w, round, 0, loss, part)).Units
			for i := range errors {
				errors[i] += float64(part[i]-whole[i]) / draws
			}
		}
		var miss, length float64
		for i := range errors {
			miss, length = math.Hypot(miss, errors[i]), math.Hypot(length, float64(whole[i]))
		}
		if kept := float64(units) / draws / float64(all.Units); miss > 0.04*length || math.Abs(kept-share) > 0.08 {
			t.Errorf("by unit %v: a share of %.2f was kept, and its mean gradient is %.3f from one of length %.3f", byUnit, kept, miss, length)
		}
	}
}

func TestUnitsThatReadEachOtherAreAllKept(t *testing.T) {
	config := &Config{PPO: Settings{Horizon: 20, Minibatches: 1, Keep: 0.1}, Credit: CreditSettings{Units: true}, ResultWeight: 1}
	game, random, w := toygame.Config(2), rng.New(1), &Worker{}
	shard := NewShard(config, &selfPlay{Env: must(env.New(game, nil))}, &random)
	round := &Round{Policy: must(policy.New(game, policy.Architecture{Width: 16, Depth: 1, Attention: 16}, 1))}
	played := must(shard.Rollout(w, round))
	if learned := must(shard.Gradient(w, round, 0, Loss{}, make([]float32, len(round.Policy.Weights)))); learned.Units != played.Choices {
		t.Errorf("it learned from %d of %d choices", learned.Units, played.Choices)
	}
}
