package halite4

import (
	"math"

	game "github.com/salvo/salvo/env/halite4"
)

// target is a place that one free ship can be matched with. A cell that is worth
// several ships is listed that many times in a row.
type target struct {
	pos   int
	guard bool
}

// assignByReward matches the free ships with targets, for the largest total
// reward.
func (h *halite20) assignByReward() {
	if len(h.free) == 0 {
		return
	}
	h.listTargets()
	h.costs = h.costs[:0]
	for _, i := range h.free {
		ship := h.me.Ships[i]
		danger, reward := h.danger(&h.survey, ship.Cargo), 0.0
		for k, target := range h.targets {
			if k == 0 || target != h.targets[k-1] {
				reward = h.reward(ship, target, danger)
			}
			h.costs = append(h.costs, -reward)
		}
	}
	for row, column := range h.matcher.match(h.costs, len(h.free), len(h.targets)) {
		target, priority := h.targets[column], -h.costs[row*len(h.targets)+column]
		if target.guard {
			priority = 0
		}
		h.tasks = append(h.tasks, task{h.free[row], target.pos, priority})
	}
}

// listTargets gives at least one for each ship: the cell that it is on.
func (h *halite20) listTargets() {
	h.targets = h.targets[:0]
	for _, pos := range h.scan {
		site, copies := &h.sites[pos], 1
		hasEnemy := site.enemy < infinity
		switch {
		case h.hasOwnYard(pos):
			h.targets = append(h.targets, target{pos, true})
			copies = min(6, len(h.me.Ships))
		case h.view.Halite[pos] < 20 && !hasEnemy && site.ownShip == none && site.yardOwner == none:
			copies = 0
		case hasEnemy && site.enemy > 0 && h.control[pos] > -0.5:
			copies = 5
		case site.enemy == 0 && h.control[pos] < 0:
			copies = 0
		}
		for range copies {
			h.targets = append(h.targets, target{pos, false})
		}
	}
}

func (h *halite20) reward(ship game.Ship, target target, danger []float64) float64 {
	pos := target.pos
	site, distance := &h.sites[pos], h.grid.Distance(ship.Pos, pos)
	switch {
	case site.yardOwner == none && (site.enemy < ship.Cargo || site.lightestNext < ship.Cargo):
		return 0
	case target.guard:
		return h.guardReward(ship, pos, distance)
	case site.enemy < infinity || h.hasEnemyYard(pos):
		return h.weights.Attack * h.attackReward(ship, pos, distance)
	case site.yardOwner != none:
		return h.returnReward(ship, distance)
	case h.view.Halite[pos] > 0:
		return h.mineReward(ship, pos, distance, danger[pos])
	default:
		return 0
	}
}

// crowded reports whether an enemy that is no heavier stands next to a cell.
func (h *halite20) crowded(pos int, ship game.Ship) bool {
	return h.sites[pos].lightestNext <= ship.Cargo
}

func (h *halite20) riskyStep(ship game.Ship, pos, distance int) bool {
	return distance == 1 && h.control[pos] < 0.5 && h.crowded(pos, ship)
}

// miningPlan is the best length of a stay on a cell, for one length of travel.
type miningPlan struct {
	share float64 // of the cell's halite
	turns float64 // travel included
}

func planMining(longestTravel int) []miningPlan {
	remains := powers(0.75, 9)
	plans := make([]miningPlan, longestTravel+1)
	for travel := range plans {
		for stay := 1; stay < len(remains); stay++ {
			plan, best := miningPlan{1 - remains[stay], float64(stay + travel)}, plans[travel]
			if stay == 1 || plan.share/plan.turns > best.share/best.turns {
				plans[travel] = plan
			}
		}
	}
	return plans
}

func (h *halite20) mineReward(ship game.Ship, pos, distance int, danger float64) float64 {
	halite := h.view.Halite[pos]
	if distance == 0 {
		if h.crowded(pos, ship) || h.danger(&h.survey, ship.Cargo+float64(0.25*halite))[pos] > 1 {
			return 0
		}
		if halite > h.weights.StayAbove*h.meanHalite && ship.Cargo > 0 {
			halite = float64(halite * h.weights.StayBonus)
		}
	}
	if h.riskyStep(ship, pos, distance) {
		return 0
	}
	pile := float64((halite - float64(5*h.hostile[pos])) * h.growth[distance])
	if pile > 500 {
		pile = 500
	}
	plan := h.mining[distance+h.homes[pos].distance]
	reward := plan.share*pile/plan.turns + float64(h.weights.Spread*h.spread[pos])
	if distance > 0 && h.sites[pos].ownShip != none {
		reward = float64(reward / 2)
	}
	if danger > 1 {
		reward -= twelveTo(danger)
	}
	return reward
}

func (h *halite20) attackReward(ship game.Ship, pos, distance int) float64 {
	if distance > 6 {
		return 0
	}
	site, fleet, d := &h.sites[pos], len(h.me.Ships), float64(distance)
	reward := 0.0
	if site.enemy == infinity {
		if fleet <= 10 || ship.Cargo > 0 {
			return 0
		}
		if fleet > 15 && site.yardOwner == h.victim && !h.crowded(pos, ship) {
			reward = h.weights.Siege / (d * d)
		}
		return max(reward, 100*h.control[pos]/(d*d))
	}
	switch control := float64(10 * h.control[pos]); {
	case h.riskyStep(ship, pos, distance):
	case site.enemy > ship.Cargo:
		reward = max(math.Sqrt(h.view.Halite[pos]), control, 10) - d
	case fleet > 15:
		reward = control - float64(distance*distance)
	}
	if ship.Cargo > 0 {
		reward /= 3
	}
	return reward
}

func (h *halite20) returnReward(ship game.Ship, distance int) float64 {
	if distance == 0 {
		return 0
	}
	reward := ship.Cargo / float64(distance)
	if h.cash > 1000 {
		reward *= h.weights.UnloadWhenRich
	}
	return reward * h.weights.Unload
}

// guardReward looks at the enemy that is nearest to the ship, not to the shipyard.
func (h *halite20) guardReward(ship game.Ship, pos, distance int) float64 {
	willSpawn := pos == h.byRichness[0].Pos && h.cash >= assumedCost && h.shipValue > assumedCost
	if len(h.enemies) == 0 || willSpawn {
		return 0
	}
	attack := h.grid.Distance(h.nearestShip(h.enemies, ship.Pos), pos)
	if attack == 0 || distance > attack || distance == attack && ship.Cargo > 0 {
		return 0
	}
	return h.weights.Guard / float64(attack*(distance+1))
}
