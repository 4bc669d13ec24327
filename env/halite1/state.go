package halite1

import (
	"encoding/json"
	"fmt"

	"gonum.org/v1/gonum/mathext/prng"

	"github.com/salvo/salvo/env"
)

type state struct {
	rules Rules
	board Board
	turn  int
	over  bool
	// directions are those that the last turn accepted, by site.
	directions []Direction
	// held and heldBefore are the holdings after and before the last turn.
	held, heldBefore [MaxPlayers + 1]Holdings
	standings        []standing // by seat

	views     []View
	field     battlefield
	generator generator
}

func newState(rules *Rules) *state {
	return &state{
		rules:     *rules,
		standings: make([]standing, rules.Players),
		views:     make([]View, rules.Players),
		generator: generator{random: prng.NewMT19937()},
	}
}

func playerOf(seat int) uint8 { return uint8(seat + 1) }

// Reset takes the original's seed from the low 32 bits.
func (s *state) Reset(seed uint64) {
	s.generator.generate(&s.board, &s.rules, uint32(seed))
	s.begin()
}

func (s *state) Load(start json.RawMessage) error {
	var board Board
	err := json.Unmarshal(start, &board)
	if err == nil {
		err = s.load(&board)
	}
	if err != nil {
		return fmt.Errorf("start position: %w", err)
	}
	return nil
}

func (s *state) load(board *Board) error {
	if err := board.check(); err != nil {
		return err
	}
	if bounds := s.rules.bounds(); !bounds.fits(board.size()) {
		return fmt.Errorf("the map is %d x %d, and these rules give at most %d x %d", board.Width, board.Height, bounds.width, bounds.height)
	}
	held := board.Holdings()
	for seat := range MaxPlayers {
		if sites := held[playerOf(seat)].Territory; (sites > 0) != (seat < s.rules.Players) {
			return fmt.Errorf("player %d owns %d sites at the start of a game for %d", playerOf(seat), sites, s.rules.Players)
		}
	}
	s.board.copyFrom(board)
	s.begin()
	return nil
}

func (s *state) begin() {
	s.turn, s.over = 0, false
	s.directions = zeroed(s.directions, s.board.size())
	s.field.resize(s.board.size())
	s.held = s.board.Holdings()
	s.heldBefore = s.held
	for seat := range s.standings {
		s.standings[seat] = standing{alive: true, integral: s.held[playerOf(seat)].Territory}
	}
}

func (s *state) Step(orders []env.Orders) {
	s.heldBefore = s.held
	clear(s.directions)
	for seat, given := range orders {
		if !s.standings[seat].alive {
			continue
		}
		switch given := given.(type) {
		case *Orders:
			given.Directions(&s.board, playerOf(seat), s.directions)
		case *env.Fault:
			s.eject(seat, given.Kind)
		}
	}
	if s.decided() { // by failures to start, which the original settles before its first turn
		s.held, s.over = s.board.Holdings(), true
		return
	}
	s.field.play(&s.board, s.directions)
	s.turn++
	s.held = s.board.Holdings()
	for seat := range s.standings {
		s.standings[seat].advance(s.held[playerOf(seat)].Territory)
	}
	filled := s.rules.Players == 1 && s.held[0].Production == 0
	s.over = s.turn >= s.board.size().turnLimit() || s.decided() || filled
}

func (s *state) eject(seat int, kind env.FaultKind) {
	for site, owner := range s.board.Owner {
		if owner == playerOf(seat) {
			s.board.Owner[site] = 0
		}
	}
	if kind == env.FaultStart && s.turn == 0 {
		s.standings[seat] = standing{lastFrame: neverStarted}
	}
}

// decided reports whether a game of several players has at most one left.
func (s *state) decided() bool {
	alive := 0
	for _, standing := range s.standings {
		if standing.alive {
			alive++
		}
	}
	return s.rules.Players > 1 && alive < 2
}

func (s *state) View(seat int) env.View {
	s.views[seat] = View{Player: playerOf(seat), Turn: s.turn, Board: s.board, played: s.directions}
	return &s.views[seat]
}

func (s *state) Active(seat int) bool { return !s.over && s.standings[seat].alive }

func (s *state) Over() bool { return s.over }
