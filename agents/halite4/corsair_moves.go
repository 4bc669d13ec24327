package halite4

import (
	"slices"

	game "github.com/salvo/salvo/env/halite4"
)

// assignMoves gives each ship and each spawn a cell of its own. The columns are the
// positions, and then one for each row that takes no cell.
func (c *corsair) assignMoves(orders game.Orders) game.Orders {
	const spawnWorth = 40
	ships, cells := c.me.Ships, len(c.ground)
	c.solver.reset()
	for i, ship := range ships {
		if c.actions[i] != game.Convert && c.shouldScuttle(ship) {
			c.convert(i)
		}
		if c.actions[i] == game.Convert {
			c.solver.offer(cells+i, 0)
		}
		for action := game.Stay; action <= game.West && c.actions[i] != game.Convert; action++ {
			to := c.grid.After(ship.Pos, action)
			c.solver.offer(to, c.moveWorth(ship, &c.plans[i], to))
		}
		c.solver.endRow()
	}
	for i, yard := range c.spawns {
		c.solver.offer(yard.Pos, spawnWorth+c.defence(yard.Pos, 0))
		c.solver.offer(cells+len(ships)+i, 0)
		c.solver.endRow()
	}
	c.solver.solve(cells + len(ships) + len(c.spawns))
	for i, ship := range ships {
		for _, direction := range directions {
			if c.grid.After(ship.Pos, direction) == c.solver.choice(i).column {
				c.actions[i] = direction
			}
		}
	}
	orders = appendOrders(orders, ships, c.actions)
	for i, yard := range c.spawns {
		if c.solver.choice(len(ships)+i).column == yard.Pos {
			orders = append(orders, game.Order{Unit: yard.ID, Action: game.Spawn})
		}
	}
	return orders
}

// shouldScuttle reports whether converting is the only sure way to save a rich cargo.
func (c *corsair) shouldScuttle(ship game.Ship) bool {
	if ship.Cargo <= float64(c.rules.ConvertCost) || len(c.me.Ships) == 1 {
		return false
	}
	if c.left <= 1 {
		return c.ground[ship.Pos].near > 1
	}
	for action := game.Stay; action <= game.West; action++ {
		if !c.unsafe(c.grid.After(ship.Pos, action), ship.Cargo) {
			return false
		}
	}
	return true
}

// moveWorth has a small random part, which breaks ties and stand-offs.
func (c *corsair) moveWorth(ship game.Ship, p *plan, to int) float64 {
	g, cargo := &c.ground[to], ship.Cargo // after the move
	if g.near == 0 {
		cargo = 0
	} else if to == ship.Pos {
		cargo += float64(int64(c.view.Halite[to] * c.rules.CollectRate))
	}
	stride := c.weights.Stride + min(p.rate, 50)
	worth := float64(stride*(c.progress(ship, p, to)+float64(0.1*c.random.Float64()))) + c.defence(to, ship.Cargo)
	if cargo > ship.Cargo && (p.role != mining || p.goal != to) {
		if ship.Cargo == 0 {
			worth -= float64(4 * stride) // it would no longer be a hunter
		}
		worth -= float64(g.farm * (cargo - ship.Cargo) / 2)
	}
	if p.ward != none && p.leash > 0 {
		worth -= float64(c.shipWorth / 3 * float64(max(0, c.guardTurns(to, cargo, p.ward)-p.leash)))
	}
	if ship.Cargo < g.preyCargo {
		worth += float64(c.weights.Strike * g.strike)
	}
	if p.role == raiding && to == p.goal || ship.Cargo == 0 && c.blockades(to) && c.random.Float64() < c.weights.Sally {
		return worth + float64(3*stride)
	}
	stake := c.shipWorth + ship.Cargo + 1
	if c.hasEnemyYard(to) {
		return worth - float64(3*stake)
	}
	return worth - float64(stake*(c.collisionRisk(ship, to)+c.trapRisk(to, cargo)))
}

// progress is about 1 for a move towards the goal, and -1 for one away.
func (c *corsair) progress(ship game.Ship, p *plan, to int) float64 {
	from, g := &c.ground[ship.Pos], &c.ground[to]
	switch {
	case p.role == idle && g.near == 0:
		return -1 // it would be in the way
	case p.role == idle:
		return 0
	case p.role == returning && c.left <= from.near+2:
		return float64(float64(from.near-g.near) * (1 + ship.Cargo/20))
	case p.role == returning:
		return float64(max(-2, (from.way-g.way)/c.stepCost(from)) * (1 + ship.Cargo/500) * c.weights.Homing)
	case p.role == mining && to == p.goal && to == ship.Pos:
		return 1
	}
	// Of two ways that are as short, the one along the longer axis keeps a choice.
	size := c.rules.Size
	across := c.grid.Distance(to%size, p.goal%size)
	distance := c.grid.Distance(to, p.goal)
	gain := float64(c.grid.Distance(ship.Pos, p.goal)-distance) - float64(0.15*float64(max(across, distance-across)))
	if ship.Cargo > 0 {
		gain += 1 - c.stepCost(g)/c.stepCost(from)
	}
	return gain
}

// blockades reports whether an empty enemy at pos keeps our cargo out of a shipyard.
func (c *corsair) blockades(pos int) bool {
	g := &c.ground[pos]
	return g.near == 1 && c.sites[pos].enemy == 0 && slices.ContainsFunc(c.me.Ships, func(ship game.Ship) bool {
		return ship.Cargo > 0 && c.grid.Distance(ship.Pos, g.home) <= 3
	})
}

// defence is the worth of standing on a shipyard that an enemy could ram.
func (c *corsair) defence(pos int, cargo float64) float64 {
	if !c.besieged(pos) || cargo > c.sites[pos].lightestNext || c.left <= 1 {
		return 0
	}
	return c.shipWorth + 100
}

// collisionRisk is about the chance of being sunk at a cell this turn.
func (c *corsair) collisionRisk(ship game.Ship, to int) (risk float64) {
	g := &c.ground[to]
	if g.lightest > ship.Cargo {
		return 0
	}
	for action := game.Stay; action <= game.West; action++ {
		from := c.grid.After(to, action)
		site, chance := &c.sites[from], 0.4
		if site.enemy > ship.Cargo {
			continue
		}
		if action == game.Stay && site.enemy == 0 && c.view.Halite[from]*c.rules.CollectRate >= 1 {
			chance = 0.2 // a hunter does not rest on halite
		} else if to == ship.Pos {
			chance = 0.6
		}
		switch {
		case site.enemy < ship.Cargo:
			chance *= c.weights.Fear
		case g.near == 0:
			chance = 0
		case g.near == 1:
			chance *= c.weights.Doorstep * c.daring(site.enemyOwner, g.zone)
		default:
			chance *= c.weights.Trade * c.daring(site.enemyOwner, g.zone) * (1 + float64((c.weights.Bold-1)*g.farm))
		}
		risk += float64(chance * (1 - share(risk)))
	}
	return risk
}

// trapRisk is about the chance of being sunk soon after, for want of safe exits.
func (c *corsair) trapRisk(to int, cargo float64) float64 {
	if c.ground[to].lightest3 >= cargo {
		return 0
	}
	risk := c.weights.Trap
	for action := game.Stay; action <= game.West; action++ {
		exit := c.grid.After(to, action)
		if g := &c.ground[exit]; g.near > 0 && (g.lightest < cargo || g.foreign == 0) {
			continue
		}
		risk *= c.weights.Corner
		for onward := game.Stay; onward <= game.West; onward++ {
			if g := &c.ground[c.grid.After(exit, onward)]; g.near == 0 || g.lightest3 >= cargo {
				risk *= c.weights.Corner
				break
			}
		}
	}
	return float64(risk)
}
