package playback

import (
	"slices"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
)

// Adviser says what a policy would do in a seat that someone else plays. It knows
// only that seat's views and orders.
type Adviser struct{ tracer *tracer }

// NewAdviser begins a game.
func NewAdviser(weights *policy.Policy, rules env.Rules, aim AimFunc) (*Adviser, error) {
	t, err := newTracer(Game{Record: &env.Record{Rules: rules}, Policies: []*policy.Policy{weights}}, 0)
	if err != nil {
		return nil, err
	}
	t.aim = aim
	t.encoder.Reset(0)
	return &Adviser{t}, nil
}

// Advise gives each unit's options, if the others take their likeliest actions.
// It is called once in each of the seat's turns, and then Hear is.
func (a *Adviser) Advise(view env.View) ([][]Option, error) {
	t := a.tracer
	t.encoder.Observe(view, t.obs.Observation(0))
	if _, err := t.evaluate(nil); err != nil {
		return nil, err
	}
	for unit := range t.actions {
		chances := t.chances[unit*t.Layout.Actions:][:t.Layout.Actions]
		t.actions[unit] = int32(slices.Index(chances, slices.Max(chances)))
	}
	options := make([][]Option, t.Layout.Units)
	for unit := range options {
		options[unit] = t.options(view, nil, unit)
	}
	return options, nil
}

// Hear takes the orders that were really given, which the policy's encoder may remember.
func (a *Adviser) Hear(orders env.Orders) { a.tracer.encoder.Actions(orders, a.tracer.actions) }
