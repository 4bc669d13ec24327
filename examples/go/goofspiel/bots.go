package goofspiel

import (
	"context"
	"math/rand/v2"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
)

func init() {
	agents.Register(agents.Bot{
		Game: Name, Name: "random", About: "bids any card",
		New: func(env.Rules) (env.Player, error) { return &random{}, nil },
	})
	agents.Register(agents.WithParameters(
		agents.Bot{Game: Name, Name: "matcher", About: "bids what the prize is worth"}, matcher{},
		func(rules env.Rules, m matcher) (env.Player, error) { return matching{m, rules.(*Rules).Cards}, nil },
	))
}

type random struct{ source rand.PCG }

func (r *random) Reset(seed uint64) { r.source.Seed(seed, 0) }

func (r *random) Act(_ context.Context, view env.View) (env.Orders, error) {
	hand := view.(*View).Hand
	return &Bid{hand.nth(rand.New(&r.source).IntN(hand.Count()))}, nil
}

// matcher holds the parameters, as in matcher:raise=1.
type matcher struct {
	Raise int `json:"raise" help:"what it adds to each bid, going round from the highest card to the lowest" range:"0..12"`
}

type matching struct {
	matcher
	cards int
}

func (matching) Reset(uint64) {}

func (m matching) Act(_ context.Context, view env.View) (env.Orders, error) {
	return &Bid{(view.(*View).Prize-1+m.Raise)%m.cards + 1}, nil
}
