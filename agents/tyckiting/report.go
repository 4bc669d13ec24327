package tyckiting

import (
	"slices"

	game "github.com/salvo/salvo/env/tyckiting"
)

// volley has bit i set for the team's i-th shot of a round.
type volley uint64

type disc struct {
	centre game.Hex
	radius int
}

// report is one round as the hunter reads it: what it did and what came of it.
type report struct {
	rules *game.Rules

	observed []disc // by radar or sight
	shots    []game.Hex
	shotOf   []volley // for each own bot, the shot that it fired

	echoes    []game.Hex
	sightings []game.Hex
	asteroids []game.Hex
	hitBy     []volley // for each enemy, the shots that hit it
	exposed   []bool   // for each own bot, whether it was detected or seen
	damage    []int    // for each own bot
}

func newReport(rules *game.Rules) report {
	n := rules.Bots
	return report{
		rules: rules, observed: make([]disc, 0, 2*n), shots: make([]game.Hex, 0, n), shotOf: make([]volley, n),
		echoes: make([]game.Hex, 0, n+rules.Asteroids), sightings: make([]game.Hex, 0, n+mostSuspects),
		asteroids: make([]game.Hex, 0, rules.Asteroids), hitBy: make([]volley, n), exposed: make([]bool, n), damage: make([]int, n),
	}
}

// forget makes room for the next round's actions.
func (r *report) forget() {
	r.observed, r.shots = r.observed[:0], r.shots[:0]
	clear(r.shotOf)
}

func (r *report) read(view *game.View) {
	r.echoes, r.sightings, r.asteroids = r.echoes[:0], r.sightings[:0], r.asteroids[:0]
	clear(r.hitBy)
	clear(r.exposed)
	clear(r.damage)
	n := r.rules.Bots
	for _, event := range view.Events {
		switch event.Kind {
		case game.EventHit:
			if event.Bot/n != view.Seat {
				r.hitBy[event.Bot%n] |= r.shotOf[event.Source%n]
			}
		case game.EventDamaged:
			r.damage[event.Bot%n] += event.Damage
		case game.EventSee:
			r.exposed[event.Source%n], r.sightings = true, addNew(r.sightings, event.Pos)
		case game.EventSeeAsteroid:
			r.asteroids = addNew(r.asteroids, event.Pos)
		case game.EventRadarEcho:
			r.echoes = addNew(r.echoes, event.Pos)
		case game.EventDetected:
			r.exposed[event.Bot%n] = true
		}
	}
}

func addNew(cells []game.Hex, cell game.Hex) []game.Hex {
	if slices.Contains(cells, cell) {
		return cells
	}
	return append(cells, cell)
}

func (r *report) covers(cell game.Hex) bool {
	for _, observed := range r.observed {
		if cell.Dist(observed.centre) <= observed.radius {
			return true
		}
	}
	return false
}

// reportsAt is whether the cell with an index echoed or showed an asteroid.
func (r *report) reportsAt(field grid, index int) bool {
	here := func(cell game.Hex) bool { return field.index(cell) == index }
	return slices.ContainsFunc(r.echoes, here) || slices.ContainsFunc(r.asteroids, here)
}

// shotsOn is the shots whose blast covered a cell.
func (r *report) shotsOn(cell game.Hex) (shots volley) {
	for i, shot := range r.shots {
		if cell.Dist(shot) <= r.rules.Cannon {
			shots |= 1 << i
		}
	}
	return shots
}
