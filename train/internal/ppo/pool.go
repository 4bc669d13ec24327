package ppo

import (
	"cmp"
	"math/bits"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/kernels"
	"github.com/salvo/salvo/internal/parallel"
)

// Pool spreads the parts of a batch over some workers.
type Pool struct {
	// Admit, if it is not nil, runs each task once a core is free for it.
	Admit func(task func() error) error

	loops   *parallel.Pool
	workers []Worker
	sums    [][]float32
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

// Span is a branch of the binary tree by which the parts' gradients are added: Size is a power
// of 2, and First a multiple of it. Whoever has all of a span can add it up, and the total has
// the same bits however the parts are shared out.
type Span struct{ First, Size int }

// Spans covers some parts, in rising order, with as few spans of at most some size as it can.
func Spans(parts []int, most int) (spans []Span) {
	for _, part := range parts {
		spans = append(spans, Span{part, 1})
		for n := len(spans); n > 1 && spans[n-2].pairs(spans[n-1]) && 2*spans[n-1].Size <= most; n-- {
			spans = append(spans[:n-2], Span{spans[n-2].First, 2 * spans[n-2].Size})
		}
	}
	return spans
}

func (s Span) pairs(next Span) bool {
	return s.First%(2*s.Size) == 0 && next == Span{s.First + s.Size, s.Size}
}

// Sum is the gradient of a span.
type Sum struct {
	Span
	Gradient []float32
}

// Gradients has a job overwrite a vector with the gradient of each part, and adds those up as far
// as the tree allows. The sums are valid until the next call.
func (p *Pool) Gradients(parts []int, size int, job func(w *Worker, part int, gradient []float32) error) ([]Sum, error) {
	const tasksPerWorker = 4
	most := len(parts)
	if len(p.workers) > 1 {
		most /= tasksPerWorker * len(p.workers)
	}
	var sums []Sum
	for i, span := range Spans(parts, most) {
		if i == len(p.sums) {
			p.sums = append(p.sums, make([]float32, size))
		}
		sums = append(sums, Sum{span, p.sums[i]})
	}
	err := p.Each(len(sums), func(w *Worker, i int) error { return w.sum(sums[i], job) })
	return p.merge(sums), err
}

// sum goes depth first, so that few vectors are in use and they stay in the cache.
func (w *Worker) sum(s Sum, job func(w *Worker, part int, gradient []float32) error) error {
	if s.Size == 1 {
		return job(w, s.First, s.Gradient)
	}
	half := s.Size / 2
	for len(w.halves) < bits.Len(uint(half)) {
		w.halves = append(w.halves, make([]float32, len(s.Gradient)))
	}
	second := w.halves[bits.Len(uint(half))-1]
	err := cmp.Or(w.sum(Sum{Span{s.First, half}, s.Gradient}, job), w.sum(Sum{Span{s.First + half, half}, second}, job))
	kernels.Add(s.Gradient, second)
	return err
}

// Total adds up sums that cover all parts in order. It overwrites them.
func (p *Pool) Total(sums []Sum) []float32 {
	sums = p.merge(sums)
	for i := len(sums) - 1; i > 0; i-- { // there are several unless the parts are a power of 2
		kernels.Add(sums[i-1].Gradient, sums[i].Gradient)
	}
	return sums[0].Gradient
}

// merge joins sums that are two halves of a span, for as long as there are any.
func (p *Pool) merge(sums []Sum) (merged []Sum) {
	var additions [][2][]float32
	for _, sum := range sums {
		merged = append(merged, sum)
		for n := len(merged); n > 1 && merged[n-2].pairs(merged[n-1].Span); n-- {
			additions = append(additions, [2][]float32{merged[n-2].Gradient, merged[n-1].Gradient})
			merged = merged[:n-1]
			merged[n-2].Size *= 2
		}
	}
	if pieces := len(p.workers); len(additions) > 0 {
		p.loops.Do(pieces, func(_, piece int) {
			for _, pair := range additions {
				from, to := piece*len(pair[0])/pieces, (piece+1)*len(pair[0])/pieces
				kernels.Add(pair[0][from:to], pair[1][from:to])
			}
		})
	}
	return merged
}

// TotalGradient is [Pool.Gradients] and [Pool.Total] for all of so many parts.
func (p *Pool) TotalGradient(parts, size int, job func(w *Worker, part int, gradient []float32) (policy.Stats, error)) (_ []float32, total policy.Stats, _ error) {
	all, stats := make([]int, parts), make([]policy.Stats, parts)
	for part := range all {
		all[part] = part
	}
	sums, err := p.Gradients(all, size, func(w *Worker, part int, gradient []float32) (err error) {
		stats[part], err = job(w, part, gradient)
		return err
	})
	for _, part := range stats {
		total.Add(part)
	}
	return p.Total(sums), total, err
}

// Local is [Shards] in this process.
type Local struct {
	*Pool
	Shards []*Shard
}

// Cores implements [Shards].
func (l *Local) Cores() *Pool { return l.Pool }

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
	return l.TotalGradient(len(l.Shards), len(round.Policy.Weights), func(w *Worker, i int, gradient []float32) (policy.Stats, error) {
		return l.Shards[i].Gradient(w, round, minibatch, loss, gradient)
	})
}
