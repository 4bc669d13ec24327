// Package facts describes the true state of a game, fog lifted, in terms that
// all games share: units, events and a picture.
package facts

import (
	"fmt"

	"github.com/salvo/salvo/env"
)

// None stands in for the unit or target of an event that has none.
const None = -1

// Fact is a unit in a position, or an event in a turn.
type Fact struct {
	Seat, Unit int
	Kind       string
	X, Y       int // in the game's own coordinates
	Amount     float64
	Target     int // of an event: the other unit in it
}

// Event is something that a unit does or suffers where it stands.
func (f Fact) Event(kind string, amount float64) Fact {
	f.Kind, f.Amount, f.Target = kind, amount, None
	return f
}

// At returns the fact in another place.
func (f Fact) At(x, y int) Fact {
	f.X, f.Y = x, y
	return f
}

// Follower follows one game from its start.
type Follower interface {
	// Next returns the units of a position, and the events of the turn that led
	// to it. At the start there are no orders and no events.
	Next(state env.State, orders []env.Orders) (units, events []Fact)
}

// Describer is what a game tells this package.
type Describer struct {
	Game   string
	Amount string // what a unit's amount is, such as "hp"
	Follow func(rules env.Rules) Follower
	Draw   func(rules env.Rules, state env.State) *Picture
}

var describers = map[string]Describer{}

// Register adds a game's describer. Call it from an init function.
func Register(describer Describer) { describers[describer.Game] = describer }

// For finds a game's describer.
func For(game string) (Describer, error) {
	describer, found := describers[game]
	if !found {
		return describer, fmt.Errorf("%s has no pictures, units or events: only the games that ship with salvo do", game)
	}
	return describer, nil
}
