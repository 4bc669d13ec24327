// Package model plays a network that lives elsewhere, such as a Python callable. It gathers the turns
// of many games into batches, and samples the logits that come back as a policy would.
//
// Importing the package registers the agents named python:MODULE:NAME.
package model

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
)

// Model is a source of players. It must not be copied once it has any.
type Model struct {
	Name     string
	Encoding string // empty for the game's first
	Symmetry bool
	Batch    int // the most rows in a call
	// Call takes a frame, which frame.go describes, and returns the answer: four bytes that are 1 for logits
	// and 0 for actions, and then that array. Calls never overlap, and both slices are valid
	// until the next.
	Call func(request []byte) (answer []byte, err error)

	games   atomic.Int64
	request []byte

	mutex   sync.Mutex
	queue   []*player
	serving bool
	slots   int32
	free    []int32
}

type player struct {
	model   *Model
	encoder env.Encoder
	sampler *policy.Sampler
	layout  env.Layout
	obs     env.Observation
	actions []int32

	game       int64
	slot, turn int32
	expected   bool
	answered   chan error
}

// NewPlayer returns an [env.Eager] player, which needs closing.
func (m *Model) NewPlayer(rules env.Rules) (env.Player, error) {
	_, encoding, err := env.Config{Rules: rules, Encoding: m.Encoding}.Resolve()
	if err != nil {
		return nil, err
	}
	p := &player{model: m, answered: make(chan error, 1)}
	if p.encoder, err = encoding.New(rules, env.EncoderOptions{Symmetry: m.Symmetry}); err != nil {
		return nil, err
	}
	p.layout = p.encoder.Layout()
	p.sampler, p.obs, p.actions = policy.NewSampler(p.layout), p.layout.NewObservation(), make([]int32, p.layout.Units)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if len(m.free) == 0 {
		m.free, m.slots = append(m.free, m.slots), m.slots+1
	}
	p.slot, m.free = m.free[len(m.free)-1], m.free[:len(m.free)-1]
	return p, nil
}

func (p *player) Close() error {
	p.model.mutex.Lock()
	defer p.model.mutex.Unlock()
	p.model.free = append(p.model.free, p.slot)
	return nil
}

func (p *player) Reset(seed uint64) {
	if p.expected { // its game was abandoned in the middle of a turn
		_ = p.await(context.Background())
	}
	p.encoder.Reset(seed)
	p.sampler.Reset(seed)
	p.game, p.turn = p.model.games.Add(1)-1, 0
}

func (p *player) Expect(view env.View) {
	if p.expected {
		return
	}
	p.encoder.Observe(view, p.obs)
	p.model.mutex.Lock()
	defer p.model.mutex.Unlock()
	p.expected, p.model.queue = true, append(p.model.queue, p)
}

func (p *player) Act(ctx context.Context, view env.View) (env.Orders, error) {
	p.Expect(view)
	if err := p.await(ctx); err != nil {
		return nil, err
	}
	p.turn++
	return p.encoder.Orders(p.actions), nil
}

func (p *player) Overrule(orders env.Orders) { p.encoder.Actions(orders, p.actions) }

func (p *player) await(ctx context.Context) error {
	m := p.model
	m.mutex.Lock()
	if !m.serving && len(p.answered) == 0 {
		m.serving = true
		go m.serve()
	}
	m.mutex.Unlock()
	select {
	case err := <-p.answered:
		if p.expected = false; err != nil {
			return fmt.Errorf("%s: %w", m.Name, err)
		}
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// serve answers the queue until it is empty.
func (m *Model) serve() {
	var batch []*player
	for {
		if batch = m.take(batch[:0]); len(batch) == 0 {
			return
		}
		m.request = appendFrame(m.request[:0], batch)
		answer, err := m.Call(m.request)
		for row, p := range batch {
			if err == nil {
				p.answered <- p.read(answer, row, len(batch))
			} else {
				p.answered <- err
			}
		}
	}
}

// take first lets the games that are ready to run join the queue.
func (m *Model) take(batch []*player) []*player {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for before := -1; len(m.queue) > before && len(m.queue) < m.Batch; m.mutex.Lock() {
		before = len(m.queue)
		m.mutex.Unlock()
		runtime.Gosched()
	}
	m.queue = slices.DeleteFunc(m.queue, func(p *player) bool {
		fits := len(batch) == 0 || len(batch) < m.Batch && sizesOf(&p.layout) == sizesOf(&batch[0].layout)
		if fits {
			batch = append(batch, p)
		}
		return fits
	})
	m.serving = len(batch) > 0
	return batch
}
