package halite4

import (
	"cmp"
	"slices"

	"github.com/salvo/salvo/env"
)

// A unit is credited with the difference that it made to the seat's terms. Ships
// and shipyards are not charged for their fading, so their weights stand for what
// they will earn beyond the reach of the discount.
const (
	// guardShare of a shipyard's worth is paid for each turn on it with an enemy beside it.
	guardShare = 0.03
	// homelessShare of a shipyard's price is charged for each turn without one.
	homelessShare = 0.02
	// trapRadius is the distance within which a lighter ship has a part in a sinking.
	trapRadius = 2
	// lateBounty is what is left of the harm of a sunk cargo near the end, when mining pays better.
	lateBounty = 0.25
)

// earnings are one unit's reward terms, in halite.
type earnings [termCount]float64

func (e earnings) weighted(weights []float32) float32 {
	sum := 0.0
	for term, amount := range e {
		sum += float64(amount * float64(weights[1+term])) // the result comes first
	}
	return float32(sum / 1000)
}

// Credit implements [env.Creditor].
func (e *fleetEncoder) Credit(credits []env.Credit, weights []float32) []env.Credit {
	return e.followShipyards(e.settle(credits, weights))
}

// settle appends an entry for each row. A ship is its own heir. A shipyard is owed only the
// future of the ship that it spawns, so it learns to spawn while a ship earns its price.
func (e *fleetEncoder) settle(credits []env.Credit, weights []float32) []env.Credit {
	first, shown := len(credits), e.shown(&e.before)
	for i := range shown {
		settle := e.settleShip
		if shown[i].isShipyard {
			settle = e.settleShipyard
		}
		earned, heir := settle(&shown[i])
		credits = append(credits, env.Credit{Unit: int32(i), Reward: earned.weighted(weights), Heir: e.rowOf(heir), Share: 1, Successor: shown[i].isShipyard})
	}
	for rival := range e.before.players {
		if rival != e.seat && len(shown) > 0 {
			e.shareSinkings(rival, credits[first:], weights)
		}
	}
	return credits
}

// followShipyards only tells which row each has moved to.
func (e *fleetEncoder) followShipyards(credits []env.Credit) []env.Credit {
	yards := e.before.players[e.seat].Shipyards
	for row, yard := range yards[:min(len(yards), e.rows)] {
		if heir := e.now.players[e.seat].shipyardIndex(yard.Pos); heir >= 0 && heir < e.rows {
			credits = append(credits, env.Credit{Unit: int32(row), Heir: int32(heir)})
		}
	}
	return credits
}

// rowOf takes the index of one of the seat's ships, or -1.
func (e *fleetEncoder) rowOf(ship int) int32 {
	if row := len(e.now.players[e.seat].Shipyards) + ship; ship >= 0 && row < e.rows {
		return int32(row)
	}
	return env.NoHeir
}

// shipIndex and shipyardIndex return -1 if the player has none such.
func (p *Player) shipIndex(id ID) int {
	if i, found := slices.BinarySearchFunc(p.Ships, id, func(ship Ship, id ID) int { return cmp.Compare(ship.ID, id) }); found {
		return i
	}
	return -1
}

func (p *Player) shipyardIndex(pos int) int {
	return slices.IndexFunc(p.Shipyards, func(yard Shipyard) bool { return yard.Pos == pos })
}

func (e *fleetEncoder) settleShipyard(m *member) (earned earnings, heir int) {
	own, heir := &e.now.players[e.seat], -1
	if m.order == Spawn {
		earned[spendingTerm] = float64(e.rules.SpawnCost)
		heir = slices.IndexFunc(own.Ships, func(ship Ship) bool { return ship.Pos == m.Pos && ship.ID.step() == e.now.step })
	}
	if heir >= 0 {
		earned[shipsTerm] = e.shipWorth()
	}
	if own.shipyardIndex(m.Pos) < 0 {
		earned[shipyardsTerm] = -e.shipyardWorth()
	}
	return earned, heir
}

func (e *fleetEncoder) settleShip(m *member) (earned earnings, heir int) {
	r, own, goal := &e.rules, &e.now.players[e.seat], e.goal(m)
	heir, yard := own.shipIndex(m.ID), own.shipyardIndex(goal)
	earned[cargoTerm] = -float64(m.Cargo * r.cargoFade(e.before.step))
	switch {
	case heir >= 0 && yard >= 0:
		earned[incomeTerm] = m.Cargo
		if e.hadEnemy(goal, 1) {
			earned[shipyardsTerm] = guardShare * e.shipyardWorth()
		}
	case heir >= 0:
		earned[cargoTerm] += float64(own.Ships[heir].Cargo * r.cargoFade(e.now.step))
		if m.order == Stay {
			earned[unripeTerm] = float64(m.yield * m.unripe)
		}
		if len(own.Shipyards) == 0 {
			earned[shipyardsTerm] = -homelessShare * r.shipyardPrice() * r.unitFade(e.now.step)
		}
	case m.order == Convert:
		earned[incomeTerm], earned[spendingTerm] = m.Cargo, float64(r.ConvertCost)
		if yard >= 0 {
			_, spacing := e.grid.nearest(own.Shipyards[:yard], goal)
			earned[shipyardsTerm] = r.shipyardPrice() * e.chart.siteWorth(e.before.step, len(own.Ships)+1, yard, spacing, m.richness)
		}
	case yard >= 0 && m.Cargo > 0 && e.rules.turns()-e.before.step <= pileUpTurns:
		earned[incomeTerm] = m.Cargo
	case yard >= 0: // it sank with a raider
		earned[shipyardsTerm] = e.shipyardWorth()
	case e.hasRammed(goal):
		earned[rivalsTerm] = -float64(r.ConvertCost) / 2 / float64(r.Players-1)
	}
	if heir < 0 {
		earned[shipsTerm] = -e.shipWorth()
	}
	return earned, heir
}

// hadEnemy reports whether one stood at just some distance from a position in the turn before.
func (e *fleetEncoder) hadEnemy(pos, distance int) bool {
	for i := range e.before.players {
		if i != e.seat && slices.ContainsFunc(e.before.players[i].Ships, func(ship Ship) bool { return e.grid.Distance(ship.Pos, pos) == distance }) {
			return true
		}
	}
	return false
}

func (e *fleetEncoder) hasRammed(pos int) bool {
	for i := range e.before.players {
		if i != e.seat && e.before.players[i].shipyardIndex(pos) >= 0 {
			return e.now.players[i].shipyardIndex(pos) < 0
		}
	}
	return false
}

// shareSinkings divides each ship that a rival has lost among those that trapped it.
func (e *fleetEncoder) shareSinkings(rival int, credits []env.Credit, weights []float32) {
	now := &e.now.players[rival]
	for _, lost := range e.before.players[rival].Ships {
		if now.shipIndex(lost.ID) >= 0 || lost.Cargo == 0 {
			continue
		}
		trapped := func(row int) bool {
			m := &e.before.members[row]
			return !m.isShipyard && credits[row].Heir != env.NoHeir && m.Cargo < lost.Cargo && e.grid.Distance(m.Pos, lost.Pos) <= trapRadius
		}
		pack, harm := 0, e.shipWorth()
		if now.shipyardIndex(lost.Pos) < 0 { // it did not save its cargo by converting
			harm += float64(lost.Cargo * max(e.rules.unitFade(e.now.step), lateBounty))
		}
		for row := range credits {
			pack += int(flag(trapped(row)))
		}
		for row := range credits {
			if trapped(row) {
				credits[row].Reward += earnings{rivalsTerm: -harm / float64(pack*(e.rules.Players-1))}.weighted(weights)
			}
		}
	}
}

func (e *fleetEncoder) shipWorth() float64 {
	return float64(float64(e.rules.SpawnCost) * e.rules.unitFade(e.now.step))
}

// shipyardWorth is what it costs to lose one: more if it is early, or one of few.
func (e *fleetEncoder) shipyardWorth() float64 {
	yards := max(len(e.before.players[e.seat].Shipyards), 1)
	return float64(e.rules.shipyardPrice() * (e.rules.unitFade(e.now.step) + 1/float64(yards)) / 2)
}

// siteWorth is that of one more shipyard, in shipyard prices. It grows with the ships
// that each has to serve, its distance from the others and the halite around it.
func (c *chart) siteWorth(step, ships, yards, spacing int, richness float64) float64 {
	const first, tooNear, farEnough, tooFar = 3, 3, 6, 10
	r := c.rules
	if yards == 0 {
		return first * min(1, 4*r.unitFade(step))
	}
	need := min(float64(ships)/float64(c.shipsPerYard*yards+c.shipsPerYard/2), 1.4)
	room := min(max(float64(spacing-tooNear)/(farEnough-tooNear), 0), 1)
	if spacing >= tooFar {
		room /= 2
	}
	return need * need * room * min(0.5+richness, 2) * r.unitFade(step)
}
