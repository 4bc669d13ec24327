package bridge

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/raw"
)

type policyOptions struct {
	Memory string `json:"memory"`
	Game   string `json:"game"` // may be empty, unless the agent is a champion
	Agent  string `json:"agent"`
	File   []byte `json:"file"` // in place of those two
}

// servedPolicy runs a policy whose weights the parent shares, and may change.
type servedPolicy struct {
	*policy.Policy
	layout  env.Layout // of the last call
	network *policy.Network
	answer  []float32
}

type policyRequest struct {
	Do          string  `json:"do"` // "forward", which the arrays follow, or "encode"
	Temperature float64 `json:"temperature"`
	Rows        int     `json:"rows"`
	Shape       []int   `json:"shape"`
	Units       int     `json:"units"`
	Actions     int     `json:"actions"`
}

func (l *link) servePolicy(ctx context.Context, asked policyOptions) error {
	runtime.GOMAXPROCS(1) // the network uses one core, and a second thread would only be woken in vain
	s, described, err := openPolicy(asked)
	if err == nil {
		err = l.send(described)
	}
	for err == nil {
		var request policyRequest
		var arrays, answer []byte
		if err = l.receive(ctx, &request); err == nil {
			arrays, err = l.receiveBytes(ctx)
		}
		if err != nil {
			break
		}
		if answer, err = s.serve(request, arrays); err != nil {
			err = l.send(message{"error": err.Error()})
		} else {
			err = l.sendBytes(message{}, answer)
		}
	}
	return err
}

func openPolicy(asked policyOptions) (s *servedPolicy, described message, err error) {
	if s = new(servedPolicy); asked.File != nil {
		s.Policy, err = policy.Decode(asked.File)
	} else {
		s.Policy, err = agents.FindPolicy(asked.Game, asked.Agent)
	}
	if err != nil {
		return nil, nil, err
	}
	tensors, err := s.Tensors()
	if err != nil {
		return nil, nil, err
	}
	buffers, err := env.Config{Rules: s.Rules, Encoding: s.Encoding}.NewBuffers(0)
	if err != nil {
		return nil, nil, err
	}
	shared, own := &memory{}, s.Weights
	share(shared, &s.Weights, "weights", 0, len(own))
	if err := shared.open(asked.Memory); err != nil {
		return nil, nil, err
	}
	copy(s.Weights, own)
	s.layout = buffers.Layout
	return s, message{
		"memory": shared.describe(), "tensors": tensors, "layout": s.layout, "game": s.Rules.Spec().Game, "rules": s.Rules,
		"encoding": s.Encoding, "symmetry": s.Symmetry, "temperature": s.Temperature, "memory_size": s.MemorySize(),
	}, nil
}

// serve takes the features, scalars, memories and masks, and gives the logits, values and memories.
func (s *servedPolicy) serve(asked policyRequest, arrays []byte) (_ []byte, err error) {
	if asked.Temperature != s.Temperature {
		s.Temperature, s.network = asked.Temperature, nil
	}
	if asked.Do == "encode" {
		return s.Encode()
	}
	l := s.layout
	if s.network == nil || !slices.Equal(l.Shape, asked.Shape) || l.Units != asked.Units || l.Actions != asked.Actions {
		l.Shape, l.Units, l.Actions = asked.Shape, asked.Units, asked.Actions
		network, err := s.NewNetwork(l, math.MaxInt)
		if err != nil {
			return nil, fmt.Errorf("features of shape %v and a mask of shape [%d %d] do not fit the policy, which takes such as %v and [%d %d]: make the environment with encoding=%q",
				l.Shape, l.Units, l.Actions, s.layout.Shape, s.layout.Units, s.layout.Actions, s.Encoding)
		}
		s.layout, s.network = l, network
	}
	rows, memory := asked.Rows, s.network.MemorySize()
	if len(arrays) != rows*(4*(l.Features()+l.Scalars()+memory)+l.Units*l.Actions) {
		return nil, fmt.Errorf("the arrays do not fit the policy: each seat needs %d scalars and a memory of %d, beside its features and mask", l.Scalars(), memory)
	}
	floats := func(width int) []float32 {
		front := arrays[:4*rows*width]
		arrays = arrays[len(front):]
		return raw.As[float32](front)
	}
	batch := policy.Batch{Obs: &env.Buffers{Layout: l, Features: floats(l.Features()), Scalars: floats(l.Scalars())}, Memory: floats(memory)}
	batch.Obs.Mask = raw.As[bool](arrays)
	for row := range rows {
		batch.Rows = append(batch.Rows, int32(row))
	}
	s.answer = slices.Grow(s.answer[:0], len(arrays)+rows)[:len(arrays)+rows]
	err = s.network.Logits(batch, s.answer[:len(arrays)], s.answer[len(arrays):])
	return raw.Bytes(append(s.answer, batch.Memory...)), err
}
