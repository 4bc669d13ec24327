package train

import (
	"errors"
	"fmt"
	"slices"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/crew"
	"github.com/salvo/salvo/internal/kernels"
)

// site is where a run's shards are: in this process, or on a cluster. Its results
// are in the order of the shards.
type site interface {
	play(r *round) ([]harvest, error)
	// learn adds up the gradients of a minibatch. Steps count on through the epochs.
	learn(r *round, step int, loss policy.Loss) ([]float32, []policy.Stats, error)
	// findNaN says where the last gradient went wrong, if it can tell.
	findNaN() string

	recording() bool
	recordNext(shard int)
	// endWarmup gives up the games in flight for new ones under the real rules.
	endWarmup() error
	// rivals lists the members that the shards refer to, with repeats and nils.
	rivals() []*member
	save() ([]savedShard, error)
	restore(saved []savedShard, members map[int]*member) error
	close() error
}

// harvest is what the trainer needs to know of one shard's play in an update.
type harvest struct {
	steps, kept         int
	advantages, returns moments
	finished            []finishedGame
	faults              []error
	episodes            []*datasets.Episode
}

// localSite runs shards on this process's cores.
type localSite struct {
	settings *Settings
	plan     plan
	teacher  *member
	shards   []*shard
	workers  []*worker
	crew     *crew.Crew
}

func newLocalSite(s *Settings, planned plan, teacher *member, workers int) *localSite {
	workers = min(workers, s.PPO.Shards)
	return &localSite{settings: s, plan: planned, teacher: teacher, workers: make([]*worker, workers), crew: crew.New(workers)}
}

// variants are the rules of the update after so many.
func (l *localSite) variants(updates int) []env.Config {
	if l.settings.inWarmup(updates) {
		return []env.Config{l.plan.warmup}
	}
	return l.plan.variants
}

func (l *localSite) newShard(index int, variants []env.Config) (*shard, error) {
	return newShard(index, l.settings, variants, l.teacher, len(l.plan.untrained.Weights))
}

// hire makes all the shards, and their workers.
func (l *localSite) hire(variants []env.Config) error {
	l.shards = nil
	for i := range l.settings.PPO.Shards {
		created, err := l.newShard(i, variants)
		if err != nil {
			return err
		}
		l.shards = append(l.shards, created)
	}
	l.equip(l.shards[0])
	return nil
}

func (l *localSite) play(r *round) ([]harvest, error) {
	harvests := make([]harvest, len(l.shards))
	return harvests, l.eachShard(func(w *worker, s *shard) (err error) {
		if err := s.collect(w, r); err != nil {
			return err
		}
		harvests[s.index] = harvest{steps: len(s.steps), kept: len(s.order), advantages: s.advantages, returns: s.returns, finished: s.finished, faults: s.faults}
		harvests[s.index].episodes, err = l.encode(w, r.update, s.index, s.recorded)
		return err
	})
}

func (l *localSite) learn(r *round, step int, loss policy.Loss) ([]float32, []policy.Stats, error) {
	if err := l.eachShard(func(w *worker, s *shard) error { return s.learn(w, r, step, loss) }); err != nil {
		return nil, nil, err
	}
	stats := make([]policy.Stats, len(l.shards))
	for i, s := range l.shards {
		stats[i] = s.stats
	}
	return l.addUp(l.settings.PPO.bundles())[0], stats, nil
}

// addUp adds the gradients within each bundle, and then those of the leading bundles,
// always in order. It returns the sums that are left.
func (l *localSite) addUp(leading int) (sums [][]float32) {
	bundles := slices.Collect(slices.Chunk(l.shards, l.settings.PPO.Bundle))
	l.eachSlice(func(from, to int) {
		for i, bundle := range bundles {
			sum := bundle[0].gradient[from:to]
			for _, s := range bundle[1:] {
				kernels.Add(sum, s.gradient[from:to])
			}
			if i > 0 && i < leading {
				kernels.Add(bundles[0][0].gradient[from:to], sum)
			}
		}
	})
	for i, bundle := range bundles {
		if i == 0 || i >= leading {
			sums = append(sums, bundle[0].gradient)
		}
	}
	return sums
}

func (p PPOSettings) bundles() int { return (p.Shards + p.Bundle - 1) / p.Bundle }

func (l *localSite) findNaN() string {
	for _, s := range l.shards {
		if found := s.findNaN(); found != "" {
			return fmt.Sprintf("in shard %d, %s", s.index, found)
		}
	}
	return ""
}

func (l *localSite) recording() bool { return slices.ContainsFunc(l.shards, (*shard).recording) }

func (l *localSite) recordNext(shard int) { l.shards[shard].recordNext = true }

func (l *localSite) endWarmup() error {
	old := l.shards
	if err := errors.Join(l.close(), l.hire(l.plan.variants)); err != nil {
		return err
	}
	for i, s := range l.shards {
		s.random, s.past = old[i].random, old[i].past
	}
	return nil
}

func (l *localSite) rivals() (rivals []*member) {
	for _, s := range l.shards {
		rivals = append(rivals, s.past)
		for _, t := range s.tables {
			if t.playing {
				rivals = append(rivals, t.rival)
			}
		}
	}
	return rivals
}

func (l *localSite) save() ([]savedShard, error) {
	saved := make([]savedShard, len(l.shards))
	return saved, l.eachShard(func(_ *worker, s *shard) (err error) {
		saved[s.index], err = s.save()
		return err
	})
}

func (l *localSite) restore(saved []savedShard, members map[int]*member) error {
	return l.eachShard(func(_ *worker, s *shard) error { return s.restore(saved[s.index], members) })
}

func (l *localSite) close() error {
	return l.eachShard(func(_ *worker, s *shard) error { return s.close() })
}
