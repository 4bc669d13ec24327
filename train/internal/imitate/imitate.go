// Package imitate is behaviour cloning: it trains a policy to take the actions in a dataset,
// and to foresee its returns. It streams the dataset, and knows nothing of clocks or run folders.
package imitate

import (
	"context"
	"fmt"
	"slices"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/internal/rng"
)

// Data counts what a dataset has for the seats that are imitated.
type Data struct {
	Episodes    int `json:"episodes"`    // learned from
	Steps       int `json:"steps"`       // in those
	HeldOut     int `json:"held_out"`    // episodes, no two alike
	Distinct    int `json:"distinct"`    // games, held out or not
	Misfits     int `json:"misfits"`     // episodes left out, as their rules need another network
	Replayed    int `json:"replayed"`    // episodes whose observations had to be made again
	Actions     int `json:"actions"`     // of units that had a choice, held out or not
	Unexpressed int `json:"unexpressed"` // further such actions that are -1, and left out
}

// Imitator takes a policy through the epochs.
type Imitator struct {
	learner
	Survey
	// Skip is the number of updates that Policy and Adam have had in an earlier process. The
	// batches of those are drawn again, which restores all else, but are not learned from.
	Skip int

	Epoch, Updates, Steps int
	Rate                  float64

	config     *Config
	reader     *datasets.Reader
	converters []converter
	buffer     shuffleBuffer
	onUpdate   func(policy.Stats) error

	// The rest is gathered in the first epoch.
	Data   Data
	Misfit error // why the first of Data.Misfits is one
	read   int   // episodes
	usual  actionCounts
	// sample holds the first held-out episodes, for a quick measure at any time.
	sample                   [][]*example
	SampleSteps, sampleBytes int
}

// New takes a policy over, and changes its weights in place.
func New(ctx context.Context, reader *datasets.Reader, config *Config, start *policy.Policy, workers int) (m *Imitator, err error) {
	m = &Imitator{learner: newLearner(start, config.Shards, workers), config: config, reader: reader, buffer: shuffleBuffer{random: rng.Stream(config.Seed)}}
	if m.Survey, err = survey(ctx, reader, config); err != nil {
		return nil, err
	}
	m.converters, err = newConverters(config, start, workers)
	return m, err
}

// Run goes through all the epochs, and calls onUpdate after each update that it learns from.
func (m *Imitator) Run(ctx context.Context, onUpdate func(policy.Stats) error) error {
	m.onUpdate = onUpdate
	var all []*example // if they fit in the buffer, they are read only once
	for m.Epoch = 1; m.Epoch == 1 || m.Epoch <= m.Epochs(); m.Epoch++ {
		for _, e := range all {
			m.buffer.add(e)
		}
		if all == nil {
			if err := m.eachEpisode(ctx, func(e episode, use role) error { return m.take(ctx, e, use) }); err != nil {
				return err
			}
		}
		if m.Data.Steps == 0 {
			return m.nothingToLearn()
		}
		if m.Updates == 0 {
			all = slices.Clone(m.buffer.examples)
		}
		for len(m.buffer.examples) > 0 {
			if err := m.update(ctx); err != nil {
				return err
			}
		}
	}
	m.Epoch--
	return nil
}

func (m *Imitator) take(ctx context.Context, e episode, use role) error {
	if m.Epoch == 1 {
		m.count(e, use)
	}
	if use != learned {
		return nil
	}
	for _, step := range e.examples {
		if m.buffer.add(step); m.buffer.bytes > m.config.BufferMB<<20 && len(m.buffer.examples) >= m.config.Batch {
			if err := m.update(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *Imitator) count(e episode, use role) {
	m.read++
	m.Data.Unexpressed += e.unexpressed
	if e.replayed {
		m.Data.Replayed++
	}
	if e.misfit != nil {
		if m.Data.Misfits++; m.Misfit == nil {
			m.Misfit = e.misfit
		}
	}
	for _, step := range e.examples {
		m.Data.Actions += step.labeled
	}
	switch {
	case use == heldOut:
		m.Data.HeldOut++
		m.keepForSample(e.examples)
	case use == learned && len(e.examples) > 0:
		m.Data.Episodes++
		m.Data.Steps += len(e.examples)
		for _, step := range e.examples {
			m.usual.add(step)
		}
	}
}

func (m *Imitator) keepForSample(episode []*example) {
	if m.sampleBytes < m.config.BufferMB<<20/4 {
		m.sample, m.SampleSteps = append(m.sample, episode), m.SampleSteps+len(episode)
		for _, e := range episode {
			m.sampleBytes += e.size()
		}
	}
}

// HasReadAll is true once the dataset has been read to its end. Until then the numbers of
// epochs and steps are estimates.
func (m *Imitator) HasReadAll() bool { return m.read == m.Episodes }

func (m *Imitator) epochSteps() int { return max(m.Data.Steps*m.Episodes/max(m.read, 1), 1) }

// Epochs is the number that there will be in all.
func (m *Imitator) Epochs() int {
	const fewest, most, wantedUpdates = 3, 20, 2000
	if m.config.Epochs > 0 {
		return m.config.Epochs
	}
	return min(max(wantedUpdates*m.config.Batch/m.epochSteps(), fewest), most)
}

// TotalSteps is the number that all epochs have.
func (m *Imitator) TotalSteps() int { return max(m.Epochs()*m.epochSteps(), m.Steps) }

func (m *Imitator) update(ctx context.Context) error {
	const warmupUpdates = 20
	if err := ctx.Err(); err != nil {
		return err
	}
	batch := m.buffer.draw(m.config.Batch)
	left := 1 - float64(m.Steps)/float64(m.TotalSteps())
	m.Rate = m.config.LearningRate * min(left, float64(m.Updates+1)/warmupUpdates)
	if m.Updates, m.Steps = m.Updates+1, m.Steps+len(batch); m.Updates <= m.Skip {
		return nil
	}
	stats, err := m.learn(batch, m.Rate, m.config)
	if err != nil {
		return fmt.Errorf("update %d: %w", m.Updates, err)
	}
	return m.onUpdate(stats)
}

func (m *Imitator) nothingToLearn() error {
	switch dir := m.reader.Dir(); {
	case m.Misfit != nil:
		return fmt.Errorf("%s has no episode that the network can read: %w", dir, m.Misfit)
	case m.Data.Unexpressed > 0:
		return fmt.Errorf("%s has nothing to imitate: all %d actions are -1; try another encoding", dir, m.Data.Unexpressed)
	default:
		return fmt.Errorf("%s has nothing to imitate: its steps table has no row in which a chosen seat had a choice", dir)
	}
}

// MeasureSample measures the policy on the first held-out episodes. It is nil if there are none.
func (m *Imitator) MeasureSample() (*HeldOut, error) {
	var x measurement
	for _, episode := range m.sample {
		if err := x.add(&m.learner, m.usual, episode); err != nil {
			return nil, err
		}
	}
	return x.result(), nil
}

// MeasureAll measures it on all of them.
func (m *Imitator) MeasureAll(ctx context.Context) (*HeldOut, error) {
	if len(m.sample) == m.Data.HeldOut {
		return m.MeasureSample()
	}
	var x measurement
	err := m.eachEpisode(ctx, func(e episode, use role) error {
		if use != heldOut {
			return nil
		}
		return x.add(&m.learner, m.usual, e.examples)
	})
	return x.result(), err
}
