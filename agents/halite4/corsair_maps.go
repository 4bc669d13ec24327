package halite4

import (
	"slices"
	"sync"

	game "github.com/salvo/salvo/env/halite4"
)

const (
	sight = 4   // how far a ship's presence is felt
	far   = 999 // the distance to what does not exist
)

// presence is a ship's weight in the maps, by distance.
var presence = [sight + 1]float64{1, 1, 0.7, 0.4, 0.2}

// ground is what corsair makes of one cell.
type ground struct {
	home         int // the nearest own shipyard, or none
	near, second int // distances to the two nearest
	foreign      int // distance to the nearest enemy shipyard

	threat    float64 // the presence of enemies, mostly of empty ones
	cover     float64 // the presence of our empty ships
	lightest  float64 // the least cargo of an enemy within two moves, or infinity
	lightest3 float64 // the same within three
	way       float64 // moves home, with more for the threats on the way
	farm      float64 // how much the cell is ours to leave growing, 0..1
	zone      zone
	queued    bool

	strike    float64 // the expected worth of the prey that will be here
	preyCargo float64 // the least cargo of that prey
	ours      float64 // the least cargo of an own ship that can be here, or infinity
}

// rival is an enemy ship's circumstances.
type rival struct{ player, home, distance int }

type neighbour struct{ pos, distance int16 }

// sharedDiscs are by grid, since each game's own would crowd the processor's cache.
var sharedDiscs sync.Map

func discsOf(grid *game.Grid) [][]neighbour {
	discs, made := sharedDiscs.Load(grid)
	if !made {
		discs, _ = sharedDiscs.LoadOrStore(grid, newDiscs(grid))
	}
	return discs.([][]neighbour)
}

func newDiscs(grid *game.Grid) [][]neighbour {
	discs, seenFrom := make([][]neighbour, grid.Size*grid.Size), filled(nil, grid.Size*grid.Size, none)
	for centre := range discs {
		disc := append(make([]neighbour, 0, 2*sight*(sight+1)+1), neighbour{int16(centre), 0})
		seenFrom[centre] = centre
		for i := 0; i < len(disc) && disc[i].distance < sight; i++ {
			for _, direction := range directions {
				if pos := grid.After(int(disc[i].pos), direction); seenFrom[pos] != centre {
					seenFrom[pos], disc = centre, append(disc, neighbour{int16(pos), disc[i].distance + 1})
				}
			}
		}
		discs[centre] = disc
	}
	return discs
}

func (c *corsair) drawMaps() {
	c.listRivals()
	c.countDares()
	if !slices.Equal(c.yardsNow(), c.mapped) {
		c.mapped = append(c.mapped[:0], c.queue...)
		c.mapShipyards()
	}
	c.mapShips()
	c.countChances()
	c.mapWays()
}

func (c *corsair) listRivals() {
	c.rivals = c.rivals[:0]
	for i, player := range c.view.Players {
		for _, ship := range player.Ships {
			if i == c.view.Player {
				break
			}
			r := rival{i, c.nearestYard(player.Shipyards, ship.Pos), far}
			if r.home != none {
				r.distance = c.grid.Distance(ship.Pos, r.home)
			}
			c.rivals = append(c.rivals, r)
		}
	}
}

// yardsNow lists every shipyard's position, with none after each player's.
func (c *corsair) yardsNow() []int {
	c.queue = c.queue[:0]
	for _, player := range c.view.Players {
		for _, yard := range player.Shipyards {
			c.queue = append(c.queue, yard.Pos)
		}
		c.queue = append(c.queue, none)
	}
	return c.queue
}

// mapShipyards finds distances, and the farm: the ground beside or between our
// shipyards, and nearer to them than to a rival's.
func (c *corsair) mapShipyards() {
	for pos := range c.ground {
		g := &c.ground[pos]
		g.home, g.near, g.second, g.foreign = none, far, far, far
		for i, player := range c.view.Players {
			for _, yard := range player.Shipyards {
				switch d := c.grid.Distance(pos, yard.Pos); {
				case i != c.view.Player:
					g.foreign = min(g.foreign, d)
				case d < g.near:
					g.home, g.near, g.second = yard.Pos, d, g.near
				default:
					g.second = min(g.second, d)
				}
			}
		}
		beside, between := (c.weights.FarmReach-float64(g.near))/3, (c.weights.FarmSpan-float64(g.near+g.second))/5
		g.farm = share(max(beside, between)) * share(float64(g.foreign-g.near)/3)
	}
}

func (c *corsair) mapShips() {
	for pos := range c.ground {
		g := &c.ground[pos]
		g.threat, g.cover, g.strike, g.zone = 0, 0, 0, uncontested
		g.lightest, g.lightest3, g.preyCargo, g.ours, g.way = infinity, infinity, infinity, infinity, infinity
	}
	for _, ship := range c.enemies {
		weight := 1.0
		if ship.Cargo > 0 {
			weight = c.weights.Laden
		}
		for _, at := range c.discs[ship.Pos] {
			g := &c.ground[at.pos]
			g.threat += float64(weight * presence[at.distance])
			if at.distance <= 2 && ship.Cargo < g.lightest {
				g.lightest = ship.Cargo
			}
			if at.distance <= 3 && ship.Cargo < g.lightest3 {
				g.lightest3 = ship.Cargo
			}
		}
	}
	for _, ship := range c.me.Ships {
		for action := game.Stay; action <= game.West; action++ {
			g := &c.ground[c.grid.After(ship.Pos, action)]
			g.ours = min(g.ours, ship.Cargo)
		}
		if ship.Cargo == 0 {
			for _, at := range c.discs[ship.Pos] {
				c.ground[at.pos].cover += presence[at.distance]
			}
		}
	}
}

// stepCost is what crossing a cell adds to a way home.
func (c *corsair) stepCost(g *ground) float64 {
	return 1 + c.weights.Detour*g.threat/(1+float64(c.weights.Shelter*g.cover))
}

// mapWays spreads the cost of the safest way home outwards from the shipyards.
func (c *corsair) mapWays() {
	c.queue = c.queue[:0]
	for _, yard := range c.me.Shipyards {
		c.ground[yard.Pos].way, c.queue = 0, append(c.queue, yard.Pos)
		if c.sites[yard.Pos].lightestNext == 0 {
			c.ground[yard.Pos].way = 3 // cargo cannot enter for now
		}
	}
	for i := 0; i < len(c.queue); i++ {
		pos := c.queue[i]
		from := &c.ground[pos]
		from.queued = false
		for _, direction := range directions {
			next := c.grid.After(pos, direction)
			to := &c.ground[next]
			if to.way <= from.way+1 {
				continue
			}
			way := from.way + c.stepCost(to)
			if to.foreign == 0 {
				way += 3
			}
			if way < to.way {
				if to.way = way; !to.queued {
					to.queued, c.queue = true, append(c.queue, next)
				}
			}
		}
	}
}
