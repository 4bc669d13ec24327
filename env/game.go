// Package env is the contract between games and everything that plays them.
//
// Every game has three layers. Its [State] applies the rules and gives each
// seat a [View]. A [Player] turns views into [Orders]. An [Encoder] turns views
// into tensors, and action indices into orders. [Play] runs a game between
// players; an [Env] is the same game seen from seats that are driven by
// actions, with Reset and Step; a [Batch] steps many of those together.
//
// A game registers itself when its package is imported. Package builtin
// imports all that ship with salvo. Each has its bots in agents/GAME, is drawn
// through package scene, and is checked by package envtest. examples/go has a small one.
package env

import (
	"encoding/json"
	"fmt"

	"github.com/salvo/salvo/internal/settings"
)

// View is what the original game tells one seat, and no more: a pointer to a
// type of the game's own that encoding/json can write. It belongs to the state
// and is valid until the next Step or Reset.
type View = any

// Orders is one seat's answer in one turn: a pointer to a type of the game's
// own that encoding/json can write and read back exactly. It belongs to its
// maker and is valid until the maker's next call. Nil stands for no answer, and
// a [*Fault] for a program that failed to give one.
type Orders = any

// Game describes one game to the registry.
type Game struct {
	Name  string
	About string // one line, for listings
	// Version rises whenever a seed and orders would give another game.
	Version int
	// Terms are the reward terms that State.Terms reports, in its order. The
	// term "result" is common to all games and is not listed.
	Terms []Term
	// DefaultRules returns a new value each time.
	DefaultRules func() Rules
	// NewOrders returns empty orders for encoding/json to fill.
	NewOrders func() Orders
	// OwnRewards says that the Terms pay for the result already, so "result" has the weight 0.
	OwnRewards bool
	// Replays is the original's replay format, or nil if there is none.
	Replays *ReplayFormat
}

// Term is a named part of the reward.
type Term struct {
	Name   string
	About  string
	Weight float64 // the default; the setting reward.NAME changes it
}

// Rules is a pointer to a flat struct of a game's settings. Each field has a
// `json` tag with its key and a `help` tag with its meaning. A number may have
// a tag such as `range:"1..64"`, and a string one such as `oneof:"a,b"`.
type Rules interface {
	// Validate checks what the tags cannot say. Use [CheckRules] for both.
	Validate() error
	Spec() Spec
	// NewState needs valid rules. The state must be Reset before use.
	NewState() State
}

// Openings is rules whose seeds give so few starting positions that agents without
// chance would play the same games over and over. Evaluations then vary the openings.
type Openings interface {
	Rules
	// WithOpenings returns a copy under which each seed gives its own position.
	WithOpenings() Rules
}

// Spec is what code that names no game may know about one.
type Spec struct {
	Game     string
	Seats    int
	MaxTurns int  // no game takes more calls of Step
	Hidden   bool // views leave something out; the state is then a [Fogged]
	// Perfect says that seats move in turn and see every move, with no dice or cards.
	Perfect bool
	// Outside marks rules that a program of the user's plays. They may change unseen, so old
	// games must never stand for new ones.
	Outside bool
	// Unrepeatable says that a seed and orders do not decide a game, so that none can be replayed.
	Unrepeatable bool
}

// State is a game in progress, under the rules exactly as the original engine
// plays them. Once warm, Reset, Step and View allocate nothing.
type State interface {
	// Reset starts the game that the seed decides.
	Reset(seed uint64)
	// Step plays one turn, with one entry for each seat. Illegal orders and
	// faults are treated as the original treats them. It keeps no reference to
	// the orders, and is not called once the game is over.
	Step(orders []Orders)
	// View is also valid for a seat that has dropped out, and after the end.
	View(seat int) View
	// Active reports whether the seat is still in the game, and so gives orders in the
	// next turn unless the state is [TurnBased]. Once false it stays false, and it is false
	// for all seats when the game is over.
	Active(seat int) bool
	Over() bool
	// Score is the share of its rivals that a seat outranks, a tie counting
	// half. It is defined once the seat is not active; until the game is over,
	// rivals that are still active count as ahead. With one seat it is the
	// game's own measure of success, from 0 to 1.
	Score(seat int) float64
	// Terms writes the unweighted reward terms of the last turn.
	Terms(seat int, terms []float32)
}

// TurnBased is the state of a game in which active seats may wait while others move. A seat
// that waits is not asked or observed, and its orders are nil. It may still earn rewards.
type TurnBased interface {
	State
	// ToMove is asked of active seats. It is true for at least one.
	ToMove(seat int) bool
}

// ToMove reports whether a seat gives orders in the next turn of any game.
func ToMove(state State, seat int) bool {
	turns, takesTurns := state.(TurnBased)
	return state.Active(seat) && (!takesTurns || turns.ToMove(seat))
}

// Fallible is a state whose rules can break, as those in another program can. The game is then
// over, and its result means nothing.
type Fallible interface {
	State
	Err() error
}

// Err says why a game has broken, or is nil.
func Err(state State) error {
	if fallible, ok := state.(Fallible); ok {
		return fallible.Err()
	}
	return nil
}

// Fogged is the state of a game with hidden information.
type Fogged interface {
	State
	// Reshuffle changes, at random, things that the seat's view must not show.
	// It lets package envtest prove that they do not leak.
	Reshuffle(seat int, seed uint64)
}

// Loader is a state that can begin from a position that no seed gives, such as
// that of an imported replay.
type Loader interface {
	State
	// Load is Reset for a [Record.Start].
	Load(start json.RawMessage) error
}

// CheckRules reports the first setting that is out of range, or that conflicts
// with another.
func CheckRules(rules Rules) error {
	if err := settings.Check("rules", rules); err != nil {
		return err
	}
	return rules.Validate()
}

// ParseRules reads and checks rules written as a JSON object. Keys that it
// leaves out keep their defaults.
func (g *Game) ParseRules(text []byte) (Rules, error) {
	rules := g.DefaultRules()
	if err := settings.ApplyJSON("rules", rules, text); err != nil {
		return nil, fmt.Errorf("%s rules: %w", g.Name, err)
	}
	return rules, CheckRules(rules)
}
