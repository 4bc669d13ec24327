package policy

import (
	"context"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// samplingStream labels the player's stream, to set it apart from any that the
// encoder draws from the same seed.
const samplingStream = 0x73616d706c65

var firstRow = []int32{0}

type player struct {
	encoder  env.Encoder
	network  *Network
	obs      *env.Buffers
	choices  Choices
	random   rng.Stream
	decision env.Decision
}

// NewPlayer returns a player that samples the policy's actions. It is an
// [env.Decider], and reads p.Weights in place.
func (p *Policy) NewPlayer(rules env.Rules) (env.Player, error) {
	encoder, err := p.NewEncoder(rules)
	if err != nil {
		return nil, err
	}
	layout := encoder.Layout()
	network, err := p.NewNetwork(layout, 1)
	if err != nil {
		return nil, err
	}
	choices := Choices{Actions: make([]int32, layout.Units), LogProbs: make([]float32, layout.Units), Values: make([]float32, 1)}
	choices.Memory = make([]float32, network.memory)
	return &player{
		encoder: encoder, network: network, obs: env.NewBuffers(layout, 0, 1), choices: choices,
		decision: env.Decision{Encoding: p.Encoding, Symmetry: p.Symmetry, Actions: choices.Actions, LogProbs: choices.LogProbs},
	}, nil
}

func (p *player) Reset(seed uint64) {
	p.encoder.Reset(seed)
	clear(p.choices.Memory)
	p.random = rng.New(seed, samplingStream)
}

func (p *player) Act(_ context.Context, view env.View) (env.Orders, error) {
	p.encoder.Observe(view, p.obs.Observation(0))
	if err := p.network.Act(p.obs, firstRow, &p.random, p.choices); err != nil {
		return nil, err
	}
	p.decision.Value = p.choices.Values[0]
	return p.encoder.Orders(p.choices.Actions), nil
}

func (p *player) Overrule(orders env.Orders) { p.encoder.Actions(orders, p.choices.Actions) }

func (p *player) Decision() *env.Decision { return &p.decision }
