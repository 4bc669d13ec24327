package toygame

import (
	"fmt"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// Encoding shows each gun its target, and whether it fired in the last turn.
// Action 0 holds, and action 1+n fires down lane n. The mask forbids the lane
// after the target's, so there are orders that no action expresses. Symmetry
// rotates the lanes.
func Encoding() env.Encoding {
	return env.Encoding{
		Name:    "rows",
		About:   "one row for each gun",
		Version: 1,
		New: func(rules env.Rules, options env.EncoderOptions) (env.Encoder, error) {
			return &encoder{rules: *rules.(*Rules), symmetry: options.Symmetry}, nil
		},
	}
}

type encoder struct {
	rules    Rules
	symmetry bool
	random   rng.Stream
	shift    int
	view     View
	fired    [guns]bool
	orders   Orders
	before   View // of the turn that the orders were for
}

func (e *encoder) Layout() env.Layout {
	layout := env.Layout{
		Form: env.Rows, Shape: []int{guns, e.rules.Lanes + 1}, Units: guns, Actions: e.rules.Lanes + 1,
		FeatureNames: []string{"fired"}, ScalarNames: []string{"hp", "turn"}, ActionNames: []string{"hold"},
	}
	for lane := range e.rules.Lanes {
		layout.FeatureNames = append(layout.FeatureNames, fmt.Sprint("target_", lane))
		layout.ActionNames = append(layout.ActionNames, fmt.Sprint("fire_", lane))
	}
	return layout
}

func (e *encoder) Reset(seed uint64) { e.random, e.fired = rng.New(seed), [guns]bool{} }

func (e *encoder) Observe(view env.View, obs env.Observation) {
	e.before, e.view = e.view, *view.(*View)
	if e.symmetry {
		e.shift = e.random.IntN(e.rules.Lanes)
	}
	clear(obs.Features)
	obs.Scalars[0] = float32(e.view.HP) / float32(e.rules.HP)
	obs.Scalars[1] = float32(e.view.Turn) / float32(e.rules.Turns)
	width := e.rules.Lanes + 1
	for gun := range guns {
		if gun < e.view.Guns {
			obs.Features[gun*width+e.action(e.view.Targets[gun])] = 1
		}
		if e.fired[gun] {
			obs.Features[gun*width] = 1
		}
		for action := range width {
			obs.Mask[gun*width+action] = action == 0 || gun < e.view.Guns && action != e.forbidden(gun)
		}
	}
}

// Credit gives each gun its own hit.
func (e *encoder) Credit(credits []env.Credit, weights []float32) []env.Credit {
	for gun := range int32(e.before.Guns) {
		credit := env.Credit{Unit: gun, Heir: gun, Share: 1}
		if e.orders.Lanes[gun] == e.before.Targets[gun] {
			credit.Reward = weights[1]
		}
		credits = append(credits, credit)
	}
	return credits
}

func (e *encoder) action(lane int) int { return 1 + (lane+e.shift)%e.rules.Lanes }

func (e *encoder) forbidden(gun int) int { return e.action(e.view.Targets[gun] + 1) }

func (e *encoder) Orders(actions []int32) env.Orders {
	for gun, action := range actions {
		e.orders.Lanes[gun], e.fired[gun] = Hold, action != 0
		if action != 0 {
			e.orders.Lanes[gun] = (int(action) - 1 - e.shift + e.rules.Lanes) % e.rules.Lanes
		}
	}
	return &e.orders
}

func (e *encoder) Actions(orders env.Orders, actions []int32) {
	given, _ := orders.(*Orders)
	for gun := range actions {
		actions[gun] = int32(e.express(given, gun))
		e.fired[gun] = given != nil && actions[gun] != 0
	}
}

func (e *encoder) express(orders *Orders, gun int) int {
	if gun >= e.view.Guns {
		return 0
	}
	if orders == nil {
		return -1
	}
	switch lane := orders.Lanes[gun]; {
	case lane == Hold:
		return 0
	case lane < 0 || lane >= e.rules.Lanes || e.action(lane) == e.forbidden(gun):
		return -1
	default:
		return e.action(lane)
	}
}
