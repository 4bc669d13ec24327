package ppo

import (
	"slices"
	"testing"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest/toygame"
	"github.com/salvo/salvo/internal/rng"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// selfPlay is the least that [Envs] can be: one game, in which a bot advises every seat.
type selfPlay struct {
	*env.Env
	seed uint64
}

func (s *selfPlay) Memory() []float32                 { return nil }
func (s *selfPlay) Seat(row int32) (*env.Env, int)    { return s.Env, int(row) }
func (s *selfPlay) Step(choices policy.Choices) error { return s.Env.Step(choices.Actions) }

func (s *selfPlay) Prepare(*Worker, policy.Choices) error {
	if s.seed++; s.Done() {
		s.Reset(s.seed)
	}
	return nil
}

func (s *selfPlay) Acting() (rows []int32) {
	for row, acting := range s.Buffers().Acting {
		if acting {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// The oracle is policy.Network.Gradient, which is itself held to finite differences.
func TestTheLossAgreesWithTheTextbook(t *testing.T) {
	for _, byUnit := range []bool{false, true} {
		config := &Config{
			PPO:    Settings{Horizon: 40, Minibatches: 1, Gamma: 0.9, Lambda: 0.8, Keep: 1},
			Credit: CreditSettings{Units: byUnit}, Teacher: TeacherSettings{Agent: "sharp", Weight: 1}, ResultWeight: 1,
		}
		game, random, w := toygame.Config(2), rng.New(1), &Worker{}
		envs := &selfPlay{Env: must(env.New(game, nil))}
		envs.Advise(0, must(toygame.NewSharp(game.Rules)))
		newPolicy := func(seed uint64) *policy.Policy {
			p := must(policy.New(game, policy.Architecture{Width: 16, Depth: 1}, seed))
			for i := range p.Weights {
				p.Weights[i] *= 8
			}
			return p
		}
		shard, round := NewShard(config, envs, &random), &Round{Schedule: Schedule{Shaping: 1}, Policy: newPolicy(1), Anchor: newPolicy(2)}
		must(shard.Rollout(w, round))
		round.Policy = newPolicy(3) // so that some ratios are clipped

		got, want := make([]float32, len(round.Policy.Weights)), make([]float32, len(round.Policy.Weights))
		stats := must(shard.Gradient(w, round, 0, Loss{Policy: 0.5, Entropy: 0.125, Barrier: 0.0625, Value: 1, Imitation: 0.25, Anchor: 2, Clip: 0.2, PerSpread: 1}, got))
		network, anchor, err := w.networkAndAnchor(round, envs.Buffers().Layout)
		plain := policy.Loss{Scale: 0.5, Entropy: 0.25, Barrier: 0.125, Value: 2, Imitation: 0.5, Anchor: anchor, AnchorWeight: 4, Clip: 0.2}
		wantStats := must(must(network, err).Gradient(shard.samples, shard.kept, plain, want))
		if wantStats.Seats = 0; !slices.Equal(got, want) || stats != wantStats || stats.Clipped == 0 || stats.Labels == 0 {
			t.Errorf("by unit %v: got %+v, want %+v and the same gradient", byUnit, stats, wantStats)
		}
	}
}

func TestSchedulesGoOnFromWhereTheyWere(t *testing.T) {
	whole := Config{
		PPO:     Settings{LearningRate: 1, RateDecay: 0.5, Entropy: 1, EntropyDecay: 0.2, Shaping: 1, ShapingDecay: 1, DecayUpdates: 100, Average: 0.1},
		Teacher: TeacherSettings{Agent: "sharp", Updates: 50, Weight: 1, Decay: 1}, Anchor: AnchorSettings{Weight: 1, Decay: 2},
	}
	rest := whole.After(700)
	got, want := rest.Schedule(300), whole.Schedule(1000)
	for i, ratio := range []float32{got.Rate / want.Rate, got.Entropy / want.Entropy, got.Shaping / want.Shaping, got.Imitation / want.Imitation, got.AnchorWeight / want.AnchorWeight, got.Average / want.Average} {
		if !(ratio > 0.9999 && ratio < 1.0001) {
			t.Errorf("value %d: got %+v, want %+v", i, got, want)
		}
	}
}
