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

// moveToCluster hands the shards over to the workers.
func (r *run) moveToCluster(ctx context.Context) error {
	offer, err := r.offer()
	if err != nil {
		return err
	}
	saved, err := r.home.save()
	if err != nil {
		return err
	}
	job, err := r.options.Cluster.Open(ctx, offer)
	if err != nil {
		return err
	}
	size := len(r.learner.Weights)
	c := &clusterSite{
		job: job, home: r.home, saved: saved, members: byID(r.home.rivals()),
		played: make([]playedShard, len(saved)), learned: make([]learnedShard, len(saved)),
		holders: make([]string, offer.Parts), known: map[string][]int{},
		sums: make([]remote.Vector, offer.Parts), gradient: make([]float32, size), scratch: make([]float32, size),
	}
	c.ctx, c.stop = context.WithCancel(ctx)
	if r.Goal.Elapsed > 0 {
		go c.giveUpAt(r.clock, r.Goal.Elapsed-r.earlier)
	}
	err = r.home.close()
	r.site, r.home.shards = c, nil
	return err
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
	packed, programs, err := remote.PackAgents(s.game(), others)
	if err != nil {
		return offer, err
	}
	named := len(t.league.named)
	if offer.Spec, err = remote.Encode(trainingSpec{s.game(), s.TOML(), packed[:named], packed[named:]}); err != nil {
		return offer, err
	}
	offer.Programs = programs
	offer.Proof, err = t.home.proof()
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
