// Package tyckiting is Space Tyckiting, Futurice's game of two teams of bots
// that hunt each other with radar and cannon on a hexagonal field. It follows
// what the original server does, also where that differs from its manual.
//
// Importing the package registers the game as "tyckiting".
package tyckiting

import (
	"fmt"

	"github.com/salvo/salvo/env"
)

// Name is the name under which the game is registered.
const Name = "tyckiting"

const seats = 2

func init() {
	env.Register(env.Game{
		Name:    Name,
		About:   "Space Tyckiting: two teams hunt each other with radar and cannon on a hex field",
		Version: 1,
		Terms: []env.Term{
			{Name: "damage", About: "hit points that the enemy lost, less those that the team lost", Weight: 0.04},
			{Name: "damage_dealt", About: "hit points that the team's shots took from the enemy"},
			{Name: "damage_taken", About: "hit points that the team lost, to anyone's shots"},
			{Name: "friendly_fire", About: "hit points that the team lost to its own shots"},
			{Name: "kills", About: "enemy bots that died"},
			{Name: "deaths", About: "own bots that died"},
		},
		DefaultRules: func() env.Rules { return DefaultRules() },
		NewOrders:    func() env.Orders { return new(Orders) },
		Replays:      &replayFormat,
	}, tracksEncoding, planesEncoding, chaseEncoding)
}

// Rules is the original's config, key for key. All radii are inclusive.
type Rules struct {
	Bots        int  `json:"bots" range:"1..64" help:"bots in each team"`
	FieldRadius int  `json:"fieldRadius" range:"1..500" help:"distance from the centre to the edge of the field"`
	Move        int  `json:"move" range:"0..1000" help:"longest move"`
	StartHP     int  `json:"startHp" range:"1..1000000" help:"hit points of a bot at the start"`
	Cannon      int  `json:"cannon" range:"0..1000" help:"radius of a blast"`
	Radar       int  `json:"radar" range:"0..1000" help:"radius of a radar scan"`
	See         int  `json:"see" range:"0..1000" help:"radius of a bot's sight"`
	MaxCount    int  `json:"maxCount" range:"0..1000000" help:"last round, after which hit points decide"`
	Asteroids   int  `json:"asteroids" range:"0..10000" help:"number of asteroids"`
	LoopTime    int  `json:"loopTime" clock:"true" range:"0..2147483647" help:"milliseconds that a server waits for a round's actions"`
	NoWait      bool `json:"noWait" clock:"true" help:"a server resolves a round as soon as both teams have answered"`
}

// DefaultRules returns the original's defaults.
func DefaultRules() *Rules {
	return &Rules{Bots: 3, FieldRadius: 14, Move: 2, StartHP: 10, Cannon: 1, Radar: 3, See: 2, MaxCount: 200, LoopTime: 300}
}

// Validate checks that all bots and asteroids fit on the field.
func (r *Rules) Validate() error {
	if need, room := seats*r.Bots+r.Asteroids, discSize(r.FieldRadius)-1; need > room {
		return fmt.Errorf("%d bots and %d asteroids need %d cells, and a field of radius %d has %d besides its centre: "+
			"raise rules.fieldRadius, or lower rules.bots or rules.asteroids", seats*r.Bots, r.Asteroids, need, r.FieldRadius, room)
	}
	return nil
}

// Spec describes the game. Round 0 has no orders, so it is not a turn.
func (r *Rules) Spec() env.Spec {
	return env.Spec{Game: Name, Seats: seats, MaxTurns: r.MaxCount, Hidden: true}
}

// NewState returns a [*State].
func (r *Rules) NewState() env.State { return NewState(r) }

func (r *Rules) inField(cell Hex) bool { return cell.Len() <= r.FieldRadius }

// side is the width and height of the axial grid around the field.
func (r *Rules) side() int { return 2*r.FieldRadius + 1 }

// gridIndex is the place of a cell in that grid, row by row.
func (r *Rules) gridIndex(cell Hex) int {
	return (cell.Y+r.FieldRadius)*r.side() + cell.X + r.FieldRadius
}
