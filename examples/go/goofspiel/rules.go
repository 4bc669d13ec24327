// Package goofspiel adds a game to salvo, with an encoding and two bots.
//
// Both players hold the cards 1 to N. Prizes worth 1 to N are turned up one at a
// time, in a random order. For each, both bid a card at once, and the bids are shown.
// The higher takes the prize, and after a tie nobody does. The most points win.
package goofspiel

import (
	"math/rand/v2"

	"github.com/salvo/salvo/env"
)

// Name is the game's name in the registry.
const Name = "goofspiel"

func init() {
	env.Register(env.Game{
		Name: Name, About: "bid cards for prizes", Version: 1,
		Terms:        []env.Term{{Name: "lead", About: "points won in a turn, less the rival's"}},
		DefaultRules: func() env.Rules { return &Rules{Cards: 5} },
		NewOrders:    func() env.Orders { return new(Bid) },
	}, env.Encoding{
		Name: "cards", About: "both hands, the prizes and the lead", Version: 1, New: newEncoder,
	})
}

// Rules become the settings rules.*.
type Rules struct {
	Cards int `json:"cards" help:"cards in each hand, and prizes" range:"2..13"`
}

// Validate has nothing to add to the tags.
func (r *Rules) Validate() error { return nil }

// Spec has no turn for the last prize, for which nobody has a choice. Nothing is
// hidden, since each prize is drawn only when it is turned up.
func (r *Rules) Spec() env.Spec { return env.Spec{Game: Name, Seats: 2, MaxTurns: r.Cards - 1} }

// NewState returns a game that is yet to be Reset.
func (r *Rules) NewState() env.State {
	s := &state{rules: *r}
	s.random = rand.New(&s.source)
	return s
}

// Bid is a seat's orders. A card that it lacks, or no answer, stands for its lowest.
type Bid struct {
	Card int `json:"card"`
}

type state struct {
	rules  Rules
	source rand.PCG
	random *rand.Rand
	views  [2]View
	bids   [2]int // of the last turn
	gain   int    // seat 0's, in the last turn
}

func (s *state) Reset(seed uint64) {
	s.source.Seed(seed, 0)
	s.bids = [2]int{}
	s.show(s.rules.deal())
}

// show turns up the next prize, if there is one.
func (s *state) show(view View) {
	if view.Prizes != 0 {
		view = view.turnUp(view.Prizes.nth(s.random.IntN(view.Prizes.Count())))
	}
	s.views = [2]View{view, view.rivals()}
}

func (s *state) Step(orders []env.Orders) {
	for seat, view := range s.views {
		s.bids[seat] = view.Hand.nth(0)
		if bid, ok := orders[seat].(*Bid); ok && view.Hand.Has(bid.Card) {
			s.bids[seat] = bid.Card
		}
	}
	next := s.views[0].after(s.bids[0], s.bids[1])
	s.gain = next.Lead - s.views[0].Lead
	s.show(next)
}

func (s *state) View(seat int) env.View          { return &s.views[seat] }
func (s *state) Active(int) bool                 { return !s.Over() }
func (s *state) Over() bool                      { return s.views[0].Hand == 0 }
func (s *state) Score(seat int) float64          { return s.views[seat].score() }
func (s *state) Terms(seat int, terms []float32) { terms[0] = float32((1 - 2*seat) * s.gain) }
