package train

import (
	"context"
	"errors"
	"math"
	"runtime"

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
	plan     plan
	position
	learner   *policy.Policy
	average   *policy.Policy
	anchor    *policy.Policy // the start, if the learner is held near it
	teacher   *member
	optimizer adam
	league    league
	shards    []*shard
	workers   []*worker
	crew      *crew.Crew
	guard     guard
	ctx       context.Context
}

// position is how far a run has come.
type position struct{ Update, Steps, Episodes int }

func newTrainer(s *Settings, start *policy.Policy, others cast, at position, workers int) (*trainer, error) {
	planned, err := s.plan()
	if err != nil {
		return nil, err
	}
	learner := planned.untrained
	if start != nil {
		if err := s.checkStart(start); err != nil {
			return nil, err
		}
		copy(learner.Weights, start.Weights)
	}
	learner.Opponents = opponentsMet(s, start)
	if workers == 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	t := &trainer{
		settings: s, plan: planned, position: at, learner: learner, average: clonePolicy(learner), optimizer: newAdam(len(learner.Weights)),
		league:  league{leagueState: leagueState{Current: payoff{}, NextUpdate: s.lessons() + s.League.Every}},
		workers: make([]*worker, min(workers, s.PPO.Shards)),
	}
	t.crew = crew.New(len(t.workers))
	if s.Temperature != 1 {
		t.average.Temperature = s.Temperature
	}
	if start != nil {
		t.dropAnchor()
	}
	if others.teacher != nil {
		t.teacher = &member{agent: *others.teacher}
	}
	for _, agent := range others.opponents {
		if err := t.league.addNamed(agent, s); err != nil {
			return nil, err
		}
	}
	return t, t.hire()
}

// hire makes the shards and their workers, for the rules of the next update.
func (t *trainer) hire() error {
	s, variants := t.settings, t.plan.variants
	if s.inWarmup(t.Update) {
		variants = []env.Config{t.plan.warmup}
	}
	t.shards = nil
	for i := range s.PPO.Shards {
		created, err := newShard(i, s, variants, t.teacher, len(t.learner.Weights))
		if err != nil {
			return err
		}
		t.shards = append(t.shards, created)
	}
	live := t.shards[0].live
	capacity := max(live.Rows(), (live.Rows()*s.PPO.Horizon+s.PPO.Minibatches-1)/s.PPO.Minibatches)
	for i := range t.workers {
		t.workers[i] = &worker{layout: live.Layout, capacity: capacity, networks: map[networkKey]*policy.Network{}}
	}
	return nil
}

// endWarmup gives up the games in flight for new ones under the real rules.
func (t *trainer) endWarmup() error {
	old := t.shards
	if err := errors.Join(t.close(), t.hire()); err != nil {
		return err
	}
	for i, s := range t.shards {
		s.random, s.past, s.episodes = old[i].random, old[i].past, old[i].episodes
	}
	t.setContext(t.ctx)
	return nil
}

// dropAnchor makes the learner, as it now is, the policy to stay near.
func (t *trainer) dropAnchor() {
	if wanted := t.settings.Anchor; wanted.Weight > 0 && wanted.To == anchorToStart {
		t.anchor = clonePolicy(t.learner)
	}
}

// anchorFor is nil if nothing holds the learner in an update.
func (t *trainer) anchorFor(now schedule) *policy.Policy {
	switch {
	case now.Anchor == 0:
		return nil
	case t.settings.Anchor.To == anchorToStart:
		return t.anchor
	}
	untempered := *t.average
	untempered.Temperature = 0
	return &untempered
}

// setContext lets a cancelled context interrupt outside programs. Other games
// always finish their update, which keeps a resumed run exact.
func (t *trainer) setContext(ctx context.Context) {
	if t.ctx = ctx; ctx == nil || !t.league.hasOutside() {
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
	now := t.settings.schedule(t.Update)
	r := &round{schedule: now, update: t.Update, learner: t.learner, anchor: t.anchorFor(now), league: &t.league, recordAll: recordAll}
	if err := t.eachShard(func(w *worker, s *shard) error { return s.collect(w, r) }); err != nil {
		return Update{}, err
	}
	report := t.summarise()

	report.LearningRate, report.EntropyWeight = now.Rate, now.Entropy
	loss := t.loss(now, report.Steps-t.Steps)
	var losses lossTotals
	for range ppo.Epochs {
		for minibatch := range ppo.Minibatches {
			if err := t.eachShard(func(w *worker, s *shard) error { return s.learn(w, r, minibatch, loss) }); err != nil {
				return Update{}, err
			}
			if err := t.descend(float64(report.LearningRate), &losses); err != nil {
				return Update{}, err
			}
		}
	}
	losses.fill(&report)

	t.position = position{report.Update, report.Steps, report.Episodes}
	kernels.Lerp(t.average.Weights, t.learner.Weights, t.settings.schedule(t.Update).Average)
	if t.Update == t.settings.lessons() {
		t.dropAnchor()
	}
	if t.Update >= t.league.NextUpdate {
		t.league.enrol(t.learner, t.average, t.position, t.settings.League)
	}
	if t.settings.inWarmup(r.update) && !t.settings.inWarmup(t.Update) {
		return report, t.endWarmup()
	}
	return report, nil
}

// loss makes a minibatch's gradient a mean over its steps, as if none had been
// thinned out.
func (t *trainer) loss(now schedule, steps int) policy.Loss {
	ppo, kept := t.settings.PPO, 0
	for _, s := range t.shards {
		kept += len(s.order)
	}
	thinned := float32(steps) / float32(max(kept, 1))
	return policy.Loss{
		Clip: float32(ppo.Clip), Value: float32(ppo.Value),
		Entropy: now.Entropy * thinned, Imitation: now.Imitation * thinned, AnchorWeight: now.Anchor * thinned,
		Scale: float32(ppo.Minibatches) / float32(max(steps, 1)),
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
