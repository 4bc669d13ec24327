package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
	"github.com/salvo/salvo/train/internal/league"
	"github.com/salvo/salvo/train/internal/ppo"
	"github.com/salvo/salvo/train/internal/remote"
)

// Labels of the random streams that come from a run's seed.
const (
	weightStream = iota
	shardStream
	scoreStream
	attackStream
)

// trainer joins a PPO learner, its league and their shards. It knows nothing of clocks or files.
type trainer struct {
	settings *Settings
	plan     *plan
	position
	learner   *ppo.Learner
	exploiter *ppo.Learner // nil but in an attack, while the learner rests
	league    *league.League
	shards    league.Shards
	workers   int

	faults, skips int // so far in this process
}

// position is how far a run has come.
type position struct{ Update, Steps, Episodes int }

// iteration is what comes of one update.
type iteration struct {
	report   Update
	finished int // games
	recorded []datasets.Game
	warnings []string
}

// newTrainer returns one at the start of a run, whose shards have yet to be loaded.
func newTrainer(s *Settings, start *policy.Policy, named namedAgents, options Options) (t *trainer, err error) {
	t = &trainer{settings: s, workers: cmp.Or(options.Workers, runtime.GOMAXPROCS(0))}
	if t.plan, err = s.plan(); err != nil {
		return nil, err
	}
	if start != nil {
		if err := s.checkStart(start); err != nil {
			return nil, err
		}
	}
	if t.league, err = league.New(named.opponents, s.Env()); err != nil {
		return nil, err
	}
	t.plan.TeacherAgent, t.league.NextUpdate = named.teacher, t.plan.ImitationUpdates()+s.League.Every
	t.league.ForStakes = t.plan.ResultWeight <= 0
	if options.Cluster == nil {
		t.shards, err = league.NewLocal(&t.plan.Setup, t.workers), t.plan.checkMemory(t.plan.MostShards())
	} else if err = t.plan.checkMemory(0); err == nil {
		t.shards, err = t.remoteShards(named, options)
	}
	if err != nil {
		return nil, err
	}
	if t.learner, err = ppo.NewLearner(t.plan.Config, t.firstPolicy(start, named)); err != nil {
		return nil, err
	}
	if s.Temperature != 1 {
		t.learner.Average.Temperature = s.Temperature
	}
	if start != nil {
		t.learner.SetAnchor()
	} else {
		t.learner.ClearValues()
	}
	return t, nil
}

// firstPolicy also lists the opponents that the run is to meet.
func (t *trainer) firstPolicy(start *policy.Policy, named namedAgents) *policy.Policy {
	s, first := t.settings, t.plan.untrained.Clone()
	inherit(first, start)
	if s.League.Share > 0 {
		first.Opponents = addMet(first.Opponents, s.game(), s.League.Opponents)
	}
	if named.teacher != nil {
		first.Opponents = addMet(first.Opponents, s.game(), []string{s.Teacher.Agent})
	}
	return first
}

// noteVariants lists in the policy the rules that the next update is played under. A variant
// that takes whole shards may have none until the batch has grown.
func (t *trainer) noteVariants() {
	games, met := t.settings.PPO.Games, map[env.Rules]bool{}
	for place := range t.plan.ShardsAt(t.Update) * games {
		if rules := t.plan.Env(t.Update, place/games, place%games).Rules; !met[rules] {
			met[rules] = true
			t.learner.Policy.AddVariant(rules)
			t.learner.Average.AddVariant(rules)
		}
	}
}

// load adds to some shards as many new ones as the next update needs, and puts them to work.
func (t *trainer) load(saved []league.SavedShard) error {
	for i := len(saved); i < t.plan.ShardsAt(t.Update); i++ {
		random := rng.New(t.settings.Seed, shardStream, uint64(i))
		saved = append(saved, league.SavedShard{Random: uint64(random), Past: league.Nobody, Tables: make([]league.SavedGame, t.settings.PPO.Games)})
	}
	t.noteVariants()
	return t.shards.Load(t.Update, saved, t.league)
}

// active is the learner that the next update is for.
func (t *trainer) active() *ppo.Learner { return cmp.Or(t.exploiter, t.learner) }

// iterate is one update of PPO, and what it does to the league. It records so many more
// games, or all.
func (t *trainer) iterate(ctx context.Context, record int, recordAll bool) (done iteration, err error) {
	t.shards.Begin(ctx, league.Round{
		Update: t.Update, League: t.league, Taught: t.active().Schedule(t.active().Updates).Imitation > 0, Record: record, RecordAll: recordAll,
	})
	stats, err := t.updateOrUndo()
	if err != nil {
		return done, err
	}
	results := t.shards.Results()
	done, turns := t.gather(results, stats)
	t.league.Note(results)
	t.position = position{t.Update + 1, t.Steps + stats.Rollout.Steps, t.Episodes + done.finished}
	done.report = newUpdate(t.position, stats, done.finished, turns)
	if done.report.Attack = t.exploiter != nil; t.exploiter == nil && t.Update >= t.league.NextUpdate {
		t.league.AddSnapshot(t.learner.Policy, t.learner.Average, t.Update, t.Steps, t.settings.League)
	}
	if done.report.Exploit, err = t.steerAttacks(ctx); err != nil {
		return done, err
	}
	return done, t.reshape()
}

// updateOrUndo leaves no trace of an update that a cluster has left half done, so that the
// run can be saved.
func (t *trainer) updateOrUndo() (ppo.Stats, error) {
	l := t.active()
	if _, isLocal := t.shards.(*league.Local); isLocal {
		return l.Update(t.shards)
	}
	weights, optimizer, scale := slices.Clone(l.Policy.Weights), l.Optimizer, l.Scale
	optimizer.Mean, optimizer.Square = slices.Clone(optimizer.Mean), slices.Clone(optimizer.Square)
	stats, err := l.Update(t.shards)
	if errors.Is(err, remote.ErrAbandoned) {
		l.Policy.Weights, l.Optimizer, l.Scale = weights, optimizer, scale
	}
	return stats, err
}

// gather collects the shards' games and troubles. Of a trouble that repeats, only the 1st,
// 2nd, 4th and so on get a warning.
func (t *trainer) gather(shards []league.Results, stats ppo.Stats) (done iteration, turns int) {
	warn := func(count *int, format, cause string) {
		if *count++; *count&(*count-1) == 0 {
			done.warnings = append(done.warnings, fmt.Sprintf(format, *count, cause))
		}
	}
	for range stats.Skipped {
		warn(&t.skips, "skipped a gradient that was NaN or infinite (%d so far): %s", stats.Rollout.NaN)
	}
	for shard, results := range shards {
		for _, fault := range results.Faults {
			warn(&t.faults, "an opponent had a fault (in %d games so far): %s", fault)
		}
		for _, game := range results.Finished {
			done.finished, turns = done.finished+1, turns+game.Turns
		}
		for _, game := range results.Recorded {
			record := &env.Record{Rules: t.plan.Env(t.Update, shard, game.Game).Rules, Seed: game.Seed, Agents: game.Agents, Turns: game.Turns}
			done.recorded = append(done.recorded, datasets.Game{Record: record, Updates: game.Updates})
		}
	}
	return done, turns
}

// reshape adds shards when the batch grows. At the end of a warm-up it gives up the games in
// flight for new ones under the real rules.
func (t *trainer) reshape() error {
	warm := t.Update == t.plan.WarmupUpdates
	if !warm && t.plan.ShardsAt(t.Update) == t.plan.ShardsAt(t.Update-1) {
		return nil
	}
	saved, err := t.shards.Save()
	if err != nil {
		return err
	}
	for i := 0; warm && i < len(saved); i++ {
		clear(saved[i].Tables)
	}
	return t.load(saved)
}

// best is the policy to play with.
func (t *trainer) best() *policy.Policy {
	if stronger := t.league.Best(); stronger != nil {
		return stronger.Average
	}
	return t.learner.Average
}
