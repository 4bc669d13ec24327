package halite4

import (
	"math"
	"slices"

	game "github.com/salvo/salvo/env/halite4"
)

// listPosts lists the work for ships that do not mine.
func (c *corsair) listPosts() {
	c.posts = c.posts[:0]
	if c.site != none {
		c.posts = append(c.posts, post{building, c.site, 600, far}, post{hunting, c.site, 60 * c.ground[c.site].threat, 8})
	}
	if len(c.enemies) == 0 {
		return
	}
	season := share(2*float64(c.view.Step)/c.weights.HuntStart - 1)
	for i, ship := range c.enemies {
		if g := &c.ground[ship.Pos]; ship.Cargo > 0 {
			c.postPack(ship, c.rivals[i], season)
		} else if g.farm > 0 {
			c.addPost(ship.Pos, season*c.weights.Repel*c.cropAround(ship.Pos), 5)
		}
	}
	for _, ship := range c.me.Ships {
		if g := &c.ground[ship.Pos]; g.lightest < ship.Cargo && g.near > 1 {
			c.addPost(ship.Pos, c.weights.Escort*(c.shipWorth+ship.Cargo)*share(g.threat/3), 5)
		}
	}
	// Each cell is on or beside one of this lattice.
	for pos, size := 0, c.rules.Size; pos < len(c.ground); pos++ {
		if g := &c.ground[pos]; g.farm > 0 && g.near > 0 && (pos/size+2*(pos%size))%5 == 0 {
			c.addPost(pos, season*c.weights.Patrol*c.cropAround(pos)*(1+g.threat), far)
		}
	}
	c.postRaids()
}

func (c *corsair) addPost(pos int, worth float64, reach int) {
	if worth > 1 && !c.hasEnemyYard(pos) {
		c.posts = append(c.posts, post{hunting, pos, worth, reach})
	}
}

func (c *corsair) cropAround(pos int) (crop float64) {
	for action := game.Stay; action <= game.West; action++ {
		at := c.grid.After(pos, action)
		crop += float64(c.view.Halite[at] * c.ground[at].farm)
	}
	return crop
}

// postPack marks where prey may be struck next turn, and posts a box of hunters
// round its likeliest cell: one on each side and at each corner.
func (c *corsair) postPack(prey game.Ship, r rival, season float64) {
	w, g := &c.weights, &c.ground[prey.Pos]
	worth := (prey.Cargo + float64(w.Bounty*c.shipWorth)) * (1 + float64(w.Trespass*g.farm))
	odds, centre := c.predict(prey, r)
	for action, chance := range odds {
		to := &c.ground[c.grid.After(prey.Pos, game.Action(action))]
		to.strike, to.preyCargo = to.strike+float64(chance*worth), min(to.preyCargo, prey.Cargo)
	}
	if r.distance < 2 {
		return
	}
	worth *= season * w.Hunt * (0.2 + share(g.cover/w.Pack)) * share(float64(r.distance)/5)
	if g.home != none {
		worth *= (1 + float64(5*w.Tether)) / (1 + float64(w.Tether*float64(g.near)))
	}
	for i, direction := range directions {
		side := c.grid.After(centre, direction)
		for k, pos := range [2]int{side, c.grid.After(side, directions[(i+1)%4])} {
			place := worth * [2]float64{1, 0.8}[k]
			if r.home != none && c.grid.Distance(pos, r.home) < c.grid.Distance(centre, r.home) {
				place *= w.CutOff
			}
			c.addPost(pos, place, min(r.distance+1, 8))
		}
	}
}

// predict gives the chance of each of an enemy's moves, and its likeliest cell.
func (c *corsair) predict(prey game.Ship, r rival) (odds [5]float64, likeliest int) {
	total, most, chased := 0.0, 0.0, c.ground[prey.Pos].cover > 1.3
	for action := range odds {
		to, weight := c.grid.After(prey.Pos, game.Action(action)), 1.0
		if to == prey.Pos && !chased && c.view.Halite[to] > 40 {
			weight = 4
		} else if r.home != none && c.grid.Distance(to, r.home) < r.distance {
			weight = 2.5
		}
		if owner := c.sites[to].yardOwner; owner != none && owner != r.player {
			weight *= c.weights.Slip * c.weights.Slip
		} else if c.ground[to].ours < prey.Cargo || c.lighterRival(to, prey.Cargo, r.player) {
			weight *= c.weights.Slip
		}
		odds[action] = float64(weight) / (1 + float64(0.3*c.ground[to].cover))
		if total += odds[action]; odds[action] > most {
			most, likeliest = odds[action], to
		}
	}
	for action := range odds {
		odds[action] /= total
	}
	return odds, likeliest
}

// lighterRival reports whether a third player's ship could sink a player's at pos.
func (c *corsair) lighterRival(pos int, cargo float64, player int) bool {
	for action := game.Stay; action <= game.West; action++ {
		if site := &c.sites[c.grid.After(pos, action)]; site.enemy < cargo && site.enemyOwner != player {
			return true
		}
	}
	return false
}

// postRaids sends empty ships to ram the shipyards that crowd ours, those of the
// closest rival if they lie open or we can spare the ships, and any at the very end.
func (c *corsair) postRaids() {
	const raidFleet, lastTurns = 15, 20
	fleet, closest := len(c.me.Ships), c.closestRival()
	for i, player := range c.view.Players {
		if i == c.view.Player {
			continue
		}
		outnumbered := i == closest && float64(fleet-len(player.Ships)) >= c.weights.RaidLead
		for _, yard := range player.Shipyards {
			worth, raiders := c.weights.Raid*float64(c.rules.ConvertCost), 0
			switch {
			case fleet >= raidFleet && (outnumbered || float64(c.ground[yard.Pos].near) <= c.weights.RaidReach):
				raiders = 3
			case fleet >= raidFleet && i == closest && c.undefended(&player, yard.Pos):
				worth, raiders = 3*worth, 1
			case c.left < lastTurns:
				worth, raiders = worth/10, 2
				if i == closest {
					worth, raiders = 3*worth, 4
				}
			}
			for range raiders {
				c.posts = append(c.posts, post{raiding, yard.Pos, worth, min(c.left, 12)})
			}
		}
	}
}

// undefended reports whether a ship of ours can ram a shipyard before its owner can
// bring one there, or pay for one.
func (c *corsair) undefended(owner *game.Player, yard int) bool {
	guard := c.nearestShip(owner.Ships, yard)
	if guard == none || owner.Bank >= float64(c.rules.SpawnCost) {
		return false
	}
	reach := min(3, c.grid.Distance(guard, yard)-1)
	return slices.ContainsFunc(c.me.Ships, func(ship game.Ship) bool {
		return ship.Cargo == 0 && c.grid.Distance(ship.Pos, yard) <= reach
	})
}

// closestRival is the player whose wealth is nearest to ours, or none.
func (c *corsair) closestRival() int {
	wealth := func(p *game.Player) float64 {
		return p.Bank + float64(c.shipWorth*float64(len(p.Ships)+len(p.Shipyards)))
	}
	closest, least := none, infinity
	for i := range c.view.Players {
		player := &c.view.Players[i]
		if gap := math.Abs(wealth(player) - wealth(c.me)); i != c.view.Player && len(player.Ships) > 0 && gap < least {
			closest, least = i, gap
		}
	}
	return closest
}
