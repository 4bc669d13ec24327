package halite4

import (
	"slices"

	"github.com/salvo/salvo/env"
)

// pileUpTurns is the end of a game, in which a ship cannot make another trip.
const pileUpTurns = 4

// Orders settles what units that choose apart cannot: who gets a cell that
// several want, and who gets the bank's halite.
func (e *fleetEncoder) Orders(actions []int32) env.Orders { return e.issue(e.steer(actions)) }

// steer gives each ship a cell of its own, and returns what is left in the bank.
func (e *fleetEncoder) steer(actions []int32) float64 {
	shown := e.shown(&e.now)
	for i := range shown {
		m := &shown[i]
		if m.order, m.halted = Action(actions[i]), false; m.order.moves() {
			m.order = m.frame[m.order]
		}
	}
	bank := e.payConverts()
	e.makeWay()
	e.claimCells()
	return bank
}

func (e *fleetEncoder) issue(bank float64) env.Orders {
	e.paySpawns(bank)
	e.orders = e.orders[:0]
	for i := range e.now.members {
		m := &e.now.members[i]
		e.claims[m.Pos], e.claims[e.goal(m)] = 0, 0
		if m.order != Stay {
			e.orders = append(e.orders, Order{m.ID, m.order})
		}
	}
	return &e.orders
}

func (e *fleetEncoder) goal(m *member) int { return e.grid.After(m.Pos, m.order) }

// payConverts returns what is left in the bank.
func (e *fleetEncoder) payConverts() float64 {
	own := &e.now.players[e.seat]
	bank, ships := own.Bank, len(own.Ships)
	for i := range e.now.members {
		switch m := &e.now.members[i]; {
		case m.order != Convert:
		case e.rules.canConvert(m.Cargo+bank, ships):
			bank -= max(0, float64(e.rules.ConvertCost)-m.Cargo)
			ships--
		default:
			m.order = Stay
		}
	}
	return bank
}

// makeWay has an empty ship that stays change places with a laden one that wants
// its cell. Otherwise a guard would shut its own shipyard.
func (e *fleetEncoder) makeWay() {
	shown, yards := e.shown(&e.now), len(e.now.players[e.seat].Shipyards)
	for i := range shown {
		m := &shown[i]
		there := e.chart.at(e.goal(m))
		if m.Cargo == 0 || !m.order.moves() || there == nil || !there.own || there.cargo > 0 || e.pilesUp(m) {
			continue
		}
		if row := yards + there.index; row < len(shown) && shown[row].order == Stay {
			shown[row].order = m.order.reversed()
		}
	}
}

// pilesUp reports whether a ship brings cargo to a shipyard when no time is left to
// queue. The lightest of those that meet there banks the cargo of all.
func (e *fleetEncoder) pilesUp(m *member) bool {
	return e.rules.turns()-e.now.step <= pileUpTurns && m.Cargo > 0 && m.order.moves() && e.chart.spots[e.goal(m)].home == 0
}

// claimCells gives a cell to the ship that stays on it, or else to the heaviest
// that wants it. The others stay.
func (e *fleetEncoder) claimCells() {
	members := e.now.members
	for i := range members {
		m := &members[i]
		if m.isShipyard || m.order == Convert {
			continue
		}
		goal := e.goal(m)
		switch holder := int(e.claims[goal]) - 1; {
		case e.pilesUp(m):
			// Two equal ships could both sink with everything.
			if slices.ContainsFunc(members[:i], func(other member) bool { return other.Cargo == m.Cargo && e.goal(&other) == goal }) {
				e.halt(i)
			}
		case holder < 0:
			e.claims[goal] = int32(i + 1)
		case m.order == Stay || members[holder].order == Stay || members[holder].Cargo >= m.Cargo:
			e.halt(i)
		default:
			e.claims[goal] = int32(i + 1)
			e.halt(holder)
		}
	}
}

// halt stops a ship, and the queue behind it.
func (e *fleetEncoder) halt(i int) {
	for i >= 0 {
		m := &e.now.members[i]
		behind := int(e.claims[m.Pos]) - 1
		m.order, m.halted, e.claims[m.Pos] = Stay, true, int32(i+1)
		i = behind
	}
}

// paySpawns serves the newest shipyard first, and none that a ship will be on.
func (e *fleetEncoder) paySpawns(bank float64) {
	room := e.rows - len(e.now.members)
	for i := range slices.Backward(e.now.players[e.seat].Shipyards) {
		switch m := &e.now.members[i]; {
		case m.order != Spawn:
		case bank >= float64(e.rules.SpawnCost) && e.claims[m.Pos] == 0 && room > 0:
			bank -= float64(e.rules.SpawnCost)
			room--
		default:
			m.order = Stay
		}
	}
}

// Actions gives "stay" for an order that the rules would ignore, and -1 for one
// that they would carry out although the mask forbids it.
func (e *fleetEncoder) Actions(given env.Orders, actions []int32) {
	clear(actions)
	orders, _ := given.(*Orders)
	shown := e.shown(&e.now)
	for i := range shown {
		m := &shown[i]
		if m.order = Stay; orders != nil {
			m.order = orders.of(m.ID, m.isShipyard)
		}
		switch {
		case orders == nil && (m.canBuild || !m.isShipyard):
			actions[i] = -1
		case m.order < Convert:
			actions[i] = int32(slices.Index(m.frame[:], m.order))
		case m.canBuild:
			actions[i] = int32(m.order)
		case e.wouldBuild(m):
			actions[i] = -1
		default:
			m.order = Stay
		}
	}
}

func (e *fleetEncoder) wouldBuild(m *member) bool {
	bank := e.now.players[e.seat].Bank
	if m.isShipyard {
		return bank >= float64(e.rules.SpawnCost)
	}
	return e.chart.spots[m.Pos].home > 0 && m.Cargo+bank >= float64(e.rules.ConvertCost)
}

// of returns the last order for a unit that is of its kind.
func (o Orders) of(unit ID, isShipyard bool) Action {
	action := Stay
	for _, order := range o {
		if order.Unit == unit && order.Action <= Spawn && (order.Action == Spawn) == isShipyard {
			action = order.Action
		}
	}
	return action
}

func (a Action) reversed() Action { return (a+1)%4 + 1 }
