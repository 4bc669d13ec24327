package toygame

import (
	"context"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// NewSharp makes a player that never misses.
func NewSharp(env.Rules) (env.Player, error) { return sharp{}, nil }

type sharp struct{}

func (sharp) Reset(uint64) {}

func (sharp) Act(_ context.Context, view env.View) (env.Orders, error) {
	return &Orders{Lanes: view.(*View).Targets}, nil
}

// NewRandom makes a player that fires down any lane, even one that the encoding
// forbids.
func NewRandom(rules env.Rules) (env.Player, error) { return &random{lanes: rules.(*Rules).Lanes}, nil }

type random struct {
	lanes  int
	stream rng.Stream
	orders Orders
}

func (r *random) Reset(seed uint64) { r.stream = rng.New(seed) }

func (r *random) Act(context.Context, env.View) (env.Orders, error) {
	for gun := range r.orders.Lanes {
		r.orders.Lanes[gun] = r.stream.IntN(r.lanes)
	}
	return &r.orders, nil
}
