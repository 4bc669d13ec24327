package train

import (
	"context"
	"fmt"
	"slices"

	"github.com/salvo/salvo/agents/policy"
)

// imitator takes a pupil through the epochs. It knows nothing of clocks or files.
type imitator struct {
	settings *ImitationSettings
	source   *lessonSource
	pupil    *pupil
	buffer   shuffleBuffer
	onUpdate func(policy.Stats) error

	epoch, updates, steps int
	rate                  float64

	// The rest is gathered in the first epoch.
	data   ImitationData
	read   int // episodes, of source.episodes
	misfit error
	habits habits
	// sample holds the first held-out episodes, for a quick measure at any time.
	sample                   [][]*example
	sampleSteps, sampleBytes int
}

func (m *imitator) run(ctx context.Context) error {
	var all []*example // if they fit in the buffer, they are read only once
	for m.epoch = 1; m.epoch == 1 || m.epoch <= m.epochs(); m.epoch++ {
		for _, e := range all {
			m.buffer.add(e)
		}
		if all == nil {
			if err := m.source.each(ctx, func(l lesson, heldOut bool) error { return m.take(ctx, l, heldOut) }); err != nil {
				return err
			}
		}
		if m.data.Steps == 0 {
			return m.nothingToLearn()
		}
		if m.updates == 0 {
			all = slices.Clone(m.buffer.examples)
		}
		for len(m.buffer.examples) > 0 {
			if err := m.update(ctx); err != nil {
				return err
			}
		}
	}
	m.epoch--
	return nil
}

func (m *imitator) take(ctx context.Context, l lesson, heldOut bool) error {
	if m.epoch == 1 {
		m.count(l, heldOut)
	}
	if heldOut {
		return nil
	}
	for _, e := range l.examples {
		if m.buffer.add(e); m.buffer.bytes > m.settings.BufferMB<<20 && len(m.buffer.examples) >= m.settings.Batch {
			if err := m.update(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *imitator) count(l lesson, heldOut bool) {
	m.read++
	m.data.Unexpressed += l.unexpressed
	if l.replayed {
		m.data.Replayed++
	}
	if l.misfit != nil {
		if m.data.Misfits++; m.misfit == nil {
			m.misfit = l.misfit
		}
	}
	for _, e := range l.examples {
		m.data.Actions += e.labeled
	}
	switch {
	case heldOut:
		m.data.HeldOut++
		m.keepForSample(l.examples)
	case len(l.examples) > 0:
		m.data.Episodes++
		m.data.Steps += len(l.examples)
		for _, e := range l.examples {
			m.habits.add(e)
		}
	}
}

func (m *imitator) keepForSample(episode []*example) {
	if m.sampleBytes < m.settings.BufferMB<<20/4 {
		m.sample, m.sampleSteps = append(m.sample, episode), m.sampleSteps+len(episode)
		for _, e := range episode {
			m.sampleBytes += e.size()
		}
	}
}

// epochSteps is an estimate until the dataset has been read once.
func (m *imitator) epochSteps() int {
	return max(m.data.Steps*m.source.episodes/max(m.read, 1), 1)
}

func (m *imitator) epochs() int {
	const fewest, most, wantedUpdates = 3, 20, 2000
	if m.settings.Epochs > 0 {
		return m.settings.Epochs
	}
	return min(max(wantedUpdates*m.settings.Batch/m.epochSteps(), fewest), most)
}

func (m *imitator) totalSteps() int { return max(m.epochs()*m.epochSteps(), m.steps) }

func (m *imitator) update(ctx context.Context) error {
	const warmupUpdates = 20
	if err := ctx.Err(); err != nil {
		return err
	}
	s, batch := m.settings, m.buffer.draw(m.settings.Batch)
	left := 1 - float64(m.steps)/float64(m.totalSteps())
	m.rate = s.LearningRate * min(left, float64(m.updates+1)/warmupUpdates)
	stats, err := m.pupil.learn(batch, m.rate, s.Value, s.base.PPO.MaxGradient)
	if err != nil {
		return fmt.Errorf("update %d: %w", m.updates+1, err)
	}
	m.updates, m.steps = m.updates+1, m.steps+len(batch)
	return m.onUpdate(stats)
}

func (m *imitator) nothingToLearn() error {
	switch dir := m.source.reader.Dir(); {
	case m.misfit != nil:
		return fmt.Errorf("%s has no episode that the network can read: %w", dir, m.misfit)
	case m.data.Unexpressed > 0:
		return fmt.Errorf("%s has nothing to imitate: all %d actions are -1; try another encoding", dir, m.data.Unexpressed)
	default:
		return fmt.Errorf("%s has nothing to imitate: its steps table has no row in which a chosen seat had a choice", dir)
	}
}

func (m *imitator) examineSample() (*HeldOut, error) {
	var x exam
	for _, episode := range m.sample {
		if err := x.sit(m.pupil, m.habits, episode); err != nil {
			return nil, err
		}
	}
	return x.result(), nil
}

func (m *imitator) examineAll(ctx context.Context) (*HeldOut, error) {
	var x exam
	err := m.source.each(ctx, func(l lesson, heldOut bool) error {
		if !heldOut {
			return nil
		}
		return x.sit(m.pupil, m.habits, l.examples)
	})
	return x.result(), err
}
