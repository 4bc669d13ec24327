package imitate

import (
	"cmp"
	"errors"
	"slices"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/kernels"
	"github.com/salvo/salvo/train/internal/ppo"
)

// learner takes a policy down the gradients of batches of examples, with the pool and the
// optimiser of PPO. A batch is cut into a fixed number of shards, whatever the workers.
type learner struct {
	Policy *policy.Policy
	Adam   ppo.Optimizer

	pool   *ppo.Pool
	shards []shard
}

// shard has room for some examples of one layout, in the form that a network reads.
type shard struct {
	layout  *layout
	samples policy.Samples
	rows    []int32
	scratch []float32 // a gradient
}

func newLearner(p *policy.Policy, shards, workers int) learner {
	return learner{Policy: p, Adam: ppo.NewOptimizer(len(p.Weights)), pool: ppo.NewPool(min(workers, shards)), shards: make([]shard, shards)}
}

// learn takes one step down the mean loss of a label, plus that of a value.
func (l *learner) learn(batch []*example, rate float64, c *Config) (policy.Stats, error) {
	labels := 0
	for _, e := range batch {
		labels += e.labeled
	}
	slices.SortStableFunc(batch, func(a, b *example) int { return cmp.Compare(a.layout.key, b.layout.key) })
	gradient, stats, err := l.gradient(batch, policy.Loss{Scale: 1, Imitation: 1 / float32(labels), Value: float32(c.Value) / float32(len(batch))})
	if err != nil {
		return stats, err
	}
	if _, finite := l.Adam.Step(l.pool, l.Policy.Weights, gradient, c.MaxGradient, rate); !finite {
		return stats, errors.New("the gradient is not finite: lower imitate.learning_rate, or look for huge numbers in the dataset")
	}
	return stats, nil
}

func (l *learner) measure(examples []*example) (policy.Stats, error) {
	_, stats, err := l.gradient(examples, policy.Loss{})
	return stats, err
}

func (l *learner) gradient(examples []*example, loss policy.Loss) ([]float32, policy.Stats, error) {
	count, shards := len(examples), len(l.shards)
	return l.pool.TotalGradient(shards, len(l.Policy.Weights), func(w *ppo.Worker, i int, gradient []float32) (policy.Stats, error) {
		return l.shards[i].gradient(w, l.Policy, examples[i*count/shards:(i+1)*count/shards], loss, gradient)
	})
}

func (s *shard) gradient(w *ppo.Worker, p *policy.Policy, examples []*example, loss policy.Loss, gradient []float32) (sum policy.Stats, err error) {
	clear(gradient)
	if s.scratch == nil {
		s.scratch = make([]float32, len(gradient))
	}
	for len(examples) > 0 {
		rows := s.load(examples)
		network, err := w.Network(p, s.layout.Layout)
		if err != nil {
			return sum, err
		}
		stats, err := network.Gradient(s.samples, rows, loss, s.scratch)
		if err != nil {
			return sum, err
		}
		kernels.Add(gradient, s.scratch)
		sum.Add(stats)
		examples = examples[len(rows):]
	}
	return sum, nil
}

// load takes as many examples from the first on as fit and have its layout.
func (s *shard) load(examples []*example) (rows []int32) {
	const mostRows, mostFeatures = 64, 1 << 17
	if l := examples[0].layout; s.layout == nil || s.layout.key != l.key {
		room := min(max(mostFeatures/l.Features(), 1), mostRows)
		s.layout, s.samples = l, policy.Samples{Obs: env.NewBuffers(l.Layout, 0, room), Labels: make([]int32, room*l.Units), Returns: make([]float32, room)}
	}
	s.rows = s.rows[:0]
	for row, e := range examples {
		if row == len(s.samples.Returns) || e.layout.key != s.layout.key {
			break
		}
		to := s.samples.Obs.Observation(row)
		e.features.expand(to.Features)
		copy(to.Scalars, e.scalars)
		copy(to.Mask, e.mask)
		copy(s.samples.Labels[row*len(e.labels):], e.labels)
		s.samples.Returns[row], s.rows = e.outcome, append(s.rows, int32(row))
	}
	return s.rows
}
