package tiles

import (
	"cmp"

	"github.com/salvo/salvo/env"
)

// verdict is the engine's result, before landings break a draw.
type verdict uint8

const (
	undecided verdict = iota
	homeWins
	awayWins
	drawn
	void // neither script loaded
)

// judge gives the verdict when the sides marked have lost.
func judge(home, away bool) verdict {
	switch {
	case home && away:
		return drawn
	case home:
		return awayWins
	case away:
		return homeWins
	}
	return undecided
}

// failure is how badly a side failed to answer. The worse one loses.
type failure uint8

const (
	answered failure = iota
	badReply
	scriptError
	notLoaded
)

// turn is every monster's move, by side.
type turn [2][TeamSize]Move

// tally is what reward terms are differences of, by side.
type tally struct{ living, landings [2]int }

// State is a game in progress. It implements [env.State].
type State struct {
	rotation     []board
	openingMoves int

	board    *board
	position Position
	tally
	before  tally // at the start of the last turn
	loaded  bool  // a turn has been played, so it is too late to fail to load
	verdict verdict
	views   [2]View
}

// Board is the name of the board in play.
func (s *State) Board() string { return s.board.name }

// Landings is the count that breaks a draw. It includes landings in holes.
func (s *State) Landings(side Side) int { return s.landings[side] }

// Reset implements [env.State].
func (s *State) Reset(seed uint64) {
	s.setUp(seed)
	s.open(seed, nil)
}

func (s *State) setUp(seed uint64) {
	s.board = &s.rotation[seed%uint64(len(s.rotation))]
	s.position = s.board.start
	s.tally = tally{living: [2]int{TeamSize, TeamSize}}
	s.before, s.loaded, s.verdict = s.tally, false, undecided
}

// Step implements [env.State]. No answer counts as a timeout.
func (s *State) Step(orders []env.Orders) {
	var moves turn
	var failed [2]failure
	for side := range sides {
		moves[side], failed[side] = s.interpret(Side(side), orders[side])
	}
	s.before, s.loaded = s.tally, true
	switch worst := max(failed[Home], failed[Away]); {
	case worst == answered:
		s.play(&moves)
	case min(failed[Home], failed[Away]) == notLoaded:
		s.verdict = void
	default:
		s.verdict = judge(failed[Home] == worst, failed[Away] == worst)
	}
}

func (s *State) interpret(side Side, orders env.Orders) (moves [TeamSize]Move, failed failure) {
	switch orders := orders.(type) {
	case nil:
		return moves, scriptError
	case *env.Fault:
		switch {
		case orders.Kind == env.FaultNonsense:
			return moves, badReply
		case orders.Kind == env.FaultStart && !s.loaded:
			return moves, notLoaded
		}
		return moves, scriptError
	}
	return orders.(*Orders).assign(&s.position.Teams[side]), answered
}

// play lands the monsters one at a time. The order decides the game when the
// last monsters of both sides share a tile that breaks: the floor collapses
// under those that landed earlier only if both sides are still alive by then.
func (s *State) play(moves *turn) {
	for _, staying := range [2]bool{true, false} {
		for side := range sides {
			for i := range TeamSize {
				if move := moves[side][i]; (move == None) == staying && !s.position.Teams[side][i].Dead {
					s.land(Side(side), &s.position.Teams[side][i], move)
				}
			}
		}
	}
	if s.living[Home] > 0 && s.living[Away] > 0 {
		s.collapse()
	}
	s.verdict = judge(s.living[Home] == 0, s.living[Away] == 0)
}

func (s *State) land(side Side, m *Monster, move Move) {
	if m.At = m.At.After(move); m.At.OnBoard() {
		s.landings[side]++
		tile := &s.position.Tiles[m.At.Row][m.At.Col]
		if *tile = max(*tile-1, 0); *tile > 0 {
			return
		}
	}
	m.Dead = true
	s.living[side]--
}

func (s *State) collapse() {
	for side := range sides {
		for i := range TeamSize {
			if m := &s.position.Teams[side][i]; !m.Dead && s.position.Strength(m.At) == 0 {
				m.Dead = true
				s.living[side]--
			}
		}
	}
}

// View implements [env.State].
func (s *State) View(seat int) env.View {
	s.views[seat] = View{s.position, Side(seat)}
	return &s.views[seat]
}

// Active implements [env.State].
func (s *State) Active(int) bool { return !s.Over() }

// Over implements [env.State].
func (s *State) Over() bool { return s.verdict != undecided }

// Score implements [env.State]. A game that neither script loaded for counts as
// a draw.
func (s *State) Score(seat int) float64 {
	lead := s.homeLead()
	if Side(seat) == Away {
		lead = -lead
	}
	return float64(lead+1) / 2
}

// homeLead is 1 if Home has won, -1 if Away has, and otherwise 0.
func (s *State) homeLead() int {
	switch s.verdict {
	case homeWins:
		return 1
	case awayWins:
		return -1
	case drawn:
		return cmp.Compare(s.landings[Home], s.landings[Away])
	}
	return 0
}

// Terms implements [env.State].
func (s *State) Terms(seat int, terms []float32) {
	own, enemy := Side(seat), Side(seat).Other()
	terms[0] = float32(s.before.living[enemy] - s.living[enemy])
	terms[1] = float32(s.before.living[own] - s.living[own])
	terms[2] = float32(s.landings[own] - s.before.landings[own] - (s.landings[enemy] - s.before.landings[enemy]))
}
