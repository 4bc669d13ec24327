package imitate

import (
	"math"
	"slices"
	"testing"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/datasets"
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

func randomEpisodes(t *testing.T, games int, config env.Config) (episodes []*datasets.Episode) {
	encoder, seats := must(datasets.NewEncoder(config)), config.Rules.Spec().Seats
	var players []env.Player
	for range seats {
		players = append(players, must(toygame.NewRandom(config.Rules)))
	}
	for seed := range uint64(games) {
		record := &env.Record{Rules: config.Rules}
		must(env.Play(t.Context(), config.Rules.NewState(), players, seed, record))
		record.Agents = slices.Repeat([]string{"random"}, seats)
		episodes = append(episodes, must(encoder.Encode(record, nil)))
	}
	return episodes
}

func rewardTerms() []env.Term { return must(env.Lookup(toygame.Name)).RewardTerms() }

func TestTheBufferHoldsNoMoreThanItsSize(t *testing.T) {
	config, dir := toygame.Config(2), t.TempDir()
	config.Rules.(*toygame.Rules).HP, config.Rules.(*toygame.Rules).Turns = 100, 100
	writer := must(datasets.Create(dir, datasets.Options{Env: config}))
	for _, e := range randomEpisodes(t, 100, config) {
		must(0, writer.Add(e))
	}
	must(0, writer.Close())
	wanted := Settings{HoldOut: 0.3, Epochs: 1, Batch: 128, Shards: 1, BufferMB: 1}
	start := must(policy.New(config, policy.Architecture{Width: 16, Depth: 1}, 1))
	m := must(New(t.Context(), must(datasets.Open(dir)), &Config{Settings: wanted, Env: config, Reward: rewardTerms(), MaxGradient: 1}, start, 1))
	most := 0
	err := m.Run(t.Context(), func(policy.Stats) error { most = max(most, m.buffer.bytes); return nil })
	if err != nil || most > 1<<20 || most < 1<<19 || len(m.sample) >= m.Data.HeldOut {
		t.Errorf("the buffer held %d bytes, and the sample %d of %d episodes; error %v", most, len(m.sample), m.Data.HeldOut, err)
	}
}

func TestReturnsAreTheDiscountedRewards(t *testing.T) {
	const gamma = 0.9
	for _, e := range randomEpisodes(t, 12, toygame.Config(3)) {
		returns, future := returnsOf(e, rewardTerms(), gamma), make([]float64, len(e.Agents))
		for row, seat := range slices.Backward(e.Steps.Seat) {
			future[seat] = float64(e.Steps.Reward[row]) + gamma*future[seat]
			if math.Abs(future[seat]-float64(returns[row])) > 1e-5 {
				t.Fatalf("row %d has the return %v, want %v", row, returns[row], future[seat])
			}
		}
	}
}

func TestLeavingOutZerosLosesNothing(t *testing.T) {
	random := rng.New(1)
	for length := range 200 {
		numbers, again := make([]float32, length), slices.Repeat([]float32{9}, length)
		for i := range numbers {
			numbers[i] = float32(random.IntN(3)-1) * random.Float32()
		}
		if newSparse(numbers, make([]float32, length)).expand(again); !slices.Equal(again, numbers) {
			t.Fatalf("got %v, want %v", again, numbers)
		}
	}
}
