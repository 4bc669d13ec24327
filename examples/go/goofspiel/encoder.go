package goofspiel

import (
	"fmt"

	"github.com/salvo/salvo/env"
)

// encoder shows the whole view as one row, and remembers no earlier one. Action n
// bids card n+1. The game has no symmetry to use.
type encoder struct {
	cards int
	hand  Cards
	bid   Bid
}

func newEncoder(rules env.Rules, _ env.EncoderOptions) (env.Encoder, error) {
	return &encoder{cards: rules.(*Rules).Cards}, nil
}

func (e *encoder) Layout() env.Layout {
	names := func(prefixes ...string) (names []string) {
		for _, prefix := range prefixes {
			for card := range e.cards {
				names = append(names, fmt.Sprint(prefix, "_", card+1))
			}
		}
		return names
	}
	return env.Layout{
		Form: env.Rows, Shape: []int{1, 4 * e.cards}, Units: 1, Actions: e.cards,
		FeatureNames: names("prize", "face_down", "hand", "rival"), ScalarNames: []string{"lead"}, ActionNames: names("bid"),
	}
}

func (e *encoder) Reset(uint64) {}

func (e *encoder) Observe(given env.View, obs env.Observation) {
	view := given.(*View)
	e.hand = view.Hand
	clear(obs.Features)
	for n := range e.cards {
		for group, set := range [...]Cards{1 << view.Prize, view.Prizes, view.Hand, view.Rival} {
			if set.Has(n + 1) {
				obs.Features[group*e.cards+n] = 1
			}
		}
		obs.Mask[n] = view.Hand.Has(n+1) || view.Hand == 0 && n == 0 // the final view needs a legal action too
	}
	obs.Scalars[0] = float32(view.Lead) / float32(e.cards)
}

func (e *encoder) Orders(actions []int32) env.Orders {
	e.bid.Card = int(actions[0]) + 1
	return &e.bid
}

func (e *encoder) Actions(orders env.Orders, actions []int32) {
	actions[0] = -1
	if bid, ok := orders.(*Bid); ok && e.hand.Has(bid.Card) {
		actions[0] = int32(bid.Card - 1)
	}
}
