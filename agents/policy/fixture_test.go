package policy

import (
	"math"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// shapes is a game whose rules spell out a layout, and that cannot be played.
type shapes struct {
	Form     string `json:"form" help:"form"`
	Height   int    `json:"height" help:"rows of cells, or units" range:"1..64"`
	Width    int    `json:"width" help:"columns of cells" range:"1..64"`
	Features int    `json:"features" help:"features" range:"1..512"`
	Scalars  int    `json:"scalars" help:"scalars" range:"0..64"`
	Units    int    `json:"units" help:"units, or slots a cell" range:"1..8"`
	Actions  int    `json:"actions" help:"actions, or kinds a cell" range:"1..512"`
	Wraps    bool   `json:"wraps" help:"wraps"`
}

func (s *shapes) Validate() error     { return nil }
func (s *shapes) Spec() env.Spec      { return env.Spec{Game: "shapes", Seats: 1, MaxTurns: 1} }
func (s *shapes) NewState() env.State { return nil }

func (s *shapes) layout() env.Layout {
	l := env.Layout{
		Form: env.Form(s.Form), Shape: []int{s.Height, s.Width, s.Features}, Wraps: s.Wraps,
		Units: s.Units, Actions: s.Actions, ScalarNames: make([]string, s.Scalars), Secrets: 3,
	}
	switch l.Form {
	case env.Rows:
		l.Shape = []int{s.Units, s.Features}
	case env.CellUnits:
		l.Units *= s.Height * s.Width
	case env.CellActions:
		l.Actions *= s.Height * s.Width
	case env.Board:
		l.Units = 1
	}
	return l
}

// noiseEncoder shows noise, and its orders are the actions.
type noiseEncoder struct {
	layout env.Layout
	random rng.Stream
}

func (e *noiseEncoder) Layout() env.Layout                      { return e.layout }
func (e *noiseEncoder) Reset(seed uint64)                       { e.random = rng.New(seed) }
func (e *noiseEncoder) Observe(_ env.View, obs env.Observation) { fill(obs, e.layout, &e.random, 0.7) }
func (e *noiseEncoder) Orders(actions []int32) env.Orders       { return &actions }
func (e *noiseEncoder) Actions(env.Orders, []int32)             {}

func init() {
	env.Register(
		env.Game{Name: "shapes", Version: 2, DefaultRules: func() env.Rules { return rowsOf(3, 7, 2, 5) }},
		env.Encoding{Name: "noise", Version: 3, New: func(rules env.Rules, _ env.EncoderOptions) (env.Encoder, error) {
			return &noiseEncoder{layout: rules.(*shapes).layout()}, nil
		}})
}

func rowsOf(units, features, scalars, actions int) *shapes {
	return &shapes{string(env.Rows), 1, 1, features, scalars, units, actions, false}
}

func boardOf(form env.Form, height, width, channels, scalars, units, actions int, wraps bool) *shapes {
	return &shapes{string(form), height, width, channels, scalars, units, actions, wraps}
}

// fill draws an observation in which about a share of the units has a choice.
func fill(obs env.Observation, layout env.Layout, random *rng.Stream, live float32) {
	for _, values := range [][]float32{obs.Features, obs.Scalars} {
		for i := range values {
			values[i] = float32(2*random.Float32()) - 1
		}
	}
	for unit := range layout.Units {
		mask, alive := obs.Mask[unit*layout.Actions:][:layout.Actions], random.Float32() < live
		for i := range mask {
			mask[i] = alive && random.IntN(3) > 0
		}
		mask[random.IntN(len(mask))] = true
	}
}

// trial is a policy with a rollout of its own play.
type trial struct {
	*Policy
	layout  env.Layout
	network *Network
	rows    []int32
	choices Choices
	samples Samples
}

// newTrial leaves the last of several seats without a live unit.
func newTrial(t testing.TB, rules *shapes, arch Architecture, seats int, live float32) *trial {
	t.Helper()
	tr, random := &trial{layout: rules.layout()}, rng.New(1)
	tr.Policy = must(New(env.Config{Rules: rules}, arch, 1))
	plan := must(tr.plan())
	for _, l := range plan.layers { // as training would, move the biases and the head from zero
		for in := range l.In + 1 {
			for out := range l.Out {
				l.row(tr.Weights, in)[out] += float32((random.Float32() - 0.5) * float32(math.Sqrt(2/float64(max(l.In, 1)))))
			}
		}
	}
	tr.network = must(tr.NewNetwork(tr.layout, seats))
	obs := env.NewBuffers(tr.layout, 0, seats)
	for seat := range seats {
		if seat > 0 && seat == seats-1 {
			live = 0
		}
		fill(obs.Observation(seat), tr.layout, &random, live)
		tr.rows = append(tr.rows, int32(seat))
	}
	tr.choices = newChoices(tr.layout, seats)
	if err := tr.network.Act(obs, tr.rows, &random, tr.choices); err != nil {
		t.Fatal(err)
	}
	tr.samples = Samples{Obs: obs, Actions: tr.choices.Actions}
	for _, logProb := range tr.choices.LogProbs { // far enough off for some ratios to be clipped
		tr.samples.LogProbs = append(tr.samples.LogProbs, logProb+random.Float32()-0.5)
	}
	for range seats {
		tr.samples.Advantages = append(tr.samples.Advantages, float32(2*random.Float32())-1)
		tr.samples.Returns = append(tr.samples.Returns, float32(2*random.Float32())-1)
	}
	return tr
}

func newChoices(layout env.Layout, seats int) Choices {
	return Choices{make([]int32, seats*layout.Units), make([]float32, seats*layout.Units), make([]float32, seats), make([]float32, seats*layout.Units), nil}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
