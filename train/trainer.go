package train

import (
	"cmp"
	"context"
	"math"
	"runtime"

	"github.com/salvo/salvo/agents/policy"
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
	anchor    *policy.Policy // the start, if the learner is held near it
	teacher   *member
	optimizer adam
	league    league
	home      *localSite
	site      site      // home, unless the run is on a cluster
	harvests  []harvest // of the last update
	guard     guard
	ctx       context.Context
}

// position is how far a run has come.
type position struct{ Update, Steps, Episodes int }

func newTrainer(s *Settings, start *policy.Policy, others cast, at position, options Options) (*trainer, error) {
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
	t := &trainer{
		settings: s, position: at, learner: learner, average: clonePolicy(learner), optimizer: newAdam(len(learner.Weights)),
		league: league{leagueState: leagueState{Current: payoff{}, NextUpdate: s.lessons() + s.League.Every}},
	}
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
	t.home = newLocalSite(s, planned, t.teacher, cmp.Or(options.Workers, runtime.GOMAXPROCS(0)))
	if options.Cluster != nil {
		t.site = newClusterSite(t.home)
		return t, nil
	}
	t.site = t.home
	return t, t.home.hire(t.home.variants(t.Update))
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
	for _, s := range t.home.shards {
		s.setContext(ctx)
	}
}

// iterate is one update: collect, estimate advantages, learn, and report.
func (t *trainer) iterate(recordAll bool) (Update, error) {
	now := t.settings.schedule(t.Update)
	r := &round{schedule: now, update: t.Update, learner: t.learner, anchor: t.anchorFor(now), league: &t.league, recordAll: recordAll}
	var err error
	if t.harvests, err = t.site.play(r); err != nil {
		return Update{}, err
	}
	report := t.summarise()

	report.LearningRate, report.EntropyWeight = now.Rate, now.Entropy
	loss := t.loss(now, report.Steps-t.Steps)
	var losses lossTotals
	for step := range t.settings.PPO.steps() {
		gradient, stats, err := t.site.learn(r, step, loss)
		if err != nil {
			return Update{}, err
		}
		if err := t.descend(gradient, stats, float64(report.LearningRate), &losses); err != nil {
			return Update{}, err
		}
	}
	losses.fill(&report)

	t.rateGames()
	t.position = position{report.Update, report.Steps, report.Episodes}
	kernels.Lerp(t.average.Weights, t.learner.Weights, t.settings.schedule(t.Update).Average)
	if t.Update == t.settings.lessons() {
		t.dropAnchor()
	}
	if t.Update >= t.league.NextUpdate {
		t.league.enrol(t.learner, t.average, t.position, t.settings.League)
	}
	if t.settings.inWarmup(r.update) && !t.settings.inWarmup(t.Update) {
		err = t.site.endWarmup()
		t.setContext(t.ctx)
	}
	return report, err
}

// steps is the number of minibatches in an update.
func (p PPOSettings) steps() int { return p.Epochs * p.Minibatches }

// rateGames passes the games of the update to the league.
func (t *trainer) rateGames() {
	for _, h := range t.harvests {
		for _, game := range h.finished {
			t.league.note(game)
		}
	}
}

// loss makes a minibatch's gradient a mean over its steps, as if none had been
// thinned out.
func (t *trainer) loss(now schedule, steps int) policy.Loss {
	ppo, kept := t.settings.PPO, 0
	for _, h := range t.harvests {
		kept += h.kept
	}
	thinned := float32(steps) / float32(max(kept, 1))
	return policy.Loss{
		Clip: float32(ppo.Clip), Value: float32(ppo.Value),
		Entropy: now.Entropy * thinned, Imitation: now.Imitation * thinned, AnchorWeight: now.Anchor * thinned,
		Scale: float32(ppo.Minibatches) / float32(max(steps, 1)),
	}
}

// descend takes a step, unless the gradient is not finite.
func (t *trainer) descend(gradient []float32, stats []policy.Stats, rate float64, losses *lossTotals) error {
	norm := math.Sqrt(kernels.SumSquares(gradient))
	if !isFinite(norm) {
		losses.skipped++
		return t.guard.skip(t.site.findNaN())
	}
	t.guard.skippedInARow = 0
	losses.add(stats, norm)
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

func (t *trainer) close() error { return t.site.close() }
