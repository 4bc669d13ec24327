package datasets

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/salvo/salvo/env"
)

// Encoder makes episodes by playing records again. It serves one goroutine.
type Encoder struct {
	config env.Config
	game   *env.Game
	shared Info // what all episodes under the rules of env have in common

	// noFeatures saves the memory of what will not be stored.
	noFeatures bool

	columns []column
	env     *env.Env
	actions []int32
	lastRow []int // for each seat, the row that the next reward belongs to, or noRow
	// early holds what each seat has earned before its first row: the reward, and then its terms.
	early [][]float32
}

const noRow = -1

// NewEncoder takes the game, encoding, symmetry and reward weights from the
// config. Each record brings its own rules and length.
func NewEncoder(config env.Config) (*Encoder, error) {
	game, encoding, err := config.Resolve()
	if err != nil {
		return nil, err
	}
	config.MaxTurns = 0
	c := &Encoder{config: config, game: game, shared: Info{
		Game: game.Name, GameVersion: game.Version,
		Encoding: encoding.Name, EncodingVersion: encoding.Version, Symmetry: config.Symmetry,
	}}
	for _, term := range game.RewardTerms() {
		if weight, set := config.Reward[term.Name]; set {
			term.Weight = weight
		}
		c.shared.Terms, c.shared.Weights = append(c.shared.Terms, term.Name), append(c.shared.Weights, float32(term.Weight))
	}
	c.columns = stepColumns(c.shared.Terms)
	if err := c.useRules(config.Rules); err != nil {
		return nil, err
	}
	return c, nil
}

// maxEncoders bounds memory. More would only wait for the one writer.
const maxEncoders = 4

func concurrency(workers int) int { return min(cmp.Or(workers, runtime.GOMAXPROCS(0)), maxEncoders) }

// newEncoders makes one for each slot of a queue.
func newEncoders(options Options) (encoders []*Encoder, err error) {
	encoders = make([]*Encoder, concurrency(options.Workers))
	for i := 0; i < len(encoders) && err == nil; i++ {
		encoders[i], err = NewEncoder(options.Env)
	}
	return encoders, err
}

// encoded is the result of a job in that queue.
type encoded struct {
	episode *Episode
	err     error
	// later makes a large episode when its turn comes, so that there is only one.
	later func() encoded
}

func (c *Encoder) useRules(rules env.Rules) error {
	if game := rules.Spec().Game; game != c.game.Name {
		return fmt.Errorf("this is a game of %s, and the dataset is of %s", game, c.game.Name)
	}
	text, err := json.Marshal(rules)
	if err != nil || string(text) == c.shared.Rules {
		return err
	}
	config := c.config
	if config.Rules, err = c.game.ParseRules(text); err != nil { // a copy, as the caller may change theirs
		return err
	}
	replayer, err := env.New(config, nil)
	if err != nil {
		return err
	}
	layout, seats := replayer.Buffers().Layout, rules.Spec().Seats
	c.env, c.actions, c.lastRow = replayer, make([]int32, seats*layout.Units), make([]int, seats)
	c.early = slices.Collect(slices.Chunk(make([]float32, seats*(1+len(c.shared.Terms))), 1+len(c.shared.Terms)))
	c.shared.Rules, c.shared.Shape = string(text), layout.Shape
	c.shared.Scalars, c.shared.Units, c.shared.Actions = layout.Scalars(), layout.Units, layout.Actions
	return nil
}

// Encode replays a record, which may stop before the game is over. Updates is
// nil, or holds each seat's update number. A move's Decision is kept if it was
// made under the encoder's encoding and symmetry.
func (c *Encoder) Encode(record *env.Record, updates []int) (*Episode, error) {
	if err := c.useRules(record.Rules); err != nil {
		return nil, err
	}
	e, err := c.newEpisode(record, updates)
	if err != nil {
		return nil, err
	}
	if err := c.env.ResetTo(record); err != nil {
		return nil, err
	}
	for seat := range c.lastRow {
		c.lastRow[seat] = noRow
		clear(c.early[seat])
	}
	for turn := range record.Turns {
		if err := c.playTurn(e, record, turn); err != nil {
			return nil, err
		}
	}
	if e.Truncated = !c.env.Done(); e.Truncated {
		c.env.CutShort()
	}
	c.addRows(e)
	e.Rows = e.Steps.Len()
	for seat := range e.Scores {
		if e.Scores[seat] = 0.5; !c.env.State().Active(seat) {
			e.Scores[seat] = c.env.State().Score(seat)
		}
	}
	return e, e.checkFinite()
}

func (c *Encoder) newEpisode(record *env.Record, updates []int) (*Episode, error) {
	seats := len(c.lastRow)
	if len(record.Agents) != 0 && len(record.Agents) != seats || len(updates) != 0 && len(updates) != seats {
		return nil, fmt.Errorf("got %d agents and %d update numbers for %d seats", len(record.Agents), len(updates), seats)
	}
	e := &Episode{Info: c.shared}
	e.Shape, e.Terms, e.Weights = slices.Clone(e.Shape), slices.Clone(e.Terms), slices.Clone(e.Weights)
	e.Seed, e.Start, e.Turns = record.Seed, string(record.Start), len(record.Turns)
	e.Agents, e.Updates, e.Scores, e.Unexpressed = make([]string, seats), make([]int, seats), make([]float64, seats), make([]int, seats)
	copy(e.Updates, updates)
	for seat, name := range record.Agents {
		e.Agents[seat] = strings.ToValidUTF8(name, "\uFFFD") // readers refuse a whole file for one bad string
	}
	rows := rowsFor(record)
	if err := e.checkSize(rows); err != nil {
		return nil, err
	}
	if c.noFeatures {
		e.absent = []string{"features"}
	}
	e.reserve(c.columns, rows)
	return e, nil
}

// size is about what [Episode.Size] will be for a record, or 0 if it cannot be encoded.
func (c *Encoder) size(record *env.Record) int64 {
	if c.useRules(record.Rules) != nil {
		return 0
	}
	return int64(float64(rowsFor(record)) * c.shared.rowBytes())
}

func rowsFor(record *env.Record) int {
	rows := record.Rules.Spec().Seats
	for _, moves := range record.Turns {
		for _, move := range moves {
			if move.Orders != nil || move.Fault != "" {
				rows++
			}
		}
	}
	return rows
}

func (c *Encoder) playTurn(e *Episode, record *env.Record, turn int) error {
	if c.env.Done() {
		return fmt.Errorf("the game is over after %d turns, but the record has %d", turn, len(record.Turns))
	}
	orders, err := record.Orders(turn)
	if err != nil {
		return err
	}
	first := e.Steps.Len()
	c.addRows(e)
	if err := e.checkSize(e.Steps.Len()); err != nil {
		return err
	}
	if err := c.env.StepOrders(orders, c.actions); err != nil {
		return err
	}
	for row := first; row < e.Steps.Len(); row++ {
		if seat := int(e.Steps.Seat[row]); !e.Steps.Terminated[row] {
			if err := e.setMove(row, record.Turns[turn][seat], rowOf(c.actions, e.Units, seat)); err != nil {
				return fmt.Errorf("turn %d, seat %d: %w", turn, seat, err)
			}
		}
	}
	return nil
}

// addRows adds a row, with no move yet, for each seat that has something to
// see, and pays each reward to the row that earned it.
func (c *Encoder) addRows(e *Episode) {
	out, s := c.env.Buffers(), &e.Steps
	for seat, acting := range out.Acting {
		if c.pay(s, seat, out.Reward[seat], out.RowTerms(seat)); !acting && !out.Terminated[seat] && !out.Truncated[seat] {
			continue
		}
		row, obs := s.Len(), out.Observation(seat)
		s.Step, s.Seat = append(s.Step, int32(c.env.Turn())), append(s.Seat, int32(seat))
		if !c.noFeatures {
			s.Features = append(s.Features, obs.Features...)
		}
		s.Scalars, s.Mask = append(s.Scalars, obs.Scalars...), append(s.Mask, obs.Mask...)
		for range e.Units {
			s.Action, s.LogProb = append(s.Action, -1), append(s.LogProb, 0)
		}
		s.Orders, s.Fault = append(s.Orders, ""), append(s.Fault, "")
		s.Network, s.Value, s.Reward = append(s.Network, false), append(s.Value, 0), append(s.Reward, 0)
		s.Terminated, s.Truncated = append(s.Terminated, out.Terminated[seat]), append(s.Truncated, out.Truncated[seat])
		for term := range s.Terms {
			s.Terms[term] = append(s.Terms[term], 0)
		}
		isFirst := c.lastRow[seat] == noRow
		if c.lastRow[seat] = row; isFirst {
			c.pay(s, seat, c.early[seat][0], c.early[seat][1:])
		}
	}
}

// pay adds to a seat's last row, which gets all that it earns while it waits.
func (c *Encoder) pay(s *Steps, seat int, reward float32, terms []float32) {
	row, early := c.lastRow[seat], c.early[seat]
	if row == noRow {
		early[0] += reward
		for term, value := range terms {
			early[1+term] += value
		}
		return
	}
	s.Reward[row] += reward
	for term, value := range terms {
		s.Terms[term][row] += value
	}
}

// setMove prefers a network's own actions to those inferred from the orders,
// since two actions may give the same order.
func (e *Episode) setMove(row int, move env.Move, actions []int32) error {
	s := &e.Steps
	s.Orders[row], s.Fault[row] = string(move.Orders), string(move.Fault)
	if d := move.Decision; d != nil && d.Encoding == e.Encoding && d.Symmetry == e.Symmetry {
		if err := e.checkDecision(row, d); err != nil {
			return err
		}
		actions, s.Network[row], s.Value[row] = d.Actions, true, d.Value
		copy(rowOf(s.LogProb, e.Units, row), d.LogProbs)
	}
	copy(rowOf(s.Action, e.Units, row), actions)
	for _, action := range actions {
		if action < 0 && len(move.Orders) > 0 {
			e.Unexpressed[s.Seat[row]]++
		}
	}
	return nil
}

func (e *Episode) checkDecision(row int, d *env.Decision) error {
	if len(d.Actions) != e.Units || len(d.LogProbs) != e.Units {
		return fmt.Errorf("the decision has %d actions and %d log-probabilities for %d units", len(d.Actions), len(d.LogProbs), e.Units)
	}
	mask := rowOf(e.Steps.Mask, e.Units*e.Actions, row)
	for unit, action := range d.Actions {
		if action < 0 || int(action) >= e.Actions || !mask[unit*e.Actions+int(action)] {
			return fmt.Errorf("the decision gives unit %d action %d, which is not legal in the replay", unit, action)
		}
	}
	return nil
}

func (e *Episode) checkFinite() error {
	s := &e.Steps
	names := [...]string{"features", "scalars", "log_prob", "value", "reward"} // a term that is not finite spoils the reward
	for i, values := range [...][]float32{s.Features, s.Scalars, s.LogProb, s.Value, s.Reward} {
		if at := firstNotFinite(values); at >= 0 {
			row := at / (len(values) / s.Len())
			return fmt.Errorf("turn %d, seat %d: %s holds %v", s.Step[row], s.Seat[row], names[i], values[at])
		}
	}
	return nil
}

func firstNotFinite(values []float32) int {
	const exponent = 0xff << 23
	for i, value := range values {
		if math.Float32bits(value)&exponent == exponent {
			return i
		}
	}
	return -1
}
