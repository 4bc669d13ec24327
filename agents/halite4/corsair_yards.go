package halite4

import (
	"math"
	"slices"

	game "github.com/salvo/salvo/env/halite4"
)

// wantsShip reports whether there is time, and halite enough, for one more to pay.
func (c *corsair) wantsShip(fleet int) bool {
	supply := c.totalHalite() * (1 + float64(c.rules.RegenRate*float64(c.left)))
	return fleet < c.weights.MostShips && float64(c.left) > min(c.weights.SpawnEnd, float64(c.rules.EpisodeSteps)/2) &&
		supply > float64(c.rules.SpawnCost)*float64(fleet+len(c.enemies)+1)
}

// planShipyard keeps a site while another shipyard is wanted.
func (c *corsair) planShipyard() {
	const mourning, review = 15, 8 // turns
	w, yards := &c.weights, len(c.me.Shipyards)
	if yards < c.yards {
		c.buildFrom = c.view.Step + mourning
	}
	c.yards = yards
	switch {
	case yards == 0:
		c.site = none
		c.foundShipyard()
	case c.view.Step < c.buildFrom || float64(c.left) < w.YardEnd ||
		float64(len(c.me.Ships)) < w.SecondYard+float64(w.ShipsPerYard*float64(yards-1)):
		c.site = none
	case c.site == none || c.view.Step%review == 0 || c.sites[c.site].yardOwner != none:
		best, most := none, 0.0
		for pos := range c.ground {
			if worth := c.siteWorth(pos); worth > most {
				best, most = pos, worth
			}
		}
		if c.site = best; best == none {
			c.buildFrom = c.view.Step + review
		}
	}
}

// siteWorth favours fertile ground that makes a triangle with our shipyards, away from rivals.
func (c *corsair) siteWorth(pos int) float64 {
	g, spacing := &c.ground[pos], c.weights.YardSpacing
	if math.Abs(float64(g.near)-spacing) > 1.6 || g.near == 0 || g.foreign < 4 {
		return 0
	}
	worth := -c.view.Halite[pos]
	for _, at := range c.discs[pos][1:] {
		if halite, other := c.view.Halite[at.pos], &c.ground[at.pos]; halite > 0 && int(at.distance) < min(other.near+2, other.foreign) {
			worth += float64((100 + min(halite, 200)/3) * presence[at.distance])
		}
	}
	if g.second != far {
		worth /= 1 + float64(c.weights.Triangle*max(0, float64(g.second)-spacing-1))
	}
	if pos == c.site {
		worth *= 1.25
	}
	room := share(float64(g.foreign) / c.weights.Elbow)
	return worth * room * room / (8 + g.threat)
}

// foundShipyard converts the best placed ship of a fleet that has no home.
func (c *corsair) foundShipyard() {
	needed, cargo := float64(c.rules.ConvertCost), 0.0
	if len(c.me.Ships) == 1 { // the last ship must leave enough for another
		needed += float64(c.rules.SpawnCost)
	}
	best, most := none, -infinity
	for i, ship := range c.me.Ships {
		cargo += ship.Cargo
		g := &c.ground[ship.Pos]
		worth := ship.Cargo + float64(100*(g.cover-g.threat)) + float64(50*min(g.foreign, 8))
		if ship.Cargo+c.money >= needed && worth > most && (c.sites[ship.Pos].lightestNext == infinity || c.view.Step == 0) {
			best, most = i, worth
		}
	}
	if best != none && (c.left > 30 || cargo > needed) {
		c.convert(best)
	}
}

func (c *corsair) convert(i int) {
	c.actions[i], c.plans[i].role = game.Convert, building
	c.money -= max(0, float64(c.rules.ConvertCost)-c.me.Ships[i].Cargo)
}

// buildShipyard converts the builder once the new shipyard can be held, and saves
// for it while it is on its way.
func (c *corsair) buildShipyard() {
	for i, ship := range c.me.Ships {
		if c.site == none || c.plans[i].role != building || c.grid.Distance(ship.Pos, c.site) > 3 {
			continue
		}
		price := max(0, float64(c.rules.ConvertCost)-ship.Cargo)
		enemy, _ := c.nearestEnemies(c.site)
		_, slack := c.bestGuard(c.site, enemy)
		if ship.Pos == c.site && c.money >= price && enemy > 1 && (slack > 0 || enemy > 3 || c.money >= price+float64(c.rules.SpawnCost)) {
			c.convert(i)
			c.site = none
		} else {
			c.money -= price
		}
	}
}

// nearestEnemies gives the distances of the nearest enemy, and of the nearest other that is empty.
func (c *corsair) nearestEnemies(pos int) (first, second int) {
	first, second = far, far
	firstEmpty := false
	for _, ship := range c.enemies {
		d, empty := c.grid.Distance(ship.Pos, pos), ship.Cargo == 0
		if d < first {
			first, d, firstEmpty, empty = d, first, empty, firstEmpty
		}
		if empty {
			second = min(second, d)
		}
	}
	return first, second
}

// guardTurns is how long a ship needs to stand empty on a shipyard.
func (c *corsair) guardTurns(pos int, cargo float64, yard int) int {
	if cargo > 0 && pos != yard {
		return c.grid.Distance(pos, yard) + 1
	}
	return c.grid.Distance(pos, yard)
}

// bestGuard finds the free ship with the most turns to spare before an attack.
func (c *corsair) bestGuard(yard, attack int) (best, slack int) {
	best, slack = none, -far
	for i, ship := range c.me.Ships {
		if spare := attack - c.guardTurns(ship.Pos, ship.Cargo, yard); spare > slack && c.plans[i].ward == none && c.plans[i].role != building {
			best, slack = i, spare
		}
	}
	return best, slack
}

// postGuards ties a ship to each shipyard for each of the two nearest attackers.
func (c *corsair) postGuards() {
	for wave := range 2 {
		for _, yard := range c.me.Shipyards {
			attack, second := c.nearestEnemies(yard.Pos)
			if wave == 1 {
				if attack = max(second, attack+1); attack > 3 || c.money >= float64(c.rules.SpawnCost) {
					continue
				}
			}
			if i, slack := c.bestGuard(yard.Pos, attack); i != none && slack < 2 && slack > -3 && attack <= min(c.left, 6) {
				c.plans[i] = plan{ward: yard.Pos, leash: attack - 1}
				if slack <= 0 || attack == 1 {
					c.plans[i].role, c.plans[i].goal = guarding, yard.Pos
				}
			}
		}
	}
}

// planSpawns lists the shipyards that may spawn, the most threatened first.
func (c *corsair) planSpawns() {
	c.spawns = c.spawns[:0]
	cost := float64(c.rules.SpawnCost)
	for fleet := len(c.me.Ships); c.money >= cost; fleet++ {
		wanted := fleet == 0 || c.growing && fleet < c.weights.MostShips
		best, most := none, -infinity
		for i, yard := range c.me.Shipyards {
			g := &c.ground[yard.Pos]
			urge := g.threat - g.cover
			if c.besieged(yard.Pos) && g.ours > c.sites[yard.Pos].lightestNext && (c.left > 40 || len(c.me.Shipyards) == 1 && c.left > 8) {
				urge += far
			} else if !wanted {
				continue
			} else if g.ours < infinity {
				urge -= 3 // it would be in the way
			}
			if urge > most && !slices.Contains(c.spawns, yard) {
				best, most = i, urge
			}
		}
		if best == none {
			return
		}
		c.spawns, c.money = append(c.spawns, c.me.Shipyards[best]), c.money-cost
	}
}

func (c *corsair) besieged(pos int) bool {
	return c.hasOwnYard(pos) && c.sites[pos].lightestNext < infinity
}
