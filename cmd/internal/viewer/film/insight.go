package film

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
)

const (
	// mostObserved bounds the numbers that a film keeps of one seat's
	// observations. A game that has more keeps those of every second turn, say.
	mostObserved = 6 << 20
	// leastChance is the probability below which an action is not listed.
	leastChance = 0.001
)

// Insight is what a network saw and thought in one seat.
type Insight struct {
	Encoding string     `json:"encoding"`
	Symmetry bool       `json:"symmetry"`
	Layout   env.Layout `json:"layout"`
	// Complete is false if the weights were not at hand, so that only the chances
	// of the actions that were taken are known.
	Complete bool `json:"complete"`
	// Thoughts[t] is about the turn that follows frame t.
	Thoughts []Thought `json:"thoughts"`
}

// Thought is what a network made of one view.
type Thought struct {
	Value   float64    `json:"value"`
	Options [][]Option `json:"options,omitempty"` // by unit, the likeliest first
	Seen    *Seen      `json:"seen,omitempty"`
}

// Option is something that a unit might do, perhaps through several actions.
type Option struct {
	Aim
	Chance float64 `json:"chance"`
	Taken  bool    `json:"taken,omitempty"`
}

// Seen is an observation. That of a board is in the blob, a channel after
// another, as bytes that span each channel's range.
type Seen struct {
	Rows    []float64    `json:"rows,omitempty"`
	Offset  int          `json:"offset"`
	Ranges  [][2]float64 `json:"ranges,omitempty"`
	Scalars []float64    `json:"scalars,omitempty"`
}

// mind follows one seat with an encoder, as its player did.
type mind struct {
	*Insight
	drawing Drawing
	blob    *Blob
	encoder env.Encoder
	network *policy.Network // nil without the weights
	obs     *env.Buffers
	chances []float32
	actions []int32
	every   int // turns between the observations that are kept
}

func (f *Film) addInsights(take Take, drawing Drawing) error {
	for seat := range f.Seats {
		m, err := newMind(take, seat)
		if m != nil && err == nil {
			m.drawing, m.blob, f.Seats[seat].Insight = drawing, &f.Blob, m.Insight
			err = m.follow(take.Record, seat)
		}
		if err != nil {
			return fmt.Errorf("the network of %s: %w", take.Name(seat), err)
		}
	}
	return nil
}

// newMind returns nil for a seat that has no network.
func newMind(take Take, seat int) (*mind, error) {
	record, insight := take.Record, &Insight{Thoughts: []Thought{}}
	var weights *policy.Policy
	switch {
	case seat < len(take.Policies) && take.Policies[seat] != nil:
		weights = take.Policies[seat]
		insight.Encoding, insight.Symmetry, insight.Complete = weights.Encoding, weights.Symmetry, true
	case len(record.Turns) > 0 && record.Turns[0][seat].Decision != nil:
		first := record.Turns[0][seat].Decision
		insight.Encoding, insight.Symmetry = first.Encoding, first.Symmetry
	default:
		return nil, nil
	}
	_, encoding, err := env.Config{Rules: record.Rules, Encoding: insight.Encoding}.Resolve()
	if err != nil {
		return nil, err
	}
	m := &mind{Insight: insight}
	if m.encoder, err = encoding.New(record.Rules, env.EncoderOptions{Symmetry: insight.Symmetry}); err != nil {
		return nil, err
	}
	m.Layout = m.encoder.Layout()
	m.obs, m.actions = env.NewBuffers(m.Layout, 0, 1), make([]int32, m.Layout.Units)
	m.chances, m.every = make([]float32, len(m.obs.Mask)), 1+len(record.Turns)*m.Layout.Features()/mostObserved
	if weights != nil {
		m.network, err = weights.NewNetwork(m.Layout, 1)
	}
	return m, err
}

func (m *mind) follow(record *env.Record, seat int) error {
	state := record.Rules.NewState()
	if err := record.Begin(state); err != nil {
		return err
	}
	m.encoder.Reset(env.SeatSeed(record.Seed, seat))
	for turn := 0; turn < len(record.Turns) && state.Active(seat); turn++ {
		orders, err := record.Orders(turn)
		if err != nil {
			return err
		}
		given := orders[seat]
		if _, faulted := given.(*env.Fault); faulted {
			given = nil
		}
		if err := m.think(state.View(seat), given, record.Turns[turn][seat].Decision); err != nil {
			return err
		}
		state.Step(orders)
	}
	return nil
}

func (m *mind) think(view env.View, given env.Orders, decision *env.Decision) error {
	m.encoder.Observe(view, m.obs.Observation(0))
	m.encoder.Actions(given, m.actions)
	value, err := m.weigh(decision)
	if err != nil {
		return err
	}
	thought := Thought{Value: rounded(value)}
	if len(m.Thoughts)%m.every == 0 {
		thought.Seen = m.seen()
	}
	if m.drawing.Aim != nil {
		for unit := range m.Layout.Units {
			thought.Options = append(thought.Options, m.options(view, given, unit))
		}
		m.encoder.Actions(given, m.actions) // the last call tells it what really happened
	}
	m.Thoughts = append(m.Thoughts, thought)
	return nil
}

// weigh fills in the chances, from the weights or else from the record.
func (m *mind) weigh(decision *env.Decision) (value float32, err error) {
	if m.network != nil {
		return m.network.Probabilities(m.obs, 0, m.chances)
	}
	clear(m.chances)
	if decision == nil || len(decision.Actions) != m.Layout.Units {
		return 0, nil
	}
	for unit, action := range decision.Actions {
		if action >= 0 && int(action) < m.Layout.Actions {
			m.chances[unit*m.Layout.Actions+int(action)] = float32(math.Exp(float64(decision.LogProbs[unit])))
		}
	}
	return decision.Value, nil
}

// options asks the encoder what each of a unit's actions would have meant, had
// the other units done as they did.
func (m *mind) options(view env.View, given env.Orders, unit int) []Option {
	trial := make([]int32, len(m.actions))
	for other, action := range m.actions {
		if trial[other] = action; action < 0 {
			trial[other] = int32(slices.Index(m.obs.Mask[other*m.Layout.Actions:], true))
		}
	}
	taken, _ := m.drawing.Aim(view, given, unit)
	options := []Option{}
	for action, chance := range m.chances[unit*m.Layout.Actions:][:m.Layout.Actions] {
		if chance < leastChance && int32(action) != m.actions[unit] || chance == 0 || !m.obs.Mask[unit*m.Layout.Actions+action] {
			continue
		}
		trial[unit] = int32(action)
		aim, ok := m.drawing.Aim(view, m.encoder.Orders(trial), unit)
		if at := slices.IndexFunc(options, func(o Option) bool { return o.Aim == aim }); at >= 0 {
			options[at].Chance += rounded(chance)
		} else if ok {
			options = append(options, Option{Aim: aim, Chance: rounded(chance), Taken: aim == taken})
		}
	}
	slices.SortStableFunc(options, func(a, b Option) int { return cmp.Compare(b.Chance, a.Chance) })
	return options
}

func (m *mind) seen() *Seen {
	seen := &Seen{Offset: len(*m.blob), Scalars: allRounded(m.obs.Scalars)}
	if m.Layout.Form == env.Rows {
		seen.Rows = allRounded(m.obs.Features)
		return seen
	}
	features, channels := m.obs.Features, m.Layout.Shape[2]
	for channel := range channels {
		var low, high float32
		for at := channel; at < len(features); at += channels {
			low, high = min(low, features[at]), max(high, features[at])
		}
		scale := 255 / max(high-low, 1e-9)
		for at := channel; at < len(features); at += channels {
			*m.blob = append(*m.blob, byte((features[at]-low)*scale+0.5))
		}
		seen.Ranges = append(seen.Ranges, [2]float64{rounded(low), rounded(high)})
	}
	return seen
}

func allRounded(numbers []float32) []float64 {
	all := make([]float64, len(numbers))
	for i, number := range numbers {
		all[i] = rounded(number)
	}
	return all
}
