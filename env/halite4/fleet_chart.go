package halite4

import (
	"math"
	"slices"
)

const (
	// packRadius is the distance within which lighter ships close in on an enemy.
	packRadius = 3
	// richest bounds a cell's halite in a chart, so that no sum overflows.
	richest = 2000
	// halfWorth is the distance from home at which halite counts half.
	halfWorth = 12
)

// spot is what a chart knows of one position.
type spot struct {
	// These are the least cargo of an enemy that can be here in one turn and in
	// two, and of an own ship that can in one.
	threat, laterThreat, ownThreat float32

	halite     int32
	worth      int32 // halite, less for the way home, out of whole
	home, mate int16 // moves to the nearest own shipyard, and own ship
	vessel     int16 // the index of the ship here, plus 1
	enemyYard  bool
	mates      int8 // own ships that can be here in one turn
}

// vessel is any player's ship.
type vessel struct {
	own        bool
	kind       int // to a unit that is no lighter
	index, pos int // among its owner's ships, and on the board
	cargo      float32

	// The rest is for a laden enemy.
	exits    int32    // moves, staying included, that no lighter own ship can meet
	pack     int32    // lighter own ships within packRadius
	cover    [4]int32 // their shares, by the direction in which they are
	homeward [4]int32 // its way to its nearest shipyard
	distance int32    // the length of that
	appeal   int32    // grows with its cargo, that distance and the pack
}

// chart arranges a view by position, once for all rows.
type chart struct {
	rules *Rules
	grid  *Grid
	lens  lens
	view  *View
	own   *Player
	// shipsPerYard is the number that a shipyard should serve, for [chart.siteWorth].
	shipsPerYard int

	spots      []spot
	vessels    []vessel
	enemyYards []Shipyard
	raiders    []int     // for each own shipyard, the distance of the nearest enemy
	afar       []float32 // the prospect of halite that no own ship is near
	total      float64   // halite on the board

	spreader           spreader
	home, mate, queued []int16
	homes              []Shipyard // those that home leads to
}

func newChart(rules *Rules, grid *Grid) chart {
	area := grid.Size * grid.Size
	return chart{
		rules: rules, grid: grid, lens: newLens(grid.Size), shipsPerYard: 7, spots: make([]spot, area), afar: make([]float32, area),
		spreader: newSpreader(grid.Size), home: make([]int16, area), mate: make([]int16, area), queued: make([]int16, 0, area+1),
	}
}

// at returns the ship at a position, or nil.
func (c *chart) at(pos int) *vessel {
	if index := c.spots[pos].vessel; index > 0 {
		return &c.vessels[index-1]
	}
	return nil
}

func (c *chart) draw(view *View) {
	c.view, c.own = view, &view.Players[view.Player]
	c.drawGround()
	c.vessels, c.enemyYards = c.vessels[:0], c.enemyYards[:0]
	for i := range view.Players {
		c.drawPlayer(&view.Players[i], i == view.Player)
	}
	c.drawPacks()
	c.raiders = c.raiders[:0]
	for _, yard := range c.own.Shipyards {
		c.raiders = append(c.raiders, c.raider(yard.Pos))
	}
}

// raider is the distance of the nearest enemy.
func (c *chart) raider(pos int) int {
	nearest := c.grid.Size + 1
	for i := range c.vessels {
		if v := &c.vessels[i]; !v.own {
			nearest = min(nearest, c.grid.Distance(v.pos, pos))
		}
	}
	return nearest
}

func (c *chart) drawGround() {
	if len(c.homes) == 0 || !slices.Equal(c.homes, c.own.Shipyards) {
		c.homes = append(c.homes[:0], c.own.Shipyards...)
		c.grid.findWaysHome(c.homes, c.home, c.queued)
	}
	for pos := range c.mate {
		c.mate[pos] = int16(c.grid.Size + 1)
	}
	queue := c.queued
	for _, ship := range c.own.Ships {
		c.mate[ship.Pos], queue = 0, append(queue, int16(ship.Pos))
	}
	c.grid.flood(c.mate, queue)

	const none = math.MaxFloat32
	total := 0.0
	for pos, amount := range c.view.Halite {
		total += amount
		s, halite := &c.spots[pos], int32(min(int64(amount), richest))
		s.threat, s.laterThreat, s.ownThreat, s.vessel, s.enemyYard, s.mates = none, none, none, 0, false, 0
		s.halite, s.home, s.mate = halite, c.home[pos], c.mate[pos]
		s.worth = halite * whole * halfWorth / (halfWorth + int32(min(s.home, halfWorth)))
		c.afar[pos] = float32(s.worth * int32(count(s.mate > 1)))
	}
	c.total = total
	c.spreader.best(c.afar)
}

func (c *chart) drawPlayer(player *Player, own bool) {
	if !own {
		for _, yard := range player.Shipyards {
			c.spots[yard.Pos].enemyYard, c.enemyYards = true, append(c.enemyYards, yard)
		}
	}
	for i, ship := range player.Ships {
		v := vessel{own: own, index: i, pos: ship.Pos, cargo: float32(ship.Cargo)}
		for _, to := range c.grid.steps[ship.Pos][:West+1] {
			if s := &c.spots[to]; own {
				s.ownThreat, s.mates = lighter(s.ownThreat, v.cargo), s.mates+1
			} else {
				s.threat = lighter(s.threat, v.cargo)
			}
		}
		if own {
			v.kind = emptyMateKind + count(v.cargo > 0)
		} else {
			c.drawEnemy(&v, player)
		}
		c.vessels = append(c.vessels, v)
		c.spots[ship.Pos].vessel = int16(len(c.vessels))
	}
}

// lighter is min without a branch: floats that are not negative sort as their bits.
func lighter(a, b float32) float32 {
	return math.Float32frombits(min(math.Float32bits(a), math.Float32bits(b)))
}

func (c *chart) drawEnemy(v *vessel, owner *Player) {
	around, near := c.lens.around(c.grid.places[v.pos]), windowTo(2)
	c.spots[v.pos].laterThreat = lighter(c.spots[v.pos].laterThreat, v.cargo)
	for i := range near {
		s := &c.spots[around.at(&near[i])]
		s.laterThreat = lighter(s.laterThreat, v.cargo)
	}
	if v.cargo > 0 {
		home, distance := c.grid.nearest(owner.Shipyards, v.pos)
		v.homeward, v.distance = c.grid.way(v.pos, home), int32(distance)
	}
}

// drawPacks finds how closely the seat's ships surround each laden enemy.
func (c *chart) drawPacks() {
	var room sightings
	for _, ship := range c.own.Ships {
		for _, seen := range c.sight(ship.Pos, packRadius, &room) {
			if v := &c.vessels[seen.vessel-1]; v.kindTo(float32(ship.Cargo)) == preyKind {
				v.pack++
				for d, share := range &window[seen.index].share {
					v.cover[(d+2)%4] += share
				}
			}
		}
	}
	for i := range c.vessels {
		v := &c.vessels[i]
		if v.own || v.cargo == 0 {
			continue
		}
		for _, to := range c.grid.steps[v.pos][:West+1] {
			if s := &c.spots[to]; s.ownThreat >= v.cargo && s.home > 0 {
				v.exits++
			}
		}
		v.appeal = (300 + int32(min(v.cargo, 600))) * min(v.distance, 5) * (1 + min(v.pack, 4))
	}
}

var outlookNames = [...]string{
	"opening", "turns_left", "last_100", "last_25", "mean_halite", "halite_per_ship", "bank",
	"ships", "shipyards", "ships_per_shipyard", "homeless", "own_empty", "enemy_density", "enemy_empty",
}

// writeOutlook writes the scalars. They count rivals as one, and by the cell, so
// that a network can play with any number of them on any board.
func (c *chart) writeOutlook(scalars []float32) {
	var ships, empty [2]float64 // the rivals', and the seat's
	for i := range c.vessels {
		side := int(flag(c.vessels[i].own))
		ships[side]++
		empty[side] += float64(flag(c.vessels[i].cargo == 0))
	}
	left, area, yards := float64(c.rules.turns()-c.view.Step), float64(len(c.spots)), float64(len(c.own.Shipyards))
	*(*[len(outlookNames)]float32)(scalars) = [...]float32{
		float32(max(0, 1-float64(c.view.Step)/100)),
		float32(min(left/400, 1)),
		float32(max(0, 1-left/100)),
		float32(max(0, 1-left/25)),
		root(c.total / area / 50),
		root(c.total / (ships[0] + ships[1] + 10) / 400),
		float32(min(c.own.Bank/float64(max(c.rules.SpawnCost, 1)), 3) / 3),
		float32(min(ships[1]/30, 2)),
		float32(min(yards/4, 2)),
		float32(min(ships[1]/max(yards, 1)/15, 2)),
		flag(yards == 0),
		float32(empty[1] / max(ships[1], 1)),
		float32(min(ships[0]*6/area, 2)),
		float32(empty[0] / max(ships[0], 1)),
	}
}

func flag(set bool) float32 { return float32(count(set)) }

func root(value float64) float32 { return clip(math.Sqrt(value)) }
