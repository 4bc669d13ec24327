package train

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/internal/remote"
)

// errAbandoned ends an update on a cluster, which unlike a local one may never finish.
var errAbandoned = errors.New("the update was abandoned")

func newClusterSite(home *localSite) *clusterSite {
	s, size := home.settings, len(home.plan.untrained.Weights)
	c := &clusterSite{
		home: home, played: make([]playedShard, s.PPO.Shards), learned: make([]learnedShard, s.PPO.Shards),
		holders: make([]string, s.PPO.bundles()), known: map[string][]int{},
		sums: make([]remote.Vector, s.PPO.bundles()), gradient: make([]float32, size), scratch: make([]float32, size),
	}
	for i := range s.PPO.Shards {
		c.saved = append(c.saved, savedShard{Random: uint64(s.shardRandom(i)), Past: nobody, Tables: make([]savedTable, s.PPO.Games)})
	}
	for i := range home.workers {
		home.workers[i] = &worker{} // it only encodes
	}
	return c
}

func (r *run) offerShards(ctx context.Context, c *clusterSite) error {
	offer, err := r.offer()
	if err != nil {
		return err
	}
	if c.job, err = remote.Open(ctx, r.options.Cluster, offer); err != nil {
		return err
	}
	c.ctx, c.stop = context.WithCancel(ctx)
	if r.Goal.Elapsed > 0 {
		go c.giveUpAt(r.clock, r.Goal.Elapsed-r.earlier)
	}
	return nil
}

func (t *trainer) offer() (offer remote.Offer, err error) {
	s := t.settings
	offer = remote.Offer{Kind: trainingKind, About: "training in " + s.game(), Unit: "steps", Parts: s.PPO.bundles()}
	var others []agents.Agent
	for _, m := range t.league.named {
		others = append(others, m.agent)
	}
	if t.teacher != nil {
		others = append(others, t.teacher.agent)
	}
	packed, programs, err := agents.Pack(s.game(), others)
	if err != nil {
		return offer, err
	}
	named := len(t.league.named)
	if offer.Spec, err = remote.Encode(trainingSpec{s.game(), s.TOML(), packed[:named], packed[named:]}); err != nil {
		return offer, err
	}
	offer.Programs = programs
	offer.Proof, err = s.proof()
	return offer, err
}

// giveUpAt keeps a run that has no workers from waiting beyond its time.
func (c *clusterSite) giveUpAt(clock *awakeClock, limit time.Duration) {
	for ticks := time.Tick(heartbeat); clock.now() < limit || c.job.Cores() > 0; {
		select {
		case <-ticks:
		case <-c.ctx.Done():
			return
		}
	}
	c.stop()
}

// iterateOrUndo leaves no trace of an abandoned update, so that the run can be saved.
func (t *trainer) iterateOrUndo(recordAll bool) (Update, error) {
	if t.site == t.home {
		return t.iterate(recordAll)
	}
	weights, guard := slices.Clone(t.learner.Weights), t.guard
	optimizer := adam{slices.Clone(t.optimizer.Mean), slices.Clone(t.optimizer.Square), t.optimizer.Steps}
	report, err := t.iterate(recordAll)
	if errors.Is(err, errAbandoned) {
		t.learner.Weights, t.optimizer, t.guard = weights, optimizer, guard
	}
	return report, err
}

func (c *clusterSite) findNaN() string { return c.nan }

func (c *clusterSite) recording() bool {
	return slices.ContainsFunc(c.saved, func(s savedShard) bool {
		return s.RecordNext || slices.ContainsFunc(s.Tables, func(t savedTable) bool { return t.Seating.Recorded })
	})
}

func (c *clusterSite) recordNext(shard int) { c.saved[shard].RecordNext = true }

func (c *clusterSite) endWarmup() error {
	for i := range c.saved {
		clear(c.saved[i].Tables)
		c.saved[i].RecordNext = false
	}
	clear(c.holders)
	return nil
}

func (c *clusterSite) rivals() (rivals []*member) {
	for _, saved := range c.saved {
		for _, id := range saved.rivals() {
			rivals = append(rivals, c.members[id])
		}
	}
	return rivals
}

func (c *clusterSite) save() ([]savedShard, error) { return c.saved, nil }

func (c *clusterSite) restore(saved []savedShard, members map[int]*member) error {
	if slices.ContainsFunc(saved, func(s savedShard) bool { return s.check(c.home.settings, members) != nil }) {
		return errMisfit
	}
	c.saved, c.members = saved, members
	return nil
}

func (c *clusterSite) close() error {
	if c.job == nil {
		return nil
	}
	c.stop()
	return c.job.Close()
}
