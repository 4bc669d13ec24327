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

// eachShard runs a job for every shard, spread over the workers, and returns
// the error of the first shard that has one.
func (t *trainer) eachShard(job func(*worker, *shard) error) error {
	t.crew.Do(len(t.shards), func(w, s int) { t.shards[s].err = job(t.workers[w], t.shards[s]) })
	for _, s := range t.shards {
		if s.err != nil {
			return s.err
		}
	}
	return nil
}

// eachSlice gives each worker a range of the weights, for work that treats every
// weight alone.
func (t *trainer) eachSlice(job func(from, to int)) {
	size, parts := len(t.learner.Weights), len(t.workers)
	t.crew.Do(parts, func(_, part int) { job(part*size/parts, (part+1)*size/parts) })
}
