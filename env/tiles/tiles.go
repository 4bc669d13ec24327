// Package tiles is Haunted Tiles, the game of Tyler Technologies' 2020 contest.
// Two teams of three monsters jump about a 7 x 7 floor that wears away under
// them, and the team that lasts longer wins.
//
// Importing the package registers the game as "tiles". Seat 0 is [Home] and
// seat 1 is [Away]. A view is a [*View], and orders are an [*Orders].
package tiles

import (
	"fmt"

	"github.com/salvo/salvo/env"
)

// Name is the game's name in the registry.
const Name = "tiles"

// maxTurns holds because each turn that a game outlasts costs two of the at
// most 98 landings that the floor can bear.
const maxTurns = 50

func init() {
	env.Register(env.Game{
		Name:    Name,
		About:   "Haunted Tiles: outlast three monsters on a floor that wears away",
		Version: 1,
		Terms: []env.Term{
			{Name: "kills", About: "enemy monsters that fell"},
			{Name: "deaths", About: "own monsters that fell"},
			{Name: "landings", About: "own landings less the enemy's: their sum breaks ties"},
		},
		DefaultRules: func() env.Rules { return DefaultRules() },
		NewOrders:    func() env.Orders { return new(Orders) },
		Replays:      &env.ReplayFormat{Extension: ".json", Detect: detectReplay, Read: readReplay, Write: writeReplay},
	}, monstersEncoding, uprightEncoding)
}

// Rules are the game's settings.
type Rules struct {
	Board        string  `json:"board" help:"Default, WaffleTown, JeffBridges, InTheMiddle or Hourglass; all takes them in turn, by the seed modulo 5"`
	OpeningMoves int     `json:"opening_moves" range:"0..10" help:"turns of random safe moves, drawn from the seed, that both sides make before the agents take over"`
	TurnSeconds  float64 `json:"turn_seconds" clock:"true" range:"0.01..3600" help:"CPU seconds that a js: script may use to load, and in each turn; its interpreter is some 50 times slower than a browser"`
}

// DefaultRules are those of the contest, on each of the five boards in turn.
func DefaultRules() *Rules { return &Rules{Board: allBoards, TurnSeconds: 300} }

// Validate implements [env.Rules].
func (r *Rules) Validate() error {
	if _, err := findBoards(r.Board); err != nil {
		return fmt.Errorf("rules.board: %w", err)
	}
	return nil
}

// WithOpenings implements [env.Openings].
func (r *Rules) WithOpenings() env.Rules {
	varied := *r
	if varied.OpeningMoves == 0 {
		varied.OpeningMoves = 2
	}
	return &varied
}

// Spec implements [env.Rules].
func (r *Rules) Spec() env.Spec { return env.Spec{Game: Name, Seats: 2, MaxTurns: maxTurns} }

// NewState implements [env.Rules]. The state is a [*State].
func (r *Rules) NewState() env.State { return r.newState() }

func (r *Rules) newState() *State {
	rotation, err := findBoards(r.Board)
	if err != nil {
		panic("tiles: NewState needs valid rules: " + err.Error())
	}
	return &State{rotation: rotation, openingMoves: r.OpeningMoves}
}
