package outside

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// View is what a seat saw when it was last to move. Before that, and once it is out, the
// observation is all zeros and only action 0 is legal.
type View struct {
	Seat        int
	Observation []float32
	Mask        []bool

	state *state
}

func (v *View) hide() {
	clear(v.Observation)
	clear(v.Mask)
	v.Mask[0] = true
}

func (v *View) allows(action Action) bool { return uint(action) < uint(len(v.Mask)) && v.Mask[action] }

func (v *View) legal() (actions []int) {
	for action, legal := range v.Mask {
		if legal {
			actions = append(actions, action)
		}
	}
	return actions
}

// draw picks among the legal actions evenly.
func (v *View) draw(random *rng.Stream) Action {
	legal := v.legal()
	return Action(legal[random.IntN(len(legal))])
}

// MarshalJSON lists the legal actions and, if nothing is hidden, each seat and action so far.
func (v *View) MarshalJSON() ([]byte, error) {
	shown := map[string]any{"seat": v.Seat, "observation": v.Observation, "legal": v.legal()}
	if s := v.state; !s.rules.Hidden {
		moves := [][2]int{}
		for i, action := range s.history {
			if action >= 0 {
				moves = append(moves, [2]int{i % len(s.seats), int(action)})
			}
		}
		shown["moves"] = moves
	}
	return json.Marshal(shown)
}

// Action is a seat's orders.
type Action int

// Check implements [env.Checked].
func (a *Action) Check(view env.View) error {
	if own := view.(*View); !own.allows(*a) {
		return fmt.Errorf("action %d is not legal: choose among %.200s", *a, fmt.Sprint(own.legal()))
	}
	return nil
}

// Random is a player that draws among the legal actions evenly.
type Random struct {
	random rng.Stream
	action Action
}

// Reset implements [env.Player].
func (r *Random) Reset(seed uint64) { r.random = rng.New(seed) }

// Act implements [env.Player].
func (r *Random) Act(_ context.Context, view env.View) (env.Orders, error) {
	r.action = view.(*View).draw(&r.random)
	return &r.action, nil
}

// encoder adds the seat to the game's observation, since many games leave it out.
type encoder struct {
	layout env.Layout
	view   *View
	action Action
}

func newEncoder(given env.Rules, _ env.EncoderOptions) (env.Encoder, error) {
	rules := given.(*Rules)
	shape, err := parseShape(rules.Shape)
	if err != nil {
		return nil, err
	}
	layout := env.Layout{Form: env.Board, Shape: shape, Units: 1, Actions: rules.Actions}
	if len(shape) == 1 {
		layout.Form, layout.Shape = env.Rows, []int{1, shape[0]}
	}
	layout.FeatureNames, layout.ScalarNames, layout.ActionNames = numbered("x", shape[len(shape)-1]), numbered("seat", rules.Seats), numbered("action", rules.Actions)
	return &encoder{layout: layout}, nil
}

func numbered(stem string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = stem + strconv.Itoa(i)
	}
	return names
}

func (e *encoder) Layout() env.Layout {
	layout := e.layout
	layout.Shape = slices.Clone(layout.Shape)
	return layout
}

func (e *encoder) Reset(uint64) {}

func (e *encoder) Observe(view env.View, obs env.Observation) {
	e.view = view.(*View)
	copy(obs.Features, e.view.Observation)
	copy(obs.Mask, e.view.Mask)
	clear(obs.Scalars)
	obs.Scalars[e.view.Seat] = 1
}

func (e *encoder) Orders(actions []int32) env.Orders {
	e.action = Action(actions[0])
	return &e.action
}

func (e *encoder) Actions(orders env.Orders, actions []int32) {
	actions[0] = -1
	if action, given := orders.(*Action); given && e.view.allows(*action) {
		actions[0] = int32(*action)
	}
}
