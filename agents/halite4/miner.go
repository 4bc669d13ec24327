package halite4

import (
	"cmp"
	"slices"

	game "github.com/salvo/salvo/env/halite4"
	"github.com/salvo/salvo/internal/rng"
)

// minerWeights tune the bot "miner".
type minerWeights struct {
	MiningTurns float64 `json:"mining_turns" range:"0.01..1000" help:"Turns that a ship expects to stay on a cell"`
	WayBack     float64 `json:"way_back" range:"0..1000" help:"How much the way home from a cell counts against it"`
	Stickiness  float64 `json:"stickiness" range:"0.01..1000" help:"Factor in favour of the cell that a ship is on"`
	HomePull    float64 `json:"home_pull" range:"0..1000" help:"Worth of cargo per move home, against halite per turn of mining"`
	SpareTurns  int     `json:"spare_turns" range:"0..1000" help:"Slack for the last trip home"`

	LastTurns     float64 `json:"last_turns" range:"0..1e6" help:"Turns at the end in which a new ship earns nothing"`
	ShipYield     float64 `json:"ship_yield" range:"0..1000" help:"The most that a ship gains in a turn, as a share of a mean cell"`
	RegrowthShare float64 `json:"regrowth_share" range:"0..1000" help:"Share of the board's halite and growth that ships can harvest"`

	ShipsPerYard int `json:"ships_per_yard" range:"0..1000" help:"Another shipyard waits for this many ships for each one"`
	YardSpacing  int `json:"yard_spacing" range:"1..1000" help:"Least distance of another shipyard from the rest"`
	YardTurns    int `json:"yard_turns" range:"0..1e6" help:"Turns that another shipyard needs to pay"`

	UnsafeCost float64 `json:"unsafe_cost" range:"0..1e6" help:"Cost, in moves, of a move that may lose the ship"`
	TradeCost  float64 `json:"trade_cost" range:"0..1e6" help:"Cost of one that may trade it for an enemy"`
}

var defaultMinerWeights = minerWeights{
	MiningTurns: 3, WayBack: 0.5, Stickiness: 1.5, HomePull: 0.07, SpareTurns: 4,
	LastTurns: 40, ShipYield: 0.15, RegrowthShare: 0.6,
	ShipsPerYard: 10, YardSpacing: 6, YardTurns: 100,
	UnsafeCost: 100, TradeCost: 10,
}

// miner sends each ship to the best cell that no other has taken, and home when
// that is worth more. It never attacks, and never sinks a ship of its own.
type miner struct {
	survey
	weights minerWeights
	random  *rng.Stream

	money   float64
	left    int // turns
	yards   []game.Shipyard
	homes   []home
	order   []int
	taken   []bool // by position: some ship's goal
	claimed []bool // by position: some ship will be there
	goals   []int
	decided []bool
	actions []game.Action
}

func newMiner(rules *game.Rules, weights minerWeights) strategy {
	return &miner{survey: newSurvey(rules), weights: weights}
}

func (m *miner) decide(view *game.View, random *rng.Stream, orders game.Orders) game.Orders {
	m.look(view)
	ships := m.me.Ships
	m.random, m.money, m.left = random, m.me.Bank, m.rules.EpisodeSteps-1-view.Step
	m.taken, m.claimed = filled(m.taken, len(m.sites), false), filled(m.claimed, len(m.sites), false)
	m.goals, m.decided = filled(m.goals, len(ships), none), filled(m.decided, len(ships), false)
	m.actions = filled(m.actions, len(ships), game.Stay)

	m.buildShipyard()
	m.chooseGoals()
	m.order = indices(m.order, len(ships))
	slices.SortStableFunc(m.order, func(a, b int) int { return cmp.Compare(ships[b].Cargo, ships[a].Cargo) })
	for _, i := range m.order {
		m.steer(i, true)
	}
	return m.spawn(appendOrders(orders, ships, m.actions))
}

// buildShipyard converts the best placed ship, if a shipyard is wanted.
func (m *miner) buildShipyard() {
	m.yards = append(m.yards[:0], m.me.Shipyards...)
	if len(m.yards) > 0 && (len(m.me.Ships) <= m.weights.ShipsPerYard*len(m.yards) || m.left < m.weights.YardTurns) {
		return
	}
	best, bestWorth := none, -1.0
	for i, ship := range m.me.Ships {
		if worth := ship.Cargo + m.haliteAround(ship.Pos); worth > bestWorth && m.mayConvert(ship) {
			best, bestWorth = i, worth
		}
	}
	if best != none {
		ship := m.me.Ships[best]
		m.actions[best], m.decided[best] = game.Convert, true
		m.money -= max(0, float64(m.rules.ConvertCost)-ship.Cargo)
		m.yards = append(m.yards, game.Shipyard{Pos: ship.Pos})
	}
}

func (m *miner) mayConvert(ship game.Ship) bool {
	needed := m.rules.ConvertCost
	if len(m.me.Ships) == 1 { // the last ship must leave enough for another
		needed += m.rules.SpawnCost
	}
	if ship.Cargo+m.money < float64(needed) || m.sites[ship.Pos].lightestNext < infinity && m.view.Step > 0 {
		return false
	}
	if len(m.yards) == 0 {
		return m.left > int(m.weights.LastTurns) || ship.Cargo > float64(m.rules.ConvertCost)
	}
	return m.grid.Distance(ship.Pos, m.nearestYard(m.yards, ship.Pos)) >= m.weights.YardSpacing
}

func (m *miner) haliteAround(pos int) float64 {
	total := 0.0
	for _, direction := range directions {
		total += m.view.Halite[m.grid.After(pos, direction)]
	}
	return total
}

// chooseGoals lets the ships on the richest cells choose first, so that they are
// not sent away for another's sake.
func (m *miner) chooseGoals() {
	ships, halite := m.me.Ships, m.view.Halite
	if len(m.yards) > 0 {
		m.homes = m.findHomes(m.homes, m.yards)
	} else {
		m.homes = filled(m.homes, len(m.sites), home{pos: none})
	}
	m.order = indices(m.order, len(ships))
	slices.SortStableFunc(m.order, func(a, b int) int { return cmp.Compare(halite[ships[b].Pos], halite[ships[a].Pos]) })
	for _, i := range m.order {
		if m.decided[i] {
			continue
		}
		pos, rate := m.bestCell(ships[i])
		if m.shouldReturn(ships[i], rate) {
			pos = m.homes[ships[i].Pos].pos
		}
		m.goals[i], m.taken[pos] = pos, true
	}
}

// bestCell also returns the halite that the ship would gain there in each turn,
// travel included.
func (m *miner) bestCell(ship game.Ship) (best int, rate float64) {
	best = ship.Pos
	for pos, halite := range m.view.Halite {
		if halite <= rate*m.weights.MiningTurns/m.weights.Stickiness || m.taken[pos] || m.unsafe(pos, ship.Cargo) {
			continue
		}
		if pos == ship.Pos {
			halite *= m.weights.Stickiness
		}
		turns := float64(m.grid.Distance(ship.Pos, pos)) + m.weights.MiningTurns + float64(m.weights.WayBack*float64(m.homes[pos].distance))
		if halite > rate*turns {
			best, rate = pos, halite/turns
		}
	}
	return best, rate
}

func (m *miner) shouldReturn(ship game.Ship, miningRate float64) bool {
	home := m.homes[ship.Pos]
	if home.pos == none || ship.Cargo == 0 {
		return false
	}
	return m.left <= home.distance+m.weights.SpareTurns+len(m.me.Ships)/(2*len(m.yards)) ||
		m.unsafe(ship.Pos, ship.Cargo) ||
		m.weights.HomePull*ship.Cargo*m.weights.MiningTurns/float64(home.distance+1) > miningRate
}

// steer picks a ship's cheapest move. A ship that may push can take the cell of
// one that has not chosen yet. That one then chooses at once and pushes nobody:
// it can always swap places, so no ship is left without a free cell.
func (m *miner) steer(i int, mayPush bool) {
	if m.decided[i] {
		return
	}
	m.decided[i] = true
	ship, least := m.me.Ships[i], infinity
	for action := game.Stay; action <= game.West; action++ {
		to := m.grid.After(ship.Pos, action)
		if other := m.sites[to].ownShip; m.claimed[to] || other != none && !m.decided[other] && (!mayPush || m.goals[other] == to) {
			continue
		}
		if cost := m.moveCost(ship, to, m.goals[i]); cost < least {
			m.actions[i], least = action, cost
		}
	}
	to := m.grid.After(ship.Pos, m.actions[i])
	m.claimed[to] = true
	if other := m.sites[to].ownShip; other != none {
		m.steer(other, false)
	}
}

// moveCost has a random part of less than a move, which breaks ties and
// stand-offs.
func (m *miner) moveCost(ship game.Ship, to, goal int) float64 {
	cost := float64(m.grid.Distance(to, goal)) + float64(m.random.Float64()/2)
	if to == ship.Pos && to != goal {
		cost += 0.75 // so that a blocked ship sometimes goes round
	}
	switch site := m.sites[to]; {
	case m.hasEnemyYard(to):
		cost += 2 * m.weights.UnsafeCost
	case m.unsafe(to, ship.Cargo):
		cost += m.weights.UnsafeCost
	case min(site.enemy, site.lightestNext) == ship.Cargo && !m.hasOwnYard(to):
		cost += m.weights.TradeCost
	}
	return cost
}

// spawn builds while ships pay, when there is none left, and to guard the only
// shipyard.
func (m *miner) spawn(orders game.Orders) game.Orders {
	cost, fleet := float64(m.rules.SpawnCost), len(m.me.Ships)
	for _, yard := range slices.Backward(m.me.Shipyards) {
		besieged := len(m.me.Shipyards) == 1 && m.sites[yard.Pos].lightestNext < infinity && m.left > int(m.weights.LastTurns)
		if m.money >= cost && !m.claimed[yard.Pos] && (fleet == 0 || besieged || m.shipWorth(fleet) > cost) {
			m.money -= cost
			fleet++
			orders = append(orders, game.Order{Unit: yard.ID, Action: game.Spawn})
		}
	}
	return orders
}

// shipWorth guesses what one more ship will bring home: what it can mine in the
// time left, or its share of what there will be to mine if that is less.
func (m *miner) shipWorth(fleet int) float64 {
	turns, total := max(0, float64(m.left)-m.weights.LastTurns), m.totalHalite()
	mined := turns * m.weights.ShipYield * total / float64(len(m.sites))
	supply := m.weights.RegrowthShare * total * (1 + float64(m.rules.RegenRate*turns))
	return min(mined, supply/float64(fleet+len(m.enemies)+1))
}
