package ppo

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
)

// Worker is the scratch space of one goroutine. It holds nothing that a result depends
// on, so any worker may run any shard.
type Worker struct {
	networks map[networkKey]*policy.Network
	halves   [][]float32 // see sum
}

type networkKey struct {
	policy.Architecture
	temperature                      float64
	height, features, units, actions int
	wraps                            bool
	role
}

// role sets apart the networks that are in use at one time, or that differ in having a critic.
type role uint8

const (
	learning role = iota
	playing
	anchoring
)

// Network returns the worker's network for a policy's shape and a layout, set to its weights.
func (w *Worker) Network(p *policy.Policy, layout env.Layout) (*policy.Network, error) {
	return w.network(p, layout, playing)
}

func (w *Worker) network(p *policy.Policy, layout env.Layout, as role) (network *policy.Network, err error) {
	const mostKept = 32 // a dataset may have boards of any number of sizes
	key := networkKey{p.Architecture, p.Temperature, layout.Shape[0], layout.Features(), layout.Units, layout.Actions, layout.Wraps, as}
	if network = w.networks[key]; network == nil {
		if as == learning {
			network, err = p.NewTrainingNetwork(layout)
		} else {
			network, err = p.NewNetwork(layout, math.MaxInt)
		}
		if err != nil {
			return nil, err
		}
		if w.networks == nil || len(w.networks) == mostKept {
			w.networks = map[networkKey]*policy.Network{}
		}
		w.networks[key] = network
	}
	network.SetWeights(p.Weights)
	return network, nil
}

func (w *Worker) networkAndAnchor(round *Round, layout env.Layout) (network, anchor *policy.Network, err error) {
	if network, err = w.network(round.Policy, layout, learning); err == nil && round.Anchor != nil {
		anchor, err = w.network(round.Anchor, layout, anchoring)
	}
	return network, anchor, err
}

// Act is [policy.Network.Act] for any policy. If an input is to blame for an error, it names it.
func (w *Worker) Act(p *policy.Policy, obs *env.Buffers, rows []int32, random rand.Source, out policy.Choices) error {
	return w.act(p, playing, obs, rows, random, out)
}

func (w *Worker) act(p *policy.Policy, as role, obs *env.Buffers, rows []int32, random rand.Source, out policy.Choices) error {
	if len(rows) == 0 {
		return nil
	}
	network, err := w.network(p, obs.Layout, as)
	if err == nil {
		err = network.Act(obs, rows, random, out)
	}
	if err != nil && findNaN(obs, rows) != "" {
		return fmt.Errorf("%s: %w", findNaN(obs, rows), err)
	}
	return err
}
