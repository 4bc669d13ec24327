package train

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/crew"
	"github.com/salvo/salvo/internal/kernels"
)

// pupil is a policy that learns from batches of examples. A batch is cut into a
// fixed number of parts, whose gradients are added in order, so the number of
// workers has no effect on the result.
type pupil struct {
	policy    *policy.Policy
	optimizer adam
	crew      *crew.Crew
	desks     []desk // by worker
	parts     []part
}

type part struct {
	gradient []float32
	stats    policy.Stats
	err      error
}

// desk is the scratch space of one goroutine.
type desk struct {
	readers  map[string]*boardReader
	gradient []float32
}

// boardReader is a network for one size of board, with room for its input.
type boardReader struct {
	network *policy.Network
	samples policy.Samples
	rows    []int32
}

func newPupil(p *policy.Policy, parts, workers int) *pupil {
	workers = min(workers, parts)
	created := &pupil{policy: p, optimizer: newAdam(len(p.Weights)), crew: crew.New(workers)}
	for range parts {
		created.parts = append(created.parts, part{gradient: make([]float32, len(p.Weights))})
	}
	for range workers {
		created.desks = append(created.desks, desk{map[string]*boardReader{}, make([]float32, len(p.Weights))})
	}
	return created
}

// learn takes one step down the mean loss of a label, plus that of a value.
func (p *pupil) learn(batch []*example, rate, valueWeight, maxGradient float64) (policy.Stats, error) {
	labels := 0
	for _, e := range batch {
		labels += e.labeled
	}
	slices.SortStableFunc(batch, func(a, b *example) int { return cmp.Compare(a.board.key, b.board.key) })
	stats, err := p.assess(batch, policy.Loss{Scale: 1, Imitation: 1 / float32(labels), Value: float32(valueWeight) / float32(len(batch))})
	if err != nil {
		return stats, err
	}
	gradient := p.parts[0].gradient
	for _, other := range p.parts[1:] {
		kernels.Add(gradient, other.gradient)
	}
	norm := math.Sqrt(kernels.SumSquares(gradient))
	if !isFinite(norm) {
		return stats, errors.New("the gradient is not finite: lower imitate.learning_rate, or look for huge numbers in the dataset")
	}
	p.optimizer.step(p.policy.Weights, gradient, norm, maxGradient, rate)
	return stats, nil
}

// assess leaves the gradient of each part of the examples in that part.
func (p *pupil) assess(examples []*example, loss policy.Loss) (sum policy.Stats, err error) {
	count, parts := len(examples), len(p.parts)
	p.crew.Do(parts, func(worker, i int) {
		own := &p.parts[i]
		own.stats, own.err = p.desks[worker].assess(p.policy, examples[i*count/parts:(i+1)*count/parts], loss, own.gradient)
	})
	for _, own := range p.parts {
		sum.Add(own.stats)
		err = cmp.Or(err, own.err)
	}
	return sum, err
}

func (d *desk) assess(p *policy.Policy, examples []*example, loss policy.Loss, gradient []float32) (sum policy.Stats, err error) {
	if len(examples) == 0 {
		clear(gradient)
	}
	for into := gradient; len(examples) > 0; into = d.gradient {
		reader, err := d.readerOf(p, examples[0].board)
		if err != nil {
			return sum, err
		}
		rows := reader.load(examples)
		stats, err := reader.network.Gradient(reader.samples, rows, loss, into)
		if err != nil {
			return sum, err
		}
		if sum.Seats > 0 {
			kernels.Add(gradient, into)
		}
		sum.Add(stats)
		examples = examples[len(rows):]
	}
	return sum, nil
}

func (d *desk) readerOf(p *policy.Policy, b *board) (*boardReader, error) {
	const mostReaders, mostRows, mostFeatures = 32, 64, 1 << 17
	if reader := d.readers[b.key]; reader != nil {
		reader.network.SetWeights(p.Weights)
		return reader, nil
	}
	if len(d.readers) == mostReaders {
		clear(d.readers)
	}
	rows := min(max(mostFeatures/b.Features(), 1), mostRows)
	network, err := p.NewNetwork(b.Layout, rows)
	if err != nil {
		return nil, err
	}
	reader := &boardReader{network: network, samples: policy.Samples{
		Obs: env.NewBuffers(b.Layout, 0, rows), Labels: make([]int32, rows*b.Units), Returns: make([]float32, rows),
	}}
	for row := range int32(rows) {
		reader.rows = append(reader.rows, row)
	}
	d.readers[b.key] = reader
	return reader, nil
}

// load takes as many examples from the first on as fit and have its board.
func (r *boardReader) load(examples []*example) (rows []int32) {
	for row, e := range examples {
		if row == len(r.rows) || e.board.key != examples[0].board.key {
			return r.rows[:row]
		}
		to := r.samples.Obs.Observation(row)
		e.features.unpack(to.Features)
		copy(to.Scalars, e.scalars)
		copy(to.Mask, e.mask)
		copy(r.samples.Labels[row*len(e.labels):], e.labels)
		r.samples.Returns[row] = e.outcome
	}
	return r.rows[:len(examples)]
}
