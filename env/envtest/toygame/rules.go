// Package toygame is a tiny game for the tests of packages that name no game.
// It has 2 to 6 seats that drop out, units that die, fog and chance, and a
// network learns it in a few thousand steps.
//
// Each turn, each of a seat's guns is told in secret which lane its target is
// in. A shot down that lane costs the next seat still in play one hit point. A
// seat loses its second gun with half of its hit points, and drops out with the
// last.
package toygame

import (
	"encoding/json"
	"fmt"
	"sync"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// Name is the game's name in the registry.
const Name = "toy"

const guns = 2

// Hold is the order of a gun that does not fire.
const Hold = -1

var register = sync.OnceFunc(func() { env.Register(Game(), Encoding()) })

// Config registers the game, unless that has been done, and returns its default
// rules for a number of seats.
func Config(seats int) env.Config {
	register()
	rules := DefaultRules()
	rules.Seats = seats
	return env.Config{Rules: rules}
}

// Game describes the game to the registry.
func Game() env.Game {
	return env.Game{
		Name:         Name,
		About:        "shoot down the lane that you are told",
		Version:      1,
		Terms:        []env.Term{{Name: "hits", About: "shots on target", Weight: 0.1}},
		DefaultRules: func() env.Rules { return DefaultRules() },
		NewOrders:    func() env.Orders { return new(Orders) },
	}
}

// Rules are the game's settings.
type Rules struct {
	Seats int `json:"seats" help:"how many play" range:"2..6"`
	Lanes int `json:"lanes" help:"how many lanes a target may be in" range:"3..300"`
	HP    int `json:"hp" help:"hit points at the start" range:"1..10000"`
	Turns int `json:"turns" help:"the turn limit" range:"1..10000"`

	InTurn bool `json:"in_turn,omitempty" help:"the seats shoot one after another"`
}

// DefaultRules give games of about ten turns.
func DefaultRules() *Rules { return &Rules{Seats: 2, Lanes: 4, HP: 4, Turns: 20} }

// Validate has nothing to add to the tags.
func (r *Rules) Validate() error { return nil }

// Spec describes the game under these rules.
func (r *Rules) Spec() env.Spec {
	return env.Spec{Game: Name, Seats: r.Seats, MaxTurns: r.Turns, Hidden: true}
}

// NewState returns a [*State].
func (r *Rules) NewState() env.State { return &State{rules: *r, seats: make([]seat, r.Seats)} }

// Orders gives the lane that each gun fires down, or [Hold].
type Orders struct {
	Lanes [guns]int `json:"lanes"`
}

// View is what one seat knows.
type View struct {
	Turn    int       `json:"turn"`
	HP      int       `json:"hp"`
	Guns    int       `json:"guns"`
	Targets [guns]int `json:"targets"`
}

// Start is a position for [State.Load].
type Start struct {
	Seed uint64 `json:"seed"`
	HP   []int  `json:"hp"`
}

type seat struct {
	View
	hits, damage int
	lasted       int // turns begun with hit points left
}

// State is a game in progress.
type State struct {
	rules  Rules
	seats  []seat
	random rng.Stream
	turn   int

	shooter int // if they shoot in turn
}

// Reset starts the game that the seed decides.
func (s *State) Reset(seed uint64) {
	s.random, s.turn, s.shooter = rng.New(seed), 0, 0
	for i := range s.seats {
		s.seats[i] = seat{View: View{HP: s.rules.HP}}
		s.deal(i)
	}
}

// Load starts from a [Start].
func (s *State) Load(text json.RawMessage) error {
	var start Start
	if err := json.Unmarshal(text, &start); err != nil {
		return err
	}
	if len(start.HP) != len(s.seats) {
		return fmt.Errorf("the start has %d seats, not %d", len(start.HP), len(s.seats))
	}
	s.Reset(start.Seed)
	for i, hp := range start.HP {
		s.seats[i].HP = hp
		s.deal(i)
	}
	return nil
}

func (s *State) deal(i int) {
	view := &s.seats[i].View
	view.Turn = s.turn
	view.Guns = min(guns, (guns*view.HP+s.rules.HP-1)/s.rules.HP)
	for gun := range view.Targets {
		view.Targets[gun] = s.random.IntN(s.rules.Lanes)
	}
}

// Step plays one turn. A seat that faults or gives no answer holds its fire.
func (s *State) Step(orders []env.Orders) {
	for i := range s.seats {
		shooter := &s.seats[i]
		shooter.hits = 0
		given, _ := orders[i].(*Orders)
		for gun := 0; given != nil && gun < shooter.Guns; gun++ {
			if given.Lanes[gun] == shooter.Targets[gun] {
				shooter.hits++
				s.seats[s.next(i)].damage++
			}
		}
	}
	s.turn++
	for i := range s.seats {
		victim := &s.seats[i]
		if victim.HP > 0 {
			victim.lasted++
		}
		victim.HP, victim.damage = max(0, victim.HP-victim.damage), 0
		s.deal(i)
	}
	if s.rules.InTurn && !s.Over() {
		s.shooter = s.next(s.shooter)
	}
}

func (s *State) next(i int) int {
	for {
		if i = (i + 1) % len(s.seats); s.seats[i].HP > 0 {
			return i
		}
	}
}

// View returns a [*View].
func (s *State) View(seat int) env.View { return &s.seats[seat].View }

// Active reports whether the seat gives orders in the next turn.
func (s *State) Active(seat int) bool { return s.seats[seat].HP > 0 && !s.Over() }

// ToMove makes it an [env.TurnBased].
func (s *State) ToMove(seat int) bool { return !s.rules.InTurn || seat == s.shooter }

// Over is true at the turn limit, and once fewer than two seats are left.
func (s *State) Over() bool {
	left := 0
	for i := range s.seats {
		left += min(1, s.seats[i].HP)
	}
	return left < 2 || s.turn >= s.rules.Turns
}

// Score ranks the seats by how long they lasted, then by their hit points.
func (s *State) Score(seat int) float64 {
	merit := func(i int) int { return s.seats[i].lasted + s.seats[i].HP }
	halves := 0
	for rival := range s.seats {
		halves += 1 + max(-1, min(1, merit(seat)-merit(rival)))
	}
	return float64(halves-1) / float64(2*(len(s.seats)-1))
}

// Terms reports the seat's hits in the last turn.
func (s *State) Terms(seat int, terms []float32) { terms[0] = float32(s.seats[seat].hits) }

// Reshuffle moves the targets of all other seats.
func (s *State) Reshuffle(seat int, seed uint64) {
	s.random = rng.New(seed)
	for i := range s.seats {
		if i != seat {
			s.deal(i)
		}
	}
}
