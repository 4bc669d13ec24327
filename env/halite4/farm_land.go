package halite4

import (
	"math"
	"slices"
)

// fullTenure is that of a cell which is wholly the seat's to farm.
const fullTenure = 6

// plot is what one cell means to a farmer.
type plot struct {
	tenure, foreign int32 // foreign is the distance of the nearest enemy shipyard
	crop            int32 // halite times tenure
	guards          int32 // empty own ships that can be here in one turn
}

// thief is an enemy ship on or beside a crop.
type thief struct {
	pos    int
	crop   int32 // the largest that it can reach
	guards int32 // the sum of the guardWeight of the seat's empty ships
}

// guardWeight is how much an empty ship at some distance hinders an enemy.
func guardWeight(distance int32) int32 { return min(max(3-distance, 0), 2) }

// part is what falls to one guard of the crop that a thief threatens.
func (t thief) part(weight, others int32) int32 { return t.crop * weight / max(weight+others, 2) }

// land is the seat's farm, on a chart.
type land struct {
	of      *chart
	plots   []plot // by position
	thieves []thief
	// These are the shipyards that the tenure was worked out from.
	yards, enemyYards []Shipyard
}

func newLand(c *chart) land { return land{of: c, plots: make([]plot, len(c.spots))} }

func (l *land) surveyLand() {
	c := l.of
	if len(l.yards) == 0 || !slices.Equal(l.yards, c.own.Shipyards) || !slices.Equal(l.enemyYards, c.enemyYards) {
		l.yards, l.enemyYards = append(l.yards[:0], c.own.Shipyards...), append(l.enemyYards[:0], c.enemyYards...)
		l.divide()
	}
	for pos := range l.plots {
		p := &l.plots[pos]
		p.crop, p.guards = c.spots[pos].halite*p.tenure, 0
	}
	l.thieves = l.thieves[:0]
	for i := range c.vessels {
		v, crop := &c.vessels[i], int32(0)
		for _, to := range c.grid.steps[v.pos][:West+1] {
			crop = max(crop, l.plots[to].crop)
			l.plots[to].guards += int32(count(v.own && v.cargo == 0))
		}
		if !v.own && crop > 0 {
			l.thieves = append(l.thieves, thief{v.pos, crop, l.guardsOf(v.pos)})
		}
	}
}

// divide gives the seat the cells that are near one of its shipyards or between two, and no nearer to a rival's.
func (l *land) divide() {
	const reach, span = 5, 10
	grid := l.of.grid
	for pos := range l.plots {
		home, second := span, span
		for _, yard := range l.yards {
			distance := grid.Distance(pos, yard.Pos)
			home, second = min(home, distance), min(second, max(home, distance))
		}
		_, foreign := grid.nearest(l.enemyYards, pos)
		own := max(min(reach-home, 2), 2*count(home+second <= span && second < span))
		l.plots[pos].tenure, l.plots[pos].foreign = int32(own*min(max(foreign-home+1, 0), 3)), int32(foreign)
	}
}

func (l *land) guardsOf(pos int) (guards int32) {
	var room sightings
	for _, seen := range l.of.sight(pos, 2, &room) {
		if v := &l.of.vessels[seen.vessel-1]; v.own && v.cargo == 0 {
			guards += guardWeight(window[seen.index].distance)
		}
	}
	return guards
}

// watched is the part of the crop on and beside a cell that would fall to a ship which went there.
// It is among the guards already if it is empty.
func (l *land) watched(to, from int, empty bool) (crop int32) {
	for _, pos := range l.of.grid.steps[to][:West+1] {
		if p := &l.plots[pos]; p.crop > 0 {
			crop += p.crop / (1 + p.guards - int32(count(empty && l.of.grid.Distance(from, int(pos)) <= 1)))
		}
	}
	return crop
}

// patience rises slowly from 0 to 1, since early halite is better spent on ships.
func patience(step int) float64 {
	const from, turns = 30, 210
	share := min(max(float64(step-from)/turns, 0), 1)
	return float64(share * math.Sqrt(share))
}

// unripe is [Rules.unripe] for a farmer.
func (l *land) unripe(pos int) float64 {
	const harvestTurns, lastTurns = 90, 20
	r, step := l.of.rules, l.of.view.Step
	season := min(max(float64(r.turns()-step-lastTurns)/harvestTurns, 0), patience(step))
	room := max(1-l.of.view.Halite[pos]/float64(max(r.MaxCellHalite, 1)), 0)
	return season * room * min(r.RegenRate/DefaultRules().RegenRate, 1) * float64(l.plots[pos].tenure) / fullTenure
}
