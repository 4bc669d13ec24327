package train

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/kernels"
	"github.com/salvo/salvo/internal/remote"
)

// clusterSite has the shards run by a cluster's workers.
type clusterSite struct {
	ctx  context.Context
	stop context.CancelFunc
	job  remote.Job // nil until the shards are on offer
	home *localSite // it has no shards, and lends its cores

	saved   []savedShard // as the update began
	played  []playedShard
	members map[int]*member
	start   []float32 // the learner's weights as the update began

	holders []string         // for each bundle, the worker that is known to have it up to date
	known   map[string][]int // the members that each worker is known to have

	sums              []remote.Vector // for each bundle, unless an earlier one includes it
	learned           []learnedShard
	gradient, scratch []float32
	nan               string
}

func (c *clusterSite) play(r *round) ([]harvest, error) {
	c.members = byID(slices.Concat(r.league.members(), c.rivals()))
	c.start = append(c.start[:0], r.learner.Weights...)
	maps.DeleteFunc(c.known, func(worker string, _ []int) bool { return !slices.Contains(c.holders, worker) })
	if err := c.exchange(r, playStep, policy.Loss{}); err != nil {
		return nil, err
	}
	harvests, errs := make([]harvest, len(c.played)), make([]error, len(c.played))
	c.home.crew.Do(len(harvests), func(w, i int) {
		harvests[i] = c.played[i].harvest(c.members)
		harvests[i].episodes, errs[i] = c.home.encode(c.home.workers[w], r.update, i, c.played[i].Recorded)
	})
	return harvests, cmp.Or(errs...)
}

func (c *clusterSite) learn(r *round, step int, loss policy.Loss) ([]float32, []policy.Stats, error) {
	clear(c.sums)
	c.nan = ""
	if err := c.exchange(r, step, loss); err != nil {
		return nil, nil, err
	}
	c.home.eachSlice(func(from, to int) {
		c.sums[0][4*from:].CopyTo(c.gradient[from:to])
		for _, sum := range c.sums[1:] {
			if sum != nil {
				sum[4*from:].CopyTo(c.scratch[from:to])
				kernels.Add(c.gradient[from:to], c.scratch[from:to])
			}
		}
	})
	stats := make([]policy.Stats, len(c.learned))
	for i, learned := range c.learned {
		stats[i] = learned.Stats
		if step == c.home.settings.PPO.steps()-1 { // only now is the update sure to count
			c.saved[i] = c.played[i].State
			c.saved[i].Random = learned.Random
		}
	}
	return c.gradient, stats, nil
}

func (c *clusterSite) exchange(r *round, step int, loss policy.Loss) error {
	weights := lossWeights{loss.Clip, loss.Entropy, loss.Value, loss.Imitation, loss.AnchorWeight, loss.Scale}
	err := c.job.Exchange(c.ctx, func(worker string, bundles []int) (remote.Request, error) {
		return c.ask(worker, r, &order{Update: r.update, Step: step, Bundles: bundles, Loss: weights})
	})
	if err != nil && c.ctx.Err() != nil {
		return errAbandoned
	}
	return err
}

// ask counts on nothing that the worker had until it answers. If it never does, the
// next order for these bundles hands them over afresh.
func (c *clusterSite) ask(worker string, r *round, o *order) (request remote.Request, err error) {
	missing := slices.DeleteFunc(slices.Clone(o.Bundles), func(bundle int) bool { return c.holders[bundle] == worker })
	c.setHolder(o.Bundles, "")
	for bundle, holder := range c.holders {
		if holder == worker {
			o.Keep = append(o.Keep, bundle)
		}
	}
	known := c.known[worker]
	delete(c.known, worker)
	var vectors [][]float32
	if o.Step == playStep || len(missing) > 0 {
		if o.Briefing, err = c.brief(r, known, missing); err != nil {
			return request, err
		}
		known, vectors = slices.Collect(maps.Keys(c.members)), [][]float32{c.start}
		if r.anchor != nil {
			vectors = append(vectors, r.anchor.Weights)
		}
	}
	if o.Step > 0 {
		vectors = append(vectors, r.learner.Weights)
	}
	request.Data, err = remote.Encode(o, vectors...)
	request.Stored = len(missing) > 0
	request.Accept = func(message []byte) (steps int, err error) {
		if steps, err = c.accept(o, message); err == nil {
			c.setHolder(o.Bundles, worker)
			c.known[worker] = known
		}
		return steps, err
	}
	return request, err
}

func (c *clusterSite) setHolder(bundles []int, worker string) {
	for _, bundle := range bundles {
		c.holders[bundle] = worker
	}
}

func (c *clusterSite) brief(r *round, known, missing []int) (*briefing, error) {
	members := r.league.members()
	b := &briefing{Schedule: r.schedule, Anchored: r.anchor != nil, RecordAll: r.recordAll, InPlay: len(members)}
	for _, m := range c.members {
		if !slices.Contains(members, m) {
			members = append(members, m)
		}
	}
	for i, m := range members {
		sent := sentMember{ID: m.ID, Update: m.Update, Name: m.Name, Recent: m.Recent}
		if i >= len(r.league.named) && !slices.Contains(known, m.ID) {
			var err error
			if sent.Policy, err = m.network.Encode(); err != nil {
				return nil, err
			}
		}
		b.Members = append(b.Members, sent)
	}
	for i, saved := range c.saved {
		if saved.RecordNext {
			b.RecordNext = append(b.RecordNext, i)
		}
	}
	for _, i := range c.home.settings.PPO.shardsOf(missing) {
		b.Handed = append(b.Handed, handedShard{i, c.saved[i]})
	}
	return b, nil
}

func (c *clusterSite) accept(o *order, message []byte) (steps int, err error) {
	var a answer
	sums, err := remote.DecodeVectors(message, &a, len(c.gradient))
	switch {
	case err != nil:
		return 0, err
	case a.Update != o.Update || a.Step != o.Step:
		return 0, fmt.Errorf("it is for step %d of update %d, not step %d of update %d", a.Step, a.Update, o.Step, o.Update)
	case a.Failure != "":
		return 0, remote.Failure(a.Failure)
	case o.Step == playStep:
		return c.acceptPlay(o, a.Played)
	}
	shards, added := c.home.settings.PPO.shardsOf(o.Bundles), max(leading(o.Bundles), 1)
	if len(a.Learned) != len(shards) || len(sums) != len(o.Bundles)-added+1 {
		return 0, fmt.Errorf("%d gradients and the figures of %d shards do not fit the bundles %v", len(sums), len(a.Learned), o.Bundles)
	}
	for i, bundle := range slices.Concat(o.Bundles[:1], o.Bundles[added:]) {
		c.sums[bundle] = sums[i]
	}
	for i, shard := range shards {
		c.learned[shard] = a.Learned[i]
	}
	c.nan = cmp.Or(c.nan, a.NaN)
	return 0, nil
}

func (c *clusterSite) acceptPlay(o *order, played []playedShard) (steps int, err error) {
	s := c.home.settings
	shards := s.PPO.shardsOf(o.Bundles)
	if len(played) != len(shards) {
		return 0, fmt.Errorf("it is for %d shards, not %d", len(played), len(shards))
	}
	for i, shard := range shards {
		if err := played[i].check(s, c.home.variants(o.Update), shard, c.members); err != nil {
			return 0, fmt.Errorf("shard %d: %w", shard, err)
		}
	}
	for i, shard := range shards {
		c.played[shard] = played[i]
		steps += played[i].Steps
	}
	return steps, nil
}
