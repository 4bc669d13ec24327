package train

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/crew"
	"github.com/salvo/salvo/internal/kernels"
)

const learnerName = "learner"

// Labels of the random streams that come from a run's seed.
const (
	weightStream = iota
	shardStream
	probeStream
)

// trainer is PPO with a league. It knows nothing of clocks or files.
type trainer struct {
	settings *Settings
	position
	learner   *policy.Policy
	average   *policy.Policy
	optimizer adam
	league    league
	shards    []*shard
	workers   []*worker
	crew      *crew.Crew
	guard     guard
}

// position is how far a run has come.
type position struct{ Update, Steps, Episodes int }

func newTrainer(s *Settings, start *policy.Policy, opponents []agents.Agent, workers int) (*trainer, error) {
	learner, variants, err := s.plan()
	if err != nil {
		return nil, err
	}
	if start != nil {
		if err := s.checkStart(start); err != nil {
			return nil, err
		}
		copy(learner.Weights, start.Weights)
	}
	learner.Opponents = opponentsMet(s, start)
	t := &trainer{
		settings: s, learner: learner, average: clonePolicy(learner), optimizer: newAdam(len(learner.Weights)),
		league: league{leagueState: leagueState{Current: payoff{}, NextUpdate: s.League.Every}},
	}
	for _, agent := range opponents {
		if err := t.league.addNamed(agent, s); err != nil {
			return nil, err
		}
	}
	return t, t.hire(variants, workers)
}

// opponentsMet includes those of the policy that the run starts from. Paths and
// commands stay out of a file that may be shared.
func opponentsMet(s *Settings, start *policy.Policy) []string {
	var met []string
	if start != nil {
		met = slices.Clone(start.Opponents)
	}
	for _, name := range s.League.Opponents {
		isBot := slices.ContainsFunc(agents.Bots(s.game()), func(bot agents.Bot) bool { return bot.Name == name })
		if !isBot && name != agents.Champion {
			name = "other agents"
		}
		if s.League.Share > 0 && !slices.Contains(met, name) {
			met = append(met, name)
		}
	}
	return met
}

// hire makes the shards and their workers.
func (t *trainer) hire(variants []env.Config, workers int) error {
	s := t.settings
	for i := range s.PPO.Shards {
		created, err := newShard(i, s, variants, len(t.learner.Weights))
		if err != nil {
			return err
		}
		t.shards = append(t.shards, created)
	}
	if workers == 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	live := t.shards[0].live
	capacity := max(live.Rows(), (live.Rows()*s.PPO.Horizon+s.PPO.Minibatches-1)/s.PPO.Minibatches)
	for range min(workers, len(t.shards)) {
		t.workers = append(t.workers, &worker{layout: live.Layout, capacity: capacity, networks: map[policy.Architecture]*policy.Network{}})
	}
	t.crew = crew.New(len(t.workers))
	return nil
}

// setContext lets a cancelled context interrupt outside programs. Other games
// always finish their update, which keeps a resumed run exact.
func (t *trainer) setContext(ctx context.Context) {
	if !t.league.hasOutside() {
		return
	}
	for _, s := range t.shards {
		for _, table := range s.tables {
			table.env.SetContext(ctx)
		}
	}
}

// iterate is one update: collect, estimate advantages, learn, and report.
func (t *trainer) iterate(recordAll bool) (Update, error) {
	ppo := t.settings.PPO
	r := &round{update: t.Update, learner: t.learner, league: &t.league, recordAll: recordAll}
	if err := t.eachShard(func(w *worker, s *shard) error { return s.collect(w, r) }); err != nil {
		return Update{}, err
	}
	report := t.summarise()

	report.LearningRate = float32(ppo.decayed(ppo.LearningRate, ppo.RateDecay, t.Update))
	report.EntropyWeight = float32(ppo.decayed(ppo.Entropy, ppo.EntropyDecay, t.Update))
	loss := t.loss(report.EntropyWeight, report.Steps-t.Steps)
	var losses lossTotals
	for range ppo.Epochs {
		for minibatch := range ppo.Minibatches {
			if err := t.eachShard(func(w *worker, s *shard) error { return s.learn(w, t.learner, minibatch, loss) }); err != nil {
				return Update{}, err
			}
			if err := t.descend(float64(report.LearningRate), &losses); err != nil {
				return Update{}, err
			}
		}
	}
	losses.fill(&report)

	t.position = position{report.Update, report.Steps, report.Episodes}
	kernels.Lerp(t.average.Weights, t.learner.Weights, ppo.averagingRate(t.Update))
	if t.Update >= t.league.NextUpdate {
		t.league.enrol(t.learner, t.average, t.position, t.settings.League)
	}
	return report, nil
}

// loss makes a minibatch's gradient a mean over its steps, as if none had been
// thinned out.
func (t *trainer) loss(entropy float32, steps int) policy.Loss {
	ppo, kept := t.settings.PPO, 0
	for _, s := range t.shards {
		kept += len(s.order)
	}
	return policy.Loss{
		Clip: float32(ppo.Clip), Value: float32(ppo.Value),
		Entropy: entropy * (float32(steps) / float32(max(kept, 1))),
		Scale:   float32(ppo.Minibatches) / float32(max(steps, 1)),
	}
}

// descend adds up the shards' gradients, in their order, and takes a step
// unless the sum is not finite.
func (t *trainer) descend(rate float64, losses *lossTotals) error {
	gradient := t.shards[0].gradient
	t.eachSlice(func(from, to int) {
		for _, s := range t.shards[1:] {
			kernels.Add(gradient[from:to], s.gradient[from:to])
		}
	})
	norm := math.Sqrt(kernels.SumSquares(gradient))
	if !isFinite(norm) {
		losses.skipped++
		return t.guard.skip(t.shards)
	}
	t.guard.skippedInARow = 0
	losses.add(t.shards, norm)
	t.optimizer.step(t.learner.Weights, gradient, norm, t.settings.PPO.MaxGradient, rate)
	return nil
}

// best is the policy to play with.
func (t *trainer) best() *policy.Policy {
	if stronger := t.league.best(); stronger != nil {
		return stronger.average
	}
	return t.average
}

func (t *trainer) close() error {
	return t.eachShard(func(_ *worker, s *shard) error { return s.close() })
}

func findOpponents(rules env.Rules, names []string) ([]agents.Agent, error) {
	var found []agents.Agent
	for _, name := range names {
		agent, err := agents.Find(rules.Spec().Game, name)
		if err != nil {
			return nil, fmt.Errorf("league.opponents: %w", err)
		}
		found = append(found, agent)
	}
	return found, nil
}
