package train

import (
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
)

// worker is the scratch space of one goroutine. It holds nothing that a result
// depends on, so any worker may run any shard.
type worker struct {
	layout   env.Layout
	capacity int
	networks map[networkKey]*policy.Network
	encoder  *datasets.Encoder
}

type networkKey struct {
	policy.Architecture
	temperature float64
	spare       bool
}

// network returns the worker's network of a policy's shape, set to its weights.
// The spare one can be in use beside it.
func (w *worker) network(p *policy.Policy, spare bool) (*policy.Network, error) {
	key := networkKey{p.Architecture, p.Temperature, spare}
	network := w.networks[key]
	if network == nil {
		var err error
		if network, err = p.NewNetwork(w.layout, w.capacity); err != nil {
			return nil, err
		}
		w.networks[key] = network
	}
	network.SetWeights(p.Weights)
	return network, nil
}

// equip makes workers for shards like this one.
func (l *localSite) equip(like *shard) {
	ppo, rows := l.settings.PPO, like.live.Rows()
	capacity := max(rows, (rows*ppo.Horizon+ppo.Minibatches-1)/ppo.Minibatches)
	for i := range l.workers {
		l.workers[i] = &worker{layout: like.live.Layout, capacity: capacity, networks: map[networkKey]*policy.Network{}}
	}
}

// eachShard runs a job for every shard, spread over the workers, and returns
// the error of the first shard that has one.
func (l *localSite) eachShard(job func(*worker, *shard) error) error {
	if len(l.shards) == 0 {
		return nil
	}
	l.crew.Do(len(l.shards), func(w, s int) { l.shards[s].err = job(l.workers[w], l.shards[s]) })
	for _, s := range l.shards {
		if s.err != nil {
			return s.err
		}
	}
	return nil
}

// eachSlice gives each worker a range of the weights, for work that treats every
// weight alone.
func (l *localSite) eachSlice(job func(from, to int)) {
	size, parts := len(l.plan.untrained.Weights), len(l.workers)
	l.crew.Do(parts, func(_, part int) { job(part*size/parts, (part+1)*size/parts) })
}
