package halite4

import game "github.com/salvo/salvo/env/halite4"

// zone sorts the cells that empty ships of ours and of a rival can both enter. Two
// that do so both sink, and how readily a bot risks that depends on the place.
type zone uint8

const (
	uncontested zone = iota
	theirDoor        // on or beside an enemy shipyard
	theirGround
	ourDoor
	chase // a ship with cargo can be here too
	openSea
	zones
)

// habit counts how often a rival's ships entered a zone, and how often they would
// have by moving at random. Both counts fade.
type habit struct{ dares, chances float64 }

// countDares sees where the enemies went, on the last turn's map.
func (c *corsair) countDares() {
	const fading = 0.99
	for i := range c.habits {
		for z, h := range c.habits[i] {
			c.habits[i][z] = habit{float64(fading * h.dares), float64(fading * h.chances)}
		}
	}
	for i, ship := range c.enemies {
		if ship.Cargo == 0 {
			c.habits[c.rivals[i].player][c.ground[ship.Pos].zone].dares++
		}
	}
}

func (c *corsair) countChances() {
	for i, ship := range c.enemies {
		for action := game.Stay; action <= game.West && ship.Cargo == 0; action++ {
			if to := c.grid.After(ship.Pos, action); c.ground[to].ours == 0 {
				c.ground[to].zone = c.zoneOf(to)
				c.habits[c.rivals[i].player][c.ground[to].zone].chances += 0.2
			}
		}
	}
}

func (c *corsair) zoneOf(pos int) zone {
	g := &c.ground[pos]
	switch {
	case g.foreign <= 1:
		return theirDoor
	case g.near <= 1:
		return ourDoor
	}
	for action := game.Stay; action <= game.West; action++ {
		if cargo := c.sites[c.grid.After(pos, action)].enemy; cargo > 0 && cargo < infinity {
			return chase
		}
	}
	if g.foreign <= 3 && g.foreign < g.near {
		return theirGround
	}
	return openSea
}

// daring is near 0 where a player shuns even trades, and 1 where it does not. Ships
// with equal cargo, which seldom meet, count as daring.
func (c *corsair) daring(player int, z zone) float64 {
	if z == uncontested || z == theirDoor {
		return 1
	}
	h := c.habits[player][z]
	return share(2 * (h.dares + 0.2) / (h.chances + 1))
}
