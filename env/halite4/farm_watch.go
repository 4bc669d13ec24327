package halite4

import "slices"

// Raids are too rare and too costly to be left to learning, so the encoding keeps a watch.
// A shipyard gets a guard for the nearest raider within watchRadius, and another for a second wave.
const watchRadius = 4

// post ties the ship of a row to within so many turns of a shipyard.
type post struct{ row, yard, slack int }

// maskSites forbids a further shipyard where it could not be held, unless the ship is in danger.
func (e *farmEncoder) maskSites(mask []bool) {
	shown, yards := e.shown(&e.now), len(e.now.players[e.seat].Shipyards)
	for row := yards; row < len(shown) && yards > 0; row++ {
		m := &shown[row]
		if !m.canBuild || e.chart.spots[m.Pos].threat < float32(m.Cargo) {
			continue
		}
		raider := e.chart.raider(m.Pos)
		_, turns := e.nearestGuard(m.Pos, []post{{row: row}})
		m.canBuild = raider > 1 && (raider > coverRadius || turns < raider) && e.plots[m.Pos].foreign >= elbowRoom-1
		mask[row*fleetActions+int(Convert)] = m.canBuild
	}
}

// keepWatch calls back the guards that would lose the race to their shipyards, as far as free cells allow.
// A shipyard spawns if a raider is beside it and no guard is.
func (e *farmEncoder) keepWatch() {
	shown, yards := e.shown(&e.now), e.now.players[e.seat].Shipyards
	posts := make([]post, 0, rowsPerPatch)
	for wave, radius := range [...]int{watchRadius, coverRadius} {
		for i, yard := range yards[:min(len(yards), len(shown))] {
			raider := e.chart.raiders[i]
			if wave > 0 {
				raider = max(e.secondRaider(yard.Pos), raider+1)
			}
			if raider > radius {
				continue
			}
			row, turns := e.nearestGuard(yard.Pos, posts)
			if row >= 0 && turns <= raider+1 {
				posts = append(posts, post{row, yard.Pos, raider - 1})
			}
			if raider == 1 && turns > 1 && shown[i].canBuild {
				shown[i].order = Spawn
			}
		}
	}
	for slices.ContainsFunc(posts, e.callBack) { // one that moves may free a cell for another
	}
}

// callBack gives a guard the first move that is safer or less late than its own, and reports whether there is one.
func (e *farmEncoder) callBack(p post) bool {
	m := &e.now.members[p.row]
	lateness := func(move Action) int {
		to := e.grid.After(m.Pos, move)
		if there := &e.chart.spots[to]; there.enemyYard || there.threat < float32(m.Cargo) {
			return 2 * e.grid.Size
		}
		return max(e.turnsTo(p.yard, to, m.Cargo+float64(m.yield*float64(count(move == Stay))))-p.slack, 0)
	}
	if m.order == Convert || e.pilesUp(m) {
		return false
	}
	for _, move := range m.frame {
		if to := e.grid.After(m.Pos, move); e.claims[to] == 0 && lateness(move) < lateness(m.order) {
			e.claims[e.goal(m)] = 0
			m.order, e.claims[to] = move, int32(p.row+1)
			return true
		}
	}
	return false
}

// nearestGuard is the row of the ship that can stand empty on a position soonest, or -1.
func (e *farmEncoder) nearestGuard(pos int, busy []post) (nearest, least int) {
	nearest, least = -1, 2*e.grid.Size
	shown := e.shown(&e.now)
	for row := range shown {
		turns := e.turnsTo(pos, shown[row].Pos, shown[row].Cargo)
		if turns < least && !shown[row].isShipyard && !slices.ContainsFunc(busy, func(p post) bool { return p.row == row }) {
			nearest, least = row, turns
		}
	}
	return nearest, least
}

func (e *farmEncoder) turnsTo(yard, pos int, cargo float64) int {
	return e.grid.Distance(pos, yard) + count(cargo > 0 && pos != yard)
}
