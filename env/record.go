package env

import (
	"encoding/json"
	"fmt"
	"io"
)

// Record is all that is needed to play a game again.
type Record struct {
	Rules Rules
	Seed  uint64
	// Start, if not empty, is the position to begin from, for a [Loader]. The
	// seed then only serves the encoders.
	Start  json.RawMessage
	Agents []string // the name of each seat's agent
	Turns  [][]Move // Turns[turn][seat]
}

// Move is what one seat did in one turn. It is zero for a seat that gave no
// answer or was not active.
type Move struct {
	Orders   json.RawMessage
	Fault    FaultKind
	Decision *Decision // nil unless a network chose
}

// ReplayFormat reads and writes the replays of a game's original engine.
type ReplayFormat struct {
	Extension string // such as ".json"
	// Detect reports whether a JSON file looks like this format.
	Detect func(Outline) bool
	// Read plays the file again under our rules and compares everything that
	// can be derived. Its error names the place of the first difference.
	Read func(text []byte) (*Record, error)
	// Write takes the record of a finished game under this game's rules.
	Write func(w io.Writer, record *Record) error
}

// Outline is the top level of a JSON file.
type Outline struct {
	List bool     // it is an array, and not an object
	Keys []string // of the object, or of the array's first
}

// Begin puts a state made from the record's rules at the record's start.
func (r *Record) Begin(state State) error {
	if r.Rules != nil && r.Rules.Spec().Unrepeatable {
		return fmt.Errorf("%s does not repeat from its seed, so its games cannot be replayed: draw all its chance from the seed that reset is given", r.Rules.Spec().Game)
	}
	if len(r.Start) == 0 {
		state.Reset(r.Seed)
		return Err(state)
	}
	loader, ok := state.(Loader)
	if !ok {
		return fmt.Errorf("%s can only start from a seed, and this record has a start position", r.Rules.Spec().Game)
	}
	return loader.Load(r.Start)
}

// Orders decodes the moves of one turn for [State.Step].
func (r *Record) Orders(turn int) ([]Orders, error) {
	spec := r.Rules.Spec()
	game, err := Lookup(spec.Game)
	if err != nil {
		return nil, err
	}
	if len(r.Turns[turn]) != spec.Seats {
		return nil, fmt.Errorf("turn %d has moves for %d seats, not %d", turn, len(r.Turns[turn]), spec.Seats)
	}
	orders := make([]Orders, spec.Seats)
	for seat, move := range r.Turns[turn] {
		switch {
		case move.Fault != "":
			orders[seat] = &Fault{Kind: move.Fault}
		case len(move.Orders) > 0:
			orders[seat] = game.NewOrders()
			if err := json.Unmarshal(move.Orders, orders[seat]); err != nil {
				return nil, fmt.Errorf("turn %d, seat %d: orders: %w", turn, seat, err)
			}
		}
	}
	return orders, nil
}

// Replay plays the record and returns the state after its last turn. If visit
// is not nil, it is called at the start, with no orders, and after each turn.
func (r *Record) Replay(visit func(state State, orders []Orders) error) (State, error) {
	if visit == nil {
		visit = func(State, []Orders) error { return nil }
	}
	state := r.Rules.NewState()
	if err := r.Begin(state); err != nil {
		return nil, err
	}
	if err := visit(state, nil); err != nil {
		return nil, err
	}
	for turn := range r.Turns {
		if state.Over() {
			return nil, fmt.Errorf("the game is over after %d turns, but the record has %d", turn, len(r.Turns))
		}
		orders, err := r.Orders(turn)
		if err != nil {
			return nil, err
		}
		if state.Step(orders); Err(state) != nil {
			return nil, Err(state)
		}
		if err := visit(state, orders); err != nil {
			return nil, err
		}
	}
	return state, nil
}

// ReplayToEnd is Replay for a game that must be finished, as those in replay files are.
func (r *Record) ReplayToEnd(visit func(state State, orders []Orders) error) (State, error) {
	state, err := r.Replay(visit)
	if err == nil && !state.Over() {
		return nil, fmt.Errorf("the record ends after %d turns, before its game is over", len(r.Turns))
	}
	return state, err
}

// AddTurn appends a copy of one turn's orders, with one entry for each seat.
func (r *Record) AddTurn(orders []Orders) error {
	moves := make([]Move, len(orders))
	for seat, given := range orders {
		switch given := given.(type) {
		case nil:
		case *Fault:
			moves[seat].Fault = given.Kind
		default:
			text, err := json.Marshal(given)
			if err != nil {
				return fmt.Errorf("turn %d, seat %d: orders: %w", len(r.Turns), seat, err)
			}
			moves[seat].Orders = text
		}
	}
	r.Turns = append(r.Turns, moves)
	return nil
}
