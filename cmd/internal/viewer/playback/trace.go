package playback

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/scene"
)

const (
	// mostObserved bounds the numbers that a document keeps of one seat's
	// observations. A game that has more keeps those of every second turn, say.
	mostObserved = 6 << 20
	// leastChance is the probability below which an action is not listed.
	leastChance = 0.001
)

// Trace is what a network saw and gave in one seat.
type Trace struct {
	Encoding string     `json:"encoding"`
	Symmetry bool       `json:"symmetry"`
	Layout   env.Layout `json:"layout"`
	// Complete is false if the weights were not at hand, so that only the chances
	// of the actions that were taken are known.
	Complete bool `json:"complete"`
	// ByUnit marks an encoding that tells what each unit earns, so that a value is a unit's and not the seat's.
	ByUnit bool `json:"by_unit,omitempty"`
	// Outputs[t] is about the turn that follows frame t.
	Outputs []Output `json:"outputs"`
}

// Output is what a network gave for one view.
type Output struct {
	Value   *float64   `json:"value"`             // nil if it is not known
	Options [][]Option `json:"options,omitempty"` // by unit, the likeliest first
	Input   *Input     `json:"input,omitempty"`
	Silent  bool       `json:"silent,omitempty"` // the seat gave no orders
}

// Option is something that a unit might do, perhaps through several actions.
type Option struct {
	scene.Aim
	Chance float64 `json:"chance"`
	Taken  bool    `json:"taken,omitempty"`
}

// Input is an observation. That of a board is in the blob, a channel after
// another, as bytes that span each channel's range.
type Input struct {
	Rows    []float64    `json:"rows,omitempty"`
	Offset  int          `json:"offset"`
	Ranges  [][2]float64 `json:"ranges,omitempty"`
	Scalars []float64    `json:"scalars,omitempty"`
}

// AimFunc is as [scene.Info.Aim].
type AimFunc = func(view env.View, orders env.Orders, unit int) (scene.Aim, bool)

// tracer follows one seat with an encoder, as its player did.
type tracer struct {
	*Trace
	aim     AimFunc
	blob    *[]byte
	encoder env.Encoder
	memory  []float32
	network *policy.Network // nil without the weights
	obs     *env.Buffers
	chances []float32
	actions []int32
	every   int // turns between the observations that are kept
}

func (d *Document) addTraces(game Game) error {
	for seat := range d.Seats {
		t, err := newTracer(game, seat)
		if t != nil && err == nil {
			t.aim, t.blob, d.Seats[seat].Trace = d.Info.Aim, &d.Blob, t.Trace
			err = t.follow(game.Record, seat)
		}
		if err != nil {
			return fmt.Errorf("the network of %s: %w", d.Seats[seat].Name, err)
		}
	}
	return nil
}

// newTracer returns nil for a seat that has no network.
func newTracer(game Game, seat int) (*tracer, error) {
	record, trace := game.Record, &Trace{Outputs: []Output{}}
	var weights *policy.Policy
	decided := slices.IndexFunc(record.Turns, func(moves []env.Move) bool { return moves[seat].Decision != nil })
	switch {
	case seat < len(game.Policies) && game.Policies[seat] != nil:
		weights = game.Policies[seat]
		trace.Encoding, trace.Symmetry, trace.Complete = weights.Encoding, weights.Symmetry, true
	case decided >= 0:
		first := record.Turns[decided][seat].Decision
		trace.Encoding, trace.Symmetry = first.Encoding, first.Symmetry
	default:
		return nil, nil
	}
	_, encoding, err := env.Config{Rules: record.Rules, Encoding: trace.Encoding}.Resolve()
	if err != nil {
		return nil, err
	}
	t := &tracer{Trace: trace}
	if t.encoder, err = encoding.New(record.Rules, env.EncoderOptions{Symmetry: trace.Symmetry}); err != nil {
		return nil, err
	}
	t.Layout = t.encoder.Layout()
	_, t.ByUnit = env.EncoderAs[env.Creditor](t.encoder)
	t.obs, t.actions = env.NewBuffers(t.Layout, 0, 1), make([]int32, t.Layout.Units)
	t.chances, t.every = make([]float32, len(t.obs.Mask)), 1+len(record.Turns)*t.Layout.Features()/mostObserved
	if weights != nil {
		t.memory = make([]float32, weights.MemorySize())
		t.network, err = weights.NewNetwork(t.Layout, 1)
	}
	return t, err
}

func (t *tracer) follow(record *env.Record, seat int) error {
	state := record.Rules.NewState()
	if err := record.Begin(state); err != nil {
		return err
	}
	t.encoder.Reset(env.SeatSeed(record.Seed, seat))
	for turn := 0; turn < len(record.Turns) && state.Active(seat); turn++ {
		orders, err := record.Orders(turn)
		if err != nil {
			return err
		}
		given := orders[seat]
		if _, faulted := given.(*env.Fault); faulted {
			given = nil
		}
		if !env.ToMove(state, seat) {
			t.Outputs = append(t.Outputs, Output{})
		} else if err := t.step(state.View(seat), given, record.Turns[turn][seat].Decision); err != nil {
			return err
		}
		state.Step(orders)
	}
	return env.Err(state)
}

func (t *tracer) step(view env.View, given env.Orders, decision *env.Decision) error {
	t.encoder.Observe(view, t.obs.Observation(0))
	t.encoder.Actions(given, t.actions)
	value, err := t.evaluate(decision)
	if err != nil {
		return err
	}
	output := Output{Silent: given == nil}
	if !math.IsNaN(float64(value)) {
		output.Value = new(rounded(value))
	}
	if len(t.Outputs)%t.every == 0 {
		output.Input = t.input()
	}
	if t.aim != nil {
		for unit := range t.Layout.Units {
			output.Options = append(output.Options, t.options(view, given, unit))
		}
		t.encoder.Actions(given, t.actions) // the last call tells it what really happened
	}
	t.Outputs = append(t.Outputs, output)
	return nil
}

// evaluate fills in the chances, from the weights or else from the record. A value that neither gives is NaN.
func (t *tracer) evaluate(decision *env.Decision) (value float32, err error) {
	if t.network != nil {
		return t.network.ProbabilitiesWith(t.memory, t.obs, 0, t.chances)
	}
	clear(t.chances)
	if decision == nil || len(decision.Actions) != t.Layout.Units {
		return float32(math.NaN()), nil
	}
	for unit, action := range decision.Actions {
		if action >= 0 && int(action) < t.Layout.Actions {
			t.chances[unit*t.Layout.Actions+int(action)] = float32(math.Exp(float64(decision.LogProbs[unit])))
		}
	}
	return decision.Value, nil
}

// options asks the encoder what each of a unit's actions would have meant, had
// the other units done as they did.
func (t *tracer) options(view env.View, given env.Orders, unit int) []Option {
	trial := make([]int32, len(t.actions))
	for other, action := range t.actions {
		if trial[other] = action; action < 0 {
			trial[other] = int32(slices.Index(t.obs.Mask[other*t.Layout.Actions:], true))
		}
	}
	taken, _ := t.aim(view, given, unit)
	options := []Option{}
	for action, chance := range t.chances[unit*t.Layout.Actions:][:t.Layout.Actions] {
		if chance < leastChance && int32(action) != t.actions[unit] || chance == 0 || !t.obs.Mask[unit*t.Layout.Actions+action] {
			continue
		}
		trial[unit] = int32(action)
		aim, ok := t.aim(view, t.encoder.Orders(trial), unit)
		if at := slices.IndexFunc(options, func(o Option) bool { return o.Aim == aim }); at >= 0 {
			options[at].Chance += rounded(chance)
		} else if ok {
			options = append(options, Option{Aim: aim, Chance: rounded(chance), Taken: given != nil && aim == taken})
		}
	}
	slices.SortStableFunc(options, func(a, b Option) int { return cmp.Compare(b.Chance, a.Chance) })
	return options
}

func (t *tracer) input() *Input {
	input := &Input{Offset: len(*t.blob), Scalars: allRounded(t.obs.Scalars)}
	if t.Layout.Form == env.Rows {
		input.Rows = allRounded(t.obs.Features)
		return input
	}
	features, channels := t.obs.Features, t.Layout.Shape[2]
	for channel := range channels {
		var low, high float32
		for at := channel; at < len(features); at += channels {
			low, high = min(low, features[at]), max(high, features[at])
		}
		scale := 255 / max(high-low, 1e-9)
		for at := channel; at < len(features); at += channels {
			*t.blob = append(*t.blob, byte((features[at]-low)*scale+0.5))
		}
		input.Ranges = append(input.Ranges, [2]float64{rounded(low), rounded(high)})
	}
	return input
}

func allRounded(numbers []float32) []float64 {
	all := make([]float64, len(numbers))
	for i, number := range numbers {
		all[i] = rounded(number)
	}
	return all
}
