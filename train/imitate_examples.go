package train

import (
	"errors"
	"fmt"
	"slices"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
)

// example is one step to imitate. It shares no memory with its episode.
type example struct {
	features packed
	scalars  []float32
	mask     []bool
	board    *board
	labels   []int32 // by unit; -1 for one that had no choice, or no action for its order
	labeled  int
	outcome  float32 // the discounted return
}

// board is a layout, with a key that is the same for all that one network reads.
type board struct {
	env.Layout
	key string
}

func (e *example) size() int {
	const headers = 160
	return headers + e.features.size() + 4*(len(e.scalars)+len(e.labels)) + len(e.mask)
}

// lesson is what comes of one episode.
type lesson struct {
	examples    []*example
	unexpressed int
	replayed    bool
	misfit      error // why the network cannot read it
	err         error
}

// lessonMaker serves one goroutine.
type lessonMaker struct {
	settings *ImitationSettings
	learner  *policy.Policy // read for its shape alone
	encoder  *datasets.Encoder

	rules  string // of the last episode, which the next two are for
	board  *board
	misfit error
}

func (m *lessonMaker) make(e *datasets.Episode) (l lesson) {
	if e.Steps.Len() == 0 { // filtered out of the steps table alone
		return l
	}
	if err := m.useRules(e.Rules); err != nil {
		return lesson{err: fmt.Errorf("episode %d: %w", e.Number, err)}
	}
	if m.misfit != nil {
		return lesson{misfit: fmt.Errorf("episode %d: %w", e.Number, m.misfit)}
	}
	// The seats go by what the table says, even if a replay would give other scores.
	stored := e
	if l.replayed = !e.HasSamples() || !m.settings.canRead(&e.Info); l.replayed {
		if e, l.err = m.encoder.Recode(e); l.err != nil {
			l.err = fmt.Errorf("%w; it has to be replayed, as it holds no observations and actions in the present encoding %s", l.err, m.learner.Encoding)
			return l
		}
	}
	if b := m.board; !slices.Equal(e.Shape, b.Shape) || e.Scalars != b.Scalars() || e.Units != b.Units || e.Actions != b.Actions {
		return lesson{err: fmt.Errorf("episode %d: its sizes are not those that its rules give in the encoding %s", e.Number, e.Encoding)}
	}
	wanted := make([]bool, len(e.Agents))
	for seat := range wanted {
		wanted[seat] = m.settings.imitates(&stored.Info, seat)
	}
	scratch := make([]float32, m.board.Features())
	for row, outcome := range returnsOf(e, m.settings.base.Reward, float32(m.settings.base.PPO.Gamma)) {
		if !wanted[e.Steps.Seat[row]] || e.IsLast(row) {
			continue
		}
		if err := l.add(m.board, e.Observation(row), e.Steps.Action[row*e.Units:][:e.Units], outcome, scratch); err != nil {
			return lesson{err: fmt.Errorf("episode %d, step %d, seat %d: %w", e.Number, e.Steps.Step[row], e.Steps.Seat[row], err)}
		}
	}
	return l
}

// canRead reports whether an episode was stored as the learner sees it.
func (s *ImitationSettings) canRead(info *datasets.Info) bool {
	game, _ := env.Lookup(s.base.game()) // the settings have been checked
	encoding, _ := game.Encoding(s.base.Encoding.Name)
	return info.Encoding == encoding.Name && info.EncodingVersion == encoding.Version && info.Symmetry == s.base.Encoding.Symmetry
}

func (m *lessonMaker) useRules(text string) error {
	if text == m.rules && text != "" {
		return nil
	}
	config := m.settings.base.Env()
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
		m.board = &board{l, fmt.Sprint(l.Shape, l.Wraps, l.Units, l.Actions)}
	}
	m.rules = text
	return nil
}

// add leaves out a row in which there is nothing to imitate.
func (l *lesson) add(b *board, obs env.Observation, actions []int32, outcome float32, scratch []float32) error {
	made := &example{board: b, labels: slices.Clone(actions), outcome: outcome}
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
	made.features, made.scalars, made.mask = pack(obs.Features, scratch), slices.Clone(obs.Scalars), slices.Clone(obs.Mask)
	if !allFinite(made.features.values) || !allFinite(obs.Scalars) || !isFinite(outcome) {
		return errors.New("its observation or the rewards that follow hold a NaN or an infinity: drop or mend those rows")
	}
	l.examples = append(l.examples, made)
	return nil
}

func allFinite(values []float32) bool {
	return !slices.ContainsFunc(values, func(value float32) bool { return !isFinite(value) })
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
