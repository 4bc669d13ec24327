package env

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// ErrDone is returned by a Step that has no game to advance.
var ErrDone = errors.New("no game is under way: call Reset")

// Env is one game, seen from the seats that are driven by actions. All seats
// are, until [Env.Seat] gives one to a player. An Env serves one goroutine.
type Env struct {
	config   Config
	spec     Spec
	state    State
	out      *Buffers
	weights  []float32
	meters   [][]Meter // of each seat's added terms
	credited []bool    // scratch, by unit

	encoders []Encoder
	seated   []Player // for the next game
	players  []Player // in this game; nil where actions drive the seat
	advisers []adviser
	playing  []bool // the seat has not been paid its result yet
	orders   []Orders
	faults   []*Fault
	ctx      context.Context

	seed      uint64
	turn      int
	done      bool
	broken    error  // the state's
	group     *Group // while one steps it
	history   history
	recording bool
	record    *Record
	start     *Record // see StartAt
}

// New makes an environment that writes into out, which needs one row for each
// seat. If out is nil, it allocates the buffers.
func New(config Config, out *Buffers) (*Env, error) {
	game, encoding, err := config.Resolve()
	if err != nil {
		return nil, err
	}
	spec := config.Rules.Spec()
	e := &Env{
		config: config, spec: spec, state: config.Rules.NewState(), out: out, weights: config.weights(game),
		encoders: make([]Encoder, spec.Seats), seated: make([]Player, spec.Seats), players: make([]Player, spec.Seats),
		playing: make([]bool, spec.Seats), orders: make([]Orders, spec.Seats), faults: make([]*Fault, spec.Seats),
		advisers: make([]adviser, spec.Seats), meters: game.newMeters(config.Rules), ctx: context.Background(), done: true,
	}
	for seat := range e.encoders {
		if e.encoders[seat], err = encoding.New(config.Rules, EncoderOptions{Symmetry: config.Symmetry}); err != nil {
			return nil, err
		}
	}
	layout := e.encoders[0].Layout()
	if out == nil {
		e.out = NewBuffers(layout, len(e.weights), spec.Seats)
	} else if out.Rows() != spec.Seats || out.terms != len(e.weights) || !sameSizes(out.Layout, layout) {
		return nil, fmt.Errorf("buffers of %d rows of shape %v do not fit %d seats of shape %v: use Config.NewBuffers",
			out.Rows(), out.Layout.Shape, spec.Seats, layout.Shape)
	}
	e.history, e.credited = newHistory(spec, layout), make([]bool, layout.Units)
	return e, nil
}

func sameSizes(a, b Layout) bool {
	return slices.Equal(a.Shape, b.Shape) && a.Scalars() == b.Scalars() && a.Units == b.Units && a.Actions == b.Actions
}

// Buffers returns the rows that Reset and Step write.
func (e *Env) Buffers() *Buffers { return e.out }

// State returns the true state, fog lifted. The caller must not change it.
func (e *Env) State() State { return e.state }

// Turn is the number of turns played since Reset.
func (e *Env) Turn() int { return e.turn }

// Done reports whether the game has ended or been cut short.
func (e *Env) Done() bool { return e.done }

// Err says why a [Fallible] game has broken. Step returns that too, but Reset cannot.
func (e *Env) Err() error { return e.broken }

// Fault returns the first fault of a seat's player in this game, or nil.
func (e *Env) Fault(seat int) *Fault { return e.faults[seat] }

// Seat gives a seat to a player from the next Reset on, or back to actions if
// the player is nil. A player's row gets rewards and endings, but no
// observations. The player stays the caller's to close.
func (e *Env) Seat(seat int, player Player) { e.seated[seat] = player }

// SetContext sets the context in which seated players are asked to act.
func (e *Env) SetContext(ctx context.Context) { e.ctx = ctx }

// SetRecording turns [Env.Record] on or off from the next Reset on. Steps
// allocate while it is on.
func (e *Env) SetRecording(on bool) { e.recording = on }

// Record returns the game so far, or nil if it is not being recorded. Reset
// starts a new record and leaves the old one to the caller.
func (e *Env) Record() *Record { return e.record }

// Reset starts the game that the seed decides, and writes its first
// observations.
func (e *Env) Reset(seed uint64) {
	if e.start != nil {
		e.resetToStart(seed)
		return
	}
	e.state.Reset(seed)
	e.begin(seed)
}

// ResetTo starts the game of a record that was played under the same rules.
func (e *Env) ResetTo(record *Record) error {
	if err := record.Begin(e.state); err != nil {
		return err
	}
	e.begin(record.Seed)
	e.history.incomplete = len(record.Start) > 0
	if e.record != nil {
		e.record.Start = record.Start
	}
	return e.broken
}

func (e *Env) begin(seed uint64) {
	e.seed, e.turn, e.record = seed, 0, nil
	if e.recording {
		e.record = &Record{Rules: e.config.Rules, Seed: seed}
	}
	e.history.reset()
	clear(e.faults)
	copy(e.players, e.seated)
	for seat, player := range e.players {
		e.playing[seat] = true
		e.advisers[seat].reset(SeatSeed(seed, seat))
		if player != nil {
			player.Reset(SeatSeed(seed, seat))
		} else {
			e.encoders[seat].Reset(SeatSeed(seed, seat))
		}
	}
	e.report()
}

// Step plays one turn. Actions[seat*units+unit] is read for the seats that
// Buffers.Acting marks. An action that the mask forbids is an error, and leaves
// the game as it was.
func (e *Env) Step(actions []int32) error {
	if err := e.checkActions(actions); err != nil {
		return err
	}
	units := e.out.Layout.Units
	clear(e.orders)
	for seat, acting := range e.out.Acting {
		if acting {
			if err := e.consult(seat); err != nil {
				return err
			}
			own := actions[seat*units : (seat+1)*units]
			e.history.add(own)
			e.orders[seat] = e.encoders[seat].Orders(own)
		}
	}
	return e.advance()
}

// StepOrders is Step with the game's own orders, one entry for each seat. It
// writes the actions that express them, as [Encoder.Actions] does.
func (e *Env) StepOrders(orders []Orders, actions []int32) error {
	if err := e.checkStep(actions); err != nil {
		return err
	}
	if len(orders) != e.spec.Seats {
		return fmt.Errorf("got orders for %d seats, want %d", len(orders), e.spec.Seats)
	}
	units := e.out.Layout.Units
	e.history.incomplete = true
	copy(e.orders, orders)
	for seat, acting := range e.out.Acting {
		if acting {
			e.express(seat, orders[seat], actions[seat*units:(seat+1)*units])
		}
	}
	return e.advance()
}

func (e *Env) checkStep(actions []int32) error {
	if e.done {
		return cmp.Or(e.broken, ErrDone)
	}
	if units := e.out.Layout.Units; len(actions) != e.spec.Seats*units {
		return fmt.Errorf("got %d actions, want %d: %d seats of %d units", len(actions), e.spec.Seats*units, e.spec.Seats, units)
	}
	return nil
}

func (e *Env) checkActions(actions []int32) error {
	if err := e.checkStep(actions); err != nil {
		return err
	}
	units, choices := e.out.Layout.Units, e.out.Layout.Actions
	for seat, acting := range e.out.Acting {
		for unit := 0; acting && unit < units; unit++ {
			slot := seat*units + unit
			if action := int(actions[slot]); action < 0 || action >= choices || !e.out.Mask[slot*choices+action] {
				return fmt.Errorf("turn %d, seat %d, unit %d: action %d is not legal: choose one that the mask allows", e.turn, seat, unit, action)
			}
		}
	}
	return nil
}

// Announce shows each [Eager] player that is to move its view. Call it for many games before stepping them.
func (e *Env) Announce() {
	for seat, player := range e.players {
		if eager, ok := player.(Eager); ok && !e.done && ToMove(e.state, seat) {
			eager.Expect(e.state.View(seat))
		}
	}
}

// advance completes e.orders with the players', and plays the turn.
func (e *Env) advance() error {
	for seat, player := range e.players {
		if player == nil || !ToMove(e.state, seat) {
			continue
		}
		given, err := ask(e.ctx, player, e.state.View(seat))
		if err != nil {
			e.done = true
			return fmt.Errorf("turn %d, seat %d: %w", e.turn, seat, err)
		}
		if fault, ok := given.(*Fault); ok && e.faults[seat] == nil {
			e.faults[seat] = fault
		}
		e.orders[seat] = given
	}
	if err := recordTurn(e.record, e.orders, e.players); err != nil {
		e.done = true
		return err
	}
	e.state.Step(e.orders)
	e.turn++
	e.report()
	return e.broken
}

// report writes every seat's row for the present state.
func (e *Env) report() {
	if e.broken, e.done = nil, false; e.group.holds(e) {
		return
	}
	if e.broken = Err(e.state); e.broken != nil {
		e.done = true
		clear(e.out.Acting)
		return
	}
	cut := e.config.MaxTurns > 0 && e.turn >= e.config.MaxTurns
	for seat := range e.playing {
		e.reportSeat(seat, cut)
	}
	e.done = cut || e.state.Over()
	if e.state.Over() {
		finish(e.state, e.players)
	}
}

func (e *Env) reportSeat(seat int, cut bool) {
	out, terms := e.out, e.out.RowTerms(seat)
	clear(terms)
	out.Reward[seat], out.Acting[seat], out.Terminated[seat], out.Truncated[seat] = 0, false, false, false
	if !e.playing[seat] {
		return
	}
	e.measure(seat, terms)
	switch {
	case !e.state.Active(seat):
		terms[0] = float32(2*e.state.Score(seat) - 1)
		out.Terminated[seat], e.playing[seat] = true, false
	case cut:
		out.Truncated[seat], e.playing[seat] = true, false
	}
	for i, term := range terms {
		out.Reward[seat] += float32(e.weights[i] * term) // the conversion forbids a fused multiply-add
	}
	if e.players[seat] == nil && (!e.playing[seat] || ToMove(e.state, seat)) {
		out.Acting[seat] = e.playing[seat]
		e.observe(seat)
	}
}

// CutShort truncates the game as it stands. The last step's rewards stay in the buffers.
func (e *Env) CutShort() {
	for seat, playing := range e.playing {
		if playing && e.players[seat] == nil && !e.out.Acting[seat] {
			e.observe(seat)
		}
		e.out.Acting[seat], e.out.Truncated[seat], e.playing[seat] = false, playing, false
	}
	e.done = true
}

func (e *Env) observe(seat int) {
	if e.encoders[seat].Observe(e.state.View(seat), e.out.Observation(seat)); !e.config.Reveal {
		return
	}
	if revealer, can := EncoderAs[Revealer](e.encoders[seat]); can {
		revealer.Reveal(e.state, rowsOf(e.out.Secrets, e.out.Layout.Secrets, seat, seat+1))
	}
}
