package tyckiting

import (
	"slices"

	game "github.com/salvo/salvo/env/tyckiting"
)

// terrain is what the hunter knows of a cell.
type terrain uint8

const (
	unknown     terrain = iota
	open                // it has been observed without an asteroid
	echoed              // it has echoed once, which a bot or an asteroid may have caused
	echoedAgain         // it holds an asteroid or a bot that stands still
	asteroid
)

// survey tells asteroids from bots, whose echoes are alike. A doubtful echo is
// scanned again, and if it is still there, shot at.
type survey struct {
	grid
	needed   bool // the game has asteroids
	cells    []terrain
	suspects []game.Hex // the cells that are echoed or echoedAgain
	fled     []game.Hex // the suspects that fell silent in this round, and so were bots
}

const mostSuspects = 64

func newSurvey(field grid, needed bool) survey {
	return survey{
		grid: field, needed: needed, cells: make([]terrain, field.size()),
		suspects: make([]game.Hex, 0, mostSuspects), fled: make([]game.Hex, 0, mostSuspects),
	}
}

func (s *survey) reset() {
	clear(s.cells)
	s.suspects = s.suspects[:0]
}

func (s *survey) at(cell game.Hex) terrain { return s.cells[s.index(cell)] }

func (s *survey) passable(cell game.Hex) bool { return s.holds(cell) && s.at(cell) != asteroid }

// sift removes from the report the echoes that are not known to be of bots.
// Expected reports whether a tracked enemy may have come to a cell.
func (s *survey) sift(r *report, expected func(game.Hex) bool) {
	if !s.needed {
		return
	}
	for _, cell := range r.asteroids {
		s.cells[s.index(cell)] = asteroid
	}
	s.resolveSuspects(r)
	for _, scanned := range r.observed {
		s.eachWithin(scanned.centre, scanned.radius, func(index int) {
			if s.cells[index] != open && !r.reportsAt(s.grid, index) {
				s.cells[index] = open
			}
		})
	}
	r.echoes = slices.DeleteFunc(r.echoes, func(cell game.Hex) bool { return !s.isBot(r, cell, expected) })
	s.suspects = slices.DeleteFunc(s.suspects, func(cell game.Hex) bool { return s.at(cell) != echoed && s.at(cell) != echoedAgain })
}

func (s *survey) resolveSuspects(r *report) {
	s.fled = s.fled[:0]
	for _, cell := range s.suspects {
		state, shots := &s.cells[s.index(cell)], r.shotsOn(cell)
		switch {
		case *state == asteroid:
		case r.covers(cell) && !slices.Contains(r.echoes, cell):
			*state, s.fled = open, append(s.fled, cell)
		case shots != 0 && slices.Contains(r.hitBy, shots):
			*state, r.sightings = unknown, addNew(r.sightings, cell)
		case shots != 0 && *state == echoedAgain:
			*state = asteroid
		}
	}
}

func (s *survey) isBot(r *report, cell game.Hex, expected func(game.Hex) bool) bool {
	state, shots := &s.cells[s.index(cell)], r.shotsOn(cell)
	reached := func(from game.Hex) bool { return from.Dist(cell) <= r.rules.Move }
	switch {
	case *state == open || *state == asteroid:
		return *state == open
	case shots != 0 && !slices.Contains(r.hitBy, shots):
		*state = asteroid
	case *state != unknown:
		*state = echoedAgain
	case shots != 0 || expected(cell) || slices.ContainsFunc(s.fled, reached):
		return true
	case len(s.suspects) < mostSuspects:
		*state, s.suspects = echoed, append(s.suspects, cell)
	}
	return false
}
