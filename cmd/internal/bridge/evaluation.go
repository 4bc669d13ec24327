package bridge

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/eval"
	"github.com/salvo/salvo/internal/rng"
)

const (
	maxBatch = 4096
	// noiseStream labels the stream from which a callable's logits are sampled.
	noiseStream = 0x6e6f697365
)

type evaluationOptions struct {
	gameOptions
	Memory string `json:"memory"`
	Agents []struct {
		Name     string `json:"name"`
		Callable bool   `json:"callable"` // the parent chooses its actions
	} `json:"agents"`
	Fixed  []string `json:"fixed"`  // the keys of the rules that the parent set
	Rivals int      `json:"rivals"` // how many of Agents, from the last, the others take turns against
	Games  int      `json:"games"`
	Seed   uint64   `json:"seed"`
	Batch  int      `json:"batch"` // games at once, if the parent plays in them
}

// broker gathers the turns that wait for the parent into batches.
type broker struct {
	*link
	config  env.Config
	layout  env.Layout
	waiting chan *remote

	// These are shared.
	rows    env.Buffers
	noise   []float32
	actions []int32
}

// remote is a player whose actions the parent chooses.
type remote struct {
	broker   *broker
	agent    int // in the parent's list
	encoder  env.Encoder
	obs      env.Observation
	random   rng.Stream
	actions  []int32
	answered chan struct{}
}

func (l *link) serveEvaluation(ctx context.Context, asked evaluationOptions) error {
	if asked.Batch < 1 || asked.Batch > maxBatch {
		return fmt.Errorf("batch is %d, and must be from 1 to %d", asked.Batch, maxBatch)
	}
	b, shared := &broker{link: l, waiting: make(chan *remote, asked.Batch)}, &memory{}
	if err := b.open(asked, shared); err != nil {
		return err
	}
	options, err := b.options(asked)
	if err != nil {
		return err
	}
	if err := l.send(message{"memory": shared.describe()}); err != nil {
		return err
	}
	playing, stop := context.WithCancelCause(ctx)
	var result *eval.Result
	done := make(chan error)
	go func() {
		var err error
		if options.Rules, err = eval.VaryOpenings(playing, options, asked.Fixed); err == nil {
			result, err = eval.Run(playing, options)
		}
		stop(err)
		done <- err
	}()
	stop(b.relay(playing))
	if <-done != nil {
		return context.Cause(playing)
	}
	return l.send(message{"result": result})
}

func (b *broker) open(asked evaluationOptions, m *memory) (err error) {
	if b.config, err = asked.config(); err != nil {
		return err
	}
	needed := false
	for _, agent := range asked.Agents {
		needed = needed || agent.Callable
	}
	if needed { // bots also play under rules that no encoding expresses
		encoder, err := b.newEncoder()
		if err != nil {
			return err
		}
		b.layout = encoder.Layout()
	}
	l := b.layout
	share(m, &b.rows.Features, "features", 0, asked.Batch, l.Shape...)
	share(m, &b.rows.Scalars, "scalars", 0, asked.Batch, l.Scalars())
	share(m, &b.rows.Mask, "mask", 0, asked.Batch, l.Units, l.Actions)
	share(m, &b.noise, "noise", 0, asked.Batch, l.Units)
	share(m, &b.actions, "actions", 0, asked.Batch, l.Units)
	b.rows.Layout = l
	return m.open(asked.Memory)
}

func (b *broker) newEncoder() (env.Encoder, error) {
	_, encoding, err := b.config.Resolve()
	if err != nil {
		return nil, err
	}
	return encoding.New(b.config.Rules, env.EncoderOptions{Symmetry: b.config.Symmetry})
}

func (b *broker) options(asked evaluationOptions) (eval.Options, error) {
	options := eval.Options{Rules: b.config.Rules, Games: asked.Games, Seed: asked.Seed}
	for i, agent := range asked.Agents {
		if i == len(asked.Agents)-asked.Rivals {
			options.Contenders = len(options.Agents) // a name may have stood for several
		}
		if agent.Callable {
			newPlayer := func(env.Rules) (env.Player, error) { return b.newRemote(i) }
			options.Agents, options.Workers = append(options.Agents, agents.Agent{Name: agent.Name, NewPlayer: newPlayer}), asked.Batch
			continue
		}
		found, err := b.find(b.config.Rules, agent.Name)
		if err != nil {
			return options, err
		}
		options.Agents = append(options.Agents, found...)
	}
	// More games than cores would cost outside programs their time limits.
	if slices.ContainsFunc(options.Agents, func(a agents.Agent) bool { return a.Outside }) {
		options.Workers = min(options.Workers, runtime.GOMAXPROCS(0))
	}
	return options, options.Check()
}

// relay asks the parent about all turns that wait, until the context ends.
func (b *broker) relay(ctx context.Context) error {
	var batch []*remote
	for {
		select {
		case first := <-b.waiting:
			batch = append(batch[:0], first)
		case <-ctx.Done():
			return nil
		}
		for runtime.Gosched(); len(b.waiting) > 0; runtime.Gosched() { // lets games that are ready join in
			for range len(b.waiting) {
				batch = append(batch, <-b.waiting)
			}
		}
		if err := b.ask(ctx, batch); err != nil {
			return err
		}
	}
}

func (b *broker) ask(ctx context.Context, batch []*remote) error {
	slices.SortStableFunc(batch, func(x, y *remote) int { return x.agent - y.agent })
	units, askers := b.layout.Units, make([]int, len(batch))
	for row, r := range batch {
		obs := b.rows.Observation(row)
		copy(obs.Features, r.obs.Features)
		copy(obs.Scalars, r.obs.Scalars)
		copy(obs.Mask, r.obs.Mask)
		for unit := range units {
			b.noise[row*units+unit] = r.random.Float32()
		}
		askers[row] = r.agent
	}
	if err := b.send(message{"agents": askers}); err != nil {
		return err
	}
	if err := b.receive(ctx, &struct{}{}); err != nil {
		return err
	}
	for row, r := range batch {
		copy(r.actions, b.actions[row*units:])
		r.answered <- struct{}{}
	}
	return nil
}

func (b *broker) newRemote(agent int) (env.Player, error) {
	encoder, err := b.newEncoder()
	if err != nil {
		return nil, err
	}
	return &remote{
		broker: b, agent: agent, encoder: encoder, obs: b.layout.NewObservation(),
		actions: make([]int32, b.layout.Units), answered: make(chan struct{}, 1),
	}, nil
}

func (r *remote) Reset(seed uint64) {
	r.encoder.Reset(seed)
	r.random = rng.New(seed, noiseStream)
}

func (r *remote) Act(ctx context.Context, view env.View) (env.Orders, error) {
	r.encoder.Observe(view, r.obs)
	r.broker.waiting <- r // it has room for every game
	select {
	case <-r.answered:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	for unit, action := range r.actions {
		if !allows(window(r.obs.Mask, r.broker.layout.Actions, unit, 1), action) {
			return nil, fmt.Errorf("unit %d: action %d is not legal: choose one that the mask allows, or return logits", unit, action)
		}
	}
	return r.encoder.Orders(r.actions), nil
}
