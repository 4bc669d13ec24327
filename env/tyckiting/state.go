package tyckiting

import (
	"math"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tyckiting/original"
)

// State is a game in progress. It is an [env.Fogged] and an [env.Loader]. The
// slices that its methods return are its own: they are valid until it changes,
// and must only be read.
type State struct {
	rules     Rules
	roster    *original.Roster // names and ids for the log; nil for the usual ones
	bots      []Bot
	asteroids []Hex
	stored    [seats]Orders
	round     int
	over      bool
	winner    int // a seat or noWinner, once over

	// The last round.
	participants [seats][]int // bots that were alive when it began
	actions      []Action
	events       []Event
	audiences    []audience // for each event
	lost         [seats]int // hit points, not counting those below 0
	selfHarm     [seats]int // the part of lost that the team's own shots took
	deaths       [seats]int

	views    [seats]View
	ordered  []bool // scratch: the bot has an action
	detected []int  // scratch: bots that gave an echo
	taken    []bool // scratch: the grid's cells that hold something

	configText []byte // the rules as JSON, once a log has needed them
}

const noWinner = -1

// audience has bit s set if seat s is told of an event.
type audience uint8

const everyone audience = 1<<seats - 1

func only(seat int) audience { return 1 << seat }

// NewState needs rules that pass [env.CheckRules]. Reset or Load starts a game.
func NewState(rules *Rules) *State {
	const mostReserved = 1 << 12
	all := seats * rules.Bots
	mostEvents := min(all*(2+2*all+rules.Bots+2*rules.Asteroids), mostReserved)
	s := &State{
		rules: *rules, bots: make([]Bot, all), asteroids: make([]Hex, rules.Asteroids),
		actions: make([]Action, 0, all), events: make([]Event, 0, mostEvents), audiences: make([]audience, 0, mostEvents),
		ordered: make([]bool, all), detected: make([]int, 0, all*rules.Bots), taken: make([]bool, rules.side()*rules.side()),
	}
	for seat := range seats {
		s.stored[seat], s.participants[seat] = make(Orders, 0, rules.Bots), make([]int, 0, rules.Bots)
		s.views[seat] = View{
			Seat: seat, Bots: make([]Bot, rules.Bots), EnemyAlive: make([]bool, rules.Bots), Events: make([]Event, 0, mostEvents),
		}
	}
	return s
}

// Step resolves one round from each seat's [*Orders]. A seat repeats its last
// list if it gives anything else, or a list that the original would discard:
// one with an unknown kind, a negative id or a coordinate beyond 32 bits.
func (s *State) Step(orders []env.Orders) {
	for seat := range seats {
		if list, ok := orders[seat].(*Orders); ok && list != nil && list.wellFormed() {
			s.stored[seat] = append(s.stored[seat][:0], *list...)
		}
	}
	s.round++
	s.resolve()
}

func (o Orders) wellFormed() bool {
	fits := func(n int) bool { return n >= math.MinInt32 && n <= math.MaxInt32 }
	for _, action := range o {
		if action.Kind > Cannon || action.Bot < 0 || !fits(action.Pos.X) || !fits(action.Pos.Y) {
			return false
		}
	}
	return true
}

// View returns a [*View].
func (s *State) View(seat int) env.View {
	view := &s.views[seat]
	view.Round = s.round
	copy(view.Bots, s.team(seat))
	for i, enemy := range s.team(1 - seat) {
		view.EnemyAlive[i] = enemy.HP > 0
	}
	view.Events = view.Events[:0]
	for i, told := range s.audiences {
		if told&only(seat) != 0 {
			view.Events = append(view.Events, s.events[i])
		}
	}
	SortEvents(view.Events)
	return view
}

// Active is false as soon as a team has no living bot, since nothing can change
// its result any more. The game itself ends a round later or, if both teams are
// gone, at the round limit.
func (s *State) Active(seat int) bool { return !s.over && s.survives(seat) }

// Over reports whether the last round has been resolved.
func (s *State) Over() bool { return s.over }

// Score is 1 for a win, 0.5 for a tie and 0 for a loss.
func (s *State) Score(seat int) float64 {
	winner := s.winner
	if !s.over {
		winner = soleSeat(s.survives(0), s.survives(1))
	}
	switch winner {
	case seat:
		return 1
	case noWinner:
		return 0.5
	}
	return 0
}

// Terms writes the reward terms of the last round.
func (s *State) Terms(seat int, terms []float32) {
	enemy := 1 - seat
	for i, term := range [...]int{
		s.lost[enemy] - s.lost[seat], s.lost[enemy] - s.selfHarm[enemy], s.lost[seat], s.selfHarm[seat], s.deaths[enemy], s.deaths[seat],
	} {
		terms[i] = float32(term)
	}
}

// Round is the round last resolved, from 0.
func (s *State) Round() int { return s.round }

// Bots lists the bots of both teams by id, the dead included.
func (s *State) Bots() []Bot { return s.bots }

// Asteroids lists the cells that hold an asteroid.
func (s *State) Asteroids() []Hex { return s.asteroids }

// Actions lists the last round's actions: the first of each living bot, in the
// order given, whether or not it had any effect.
func (s *State) Actions() []Action { return s.actions }

// Events lists the last round's events, for both teams, as they happened.
func (s *State) Events() []Event { return s.events }

func (s *State) team(seat int) []Bot { return s.bots[seat*s.rules.Bots : (seat+1)*s.rules.Bots] }

func (s *State) seatOf(bot int) int {
	if bot < s.rules.Bots {
		return 0
	}
	return 1
}

func (s *State) survives(seat int) bool {
	for _, bot := range s.team(seat) {
		if bot.HP > 0 {
			return true
		}
	}
	return false
}

// soleSeat is the one seat of which something is true, or noWinner.
func soleSeat(first, second bool) int {
	switch {
	case first == second:
		return noWinner
	case first:
		return 0
	}
	return 1
}
