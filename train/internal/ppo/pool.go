package ppo

import (
	"cmp"
	"slices"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/kernels"
	"github.com/salvo/salvo/internal/parallel"
)

// Pool spreads the parts of a batch over some workers.
type Pool struct {
	// Admit, if it is not nil, runs each part once a core is free for it.
	Admit func(part func() error) error

	loops     *parallel.Pool
	workers   []Worker
	gradients [][]float32
}

// NewPool is for at least one worker.
func NewPool(workers int) *Pool {
	return &Pool{loops: parallel.New(workers), workers: make([]Worker, workers)}
}

// Each runs a job for each of so many parts, and returns the error of the first that has one.
func (p *Pool) Each(parts int, job func(w *Worker, part int) error) error {
	errs := make([]error, parts)
	p.loops.Do(parts, func(worker, part int) {
		if p.Admit == nil {
			errs[part] = job(&p.workers[worker], part)
		} else {
			errs[part] = p.Admit(func() error { return job(&p.workers[worker], part) })
		}
	})
	return cmp.Or(errs...)
}

// Gradients has a job write the gradient of each part, into a vector that is the pool's.
func (p *Pool) Gradients(parts, size int, job func(w *Worker, part int, gradient []float32) (policy.Stats, error)) ([][]float32, []policy.Stats, error) {
	for len(p.gradients) < parts {
		p.gradients = append(p.gradients, make([]float32, size))
	}
	stats := make([]policy.Stats, parts)
	return p.gradients[:parts], stats, p.Each(parts, func(w *Worker, part int) (err error) {
		stats[part], err = job(w, part, p.gradients[part])
		return err
	})
}

// Sum adds vectors up in order, into the first.
func (p *Pool) Sum(vectors [][]float32) []float32 {
	sum, pieces := vectors[0], len(p.workers)
	if len(vectors) > 1 {
		p.loops.Do(pieces, func(_, piece int) {
			from, to := piece*len(sum)/pieces, (piece+1)*len(sum)/pieces
			for _, vector := range vectors[1:] {
				kernels.Add(sum[from:to], vector[from:to])
			}
		})
	}
	return sum
}

// SumBundles adds up each run of so many vectors.
func (p *Pool) SumBundles(vectors [][]float32, size int) (sums [][]float32) {
	for bundle := range slices.Chunk(vectors, size) {
		sums = append(sums, p.Sum(bundle))
	}
	return sums
}

// SumStats adds up those of the parts.
func SumStats(parts []policy.Stats) (sum policy.Stats) {
	for _, part := range parts {
		sum.Add(part)
	}
	return sum
}

// Local is [Shards] in this process.
type Local struct {
	*Pool
	Shards []*Shard
}

// Rollout implements [Shards].
func (l *Local) Rollout(round *Round) (sum RolloutStats, err error) {
	parts := make([]RolloutStats, len(l.Shards))
	err = l.Each(len(parts), func(w *Worker, i int) (err error) {
		parts[i], err = l.Shards[i].Rollout(w, round)
		return err
	})
	for _, part := range parts {
		sum.Add(part)
	}
	return sum, err
}

// Gradient implements [Shards].
func (l *Local) Gradient(round *Round, minibatch int, loss Loss) ([]float32, policy.Stats, error) {
	parts, stats, err := l.Gradients(len(l.Shards), len(round.Policy.Weights), func(w *Worker, i int, gradient []float32) (policy.Stats, error) {
		return l.Shards[i].Gradient(w, round, minibatch, loss, gradient)
	})
	return l.Sum(l.SumBundles(parts, l.Shards[0].config.PPO.Bundle)), SumStats(stats), err
}
