package imitate

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
)

// example is one step to imitate. It shares no memory with its episode.
type example struct {
	features sparse
	scalars  []float32
	mask     []bool
	layout   *layout
	labels   []int32 // by unit; -1 for one that had no choice, or no action for its order
	labeled  int
	outcome  float32 // the discounted return
}

// layout has a key that is the same for all layouts of the same sizes.
type layout struct {
	env.Layout
	key string
}

func (e *example) size() int {
	const headers = 160
	return headers + e.features.size() + 4*(len(e.scalars)+len(e.labels)) + len(e.mask)
}

// episode is what comes of one of the dataset's.
type episode struct {
	examples    []*example
	game        fingerprint
	unexpressed int
	replayed    bool
	misfit      error // why the network cannot read it
	err         error
}

// converter turns episodes into examples, for one goroutine.
type converter struct {
	config  *Config
	learner *policy.Policy // read for its shape alone
	encoder *datasets.Encoder

	rules  string // of the last episode, which the next two are for
	layout *layout
	misfit error
}

func (m *converter) convert(e *datasets.Episode) (l episode) {
	if e.Steps.Len() == 0 { // filtered out of the steps table alone
		return l
	}
	if err := m.useRules(e.Rules); err != nil {
		return episode{err: fmt.Errorf("episode %d: %w", e.Number, err)}
	}
	if m.misfit != nil {
		return episode{misfit: fmt.Errorf("episode %d: %w", e.Number, m.misfit)}
	}
	// The seats go by what the table says, even if a replay would give other scores.
	stored := e
	if l.replayed = !e.HasSamples() || !m.config.canRead(&e.Info); l.replayed {
		if e, l.err = m.encoder.Recode(e); l.err != nil {
			l.err = fmt.Errorf("%w; it has to be replayed, as it holds no observations and actions in the present encoding %s", l.err, m.learner.Encoding)
			return l
		}
	}
	if b := m.layout; !slices.Equal(e.Shape, b.Shape) || e.Scalars != b.Scalars() || e.Units != b.Units || e.Actions != b.Actions {
		return episode{err: fmt.Errorf("episode %d: its sizes are not those that its rules give in the encoding %s", e.Number, e.Encoding)}
	}
	l.game = fingerprintOf(stored)
	wanted := make([]bool, len(e.Agents))
	for seat := range wanted {
		wanted[seat] = m.config.imitates(&stored.Info, seat)
	}
	scratch := make([]float32, m.layout.Features())
	for row, outcome := range returnsOf(e, m.config.Reward, float32(m.config.Gamma)) {
		if !wanted[e.Steps.Seat[row]] || e.IsLast(row) {
			continue
		}
		if err := l.add(m.layout, e.Observation(row), e.Steps.Action[row*e.Units:][:e.Units], outcome, scratch); err != nil {
			return episode{err: fmt.Errorf("episode %d, step %d, seat %d: %w", e.Number, e.Steps.Step[row], e.Steps.Seat[row], err)}
		}
	}
	return l
}

// canRead reports whether an episode was stored as the learner sees it.
func (c *Config) canRead(info *datasets.Info) bool {
	_, encoding, _ := c.Env.Resolve() // the settings have been checked
	return info.Encoding == encoding.Name && info.EncodingVersion == encoding.Version && info.Symmetry == c.Env.Symmetry
}

func (m *converter) useRules(text string) error {
	if text == m.rules && text != "" {
		return nil
	}
	config := m.config.Env
	game, _, err := config.Resolve()
	if err != nil {
		return err
	}
	if config.Rules, err = game.ParseRules([]byte(text)); err != nil {
		return err
	}
	if _, m.misfit = m.learner.Check(config.Rules); m.misfit == nil {
		one, err := config.NewBuffers(1)
		if err != nil {
			return err
		}
		l := one.Layout
		m.layout = &layout{l, fmt.Sprint(l.Shape, l.Wraps, l.Units, l.Actions)}
	}
	m.rules = text
	return nil
}

// add leaves out a row in which there is nothing to imitate.
func (l *episode) add(b *layout, obs env.Observation, actions []int32, outcome float32, scratch []float32) error {
	made := &example{layout: b, labels: slices.Clone(actions), outcome: outcome}
	for unit, action := range actions {
		legal := obs.Mask[unit*b.Actions:][:b.Actions]
		switch first := slices.Index(legal, true); {
		case first < 0:
			return fmt.Errorf("the mask leaves unit %d no action", unit)
		case action >= 0 && !legal[action]:
			return fmt.Errorf("the mask forbids action %d of unit %d: make it -1 to leave it out", action, unit)
		case !slices.Contains(legal[first+1:], true):
			made.labels[unit] = -1
		case action < 0:
			l.unexpressed++
		default:
			made.labeled++
		}
	}
	if made.labeled == 0 {
		return nil
	}
	made.features, made.scalars, made.mask = newSparse(obs.Features, scratch), slices.Clone(obs.Scalars), slices.Clone(obs.Mask)
	if !allFinite(made.features.values) || !allFinite(obs.Scalars) || !allFinite([]float32{outcome}) {
		return errors.New("its observation or the rewards that follow hold a NaN or an infinity: drop or mend those rows")
	}
	l.examples = append(l.examples, made)
	return nil
}

func allFinite(values []float32) bool {
	return !slices.ContainsFunc(values, func(value float32) bool { return math.IsNaN(float64(value)) || math.IsInf(float64(value), 0) })
}

// returnsOf gives each row's discounted return. It takes the result from the
// episode's scores, so that it is not lost with rows that were filtered out.
func returnsOf(e *datasets.Episode, terms []env.Term, gamma float32) []float32 {
	s, returns := &e.Steps, make([]float32, e.Steps.Len())
	for _, term := range terms[1:] {
		if at := slices.Index(e.Terms, term.Name); at >= 0 {
			for row, amount := range s.Terms[at] {
				returns[row] += float32(float32(term.Weight) * amount)
			}
		}
	}
	// A seat is owed so much from the move of a turn on.
	owed, turn := make([]float32, len(e.Scores)), make([]int, len(e.Scores))
	for seat, score := range e.Scores {
		owed[seat], turn[seat] = float32(terms[0].Weight)*float32(float64(2*score)-1), e.Turns-1
	}
	for row := s.Len() - 1; row >= 0; row-- {
		seat, step := s.Seat[row], int(s.Step[row])
		if e.IsLast(row) {
			returns[row], turn[seat] = 0, step-1
			continue
		}
		for ; turn[seat] > step; turn[seat]-- {
			owed[seat] = float32(owed[seat] * gamma)
		}
		owed[seat] += returns[row]
		returns[row] = owed[seat]
	}
	return returns
}
