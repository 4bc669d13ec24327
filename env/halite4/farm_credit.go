package halite4

import (
	"slices"

	"github.com/salvo/salvo/env"
)

// An empty ship is also paid for what it prevents, which no term of the seat can show.
const (
	// Of a turn's mining, repelShare is paid for closing on a thief and shoveShare for driving it off its cell.
	repelShare, shoveShare = 0.04, 0.35
	// patrolShare of a turn's growth is paid for watching a crop.
	patrolShare = 0.005
	// tradeShare of a ship's worth is paid back if it sinks with a thief: rivals learn to keep away from those who dare.
	tradeShare = 0.45
	// Such pay is no income, so a shipyard inherits only spawnShare of its ship's future.
	spawnShare = 0.25
	// A shipyard that is built nearer than elbowRoom to a rival's loses a part of its price.
	elbowRoom = 5
)

// Credit implements [env.Creditor].
func (e *farmEncoder) Credit(credits []env.Credit, weights []float32) []env.Credit {
	first := len(credits)
	credits = e.settle(credits, weights)
	own := credits[first:]
	for row := range own {
		switch m := &e.before.members[row]; {
		case m.order == Convert && len(e.before.players[e.seat].Shipyards) > 0:
			crowding := float64(max(elbowRoom-e.plots[m.Pos].foreign, 0)) / elbowRoom
			own[row].Reward += earnings{shipyardsTerm: -2 * crowding * e.shipyardWorth()}.weighted(weights)
		case m.isShipyard:
			own[row].Share = spawnShare
		case m.order == Convert:
		case own[row].Heir == env.NoHeir:
			if goal := e.goal(m); m.Cargo == 0 && e.chart.spots[goal].home > 0 {
				own[row].Reward += earnings{shipsTerm: tradeShare * e.shipWorth() * float64(e.plots[goal].tenure) / fullTenure}.weighted(weights)
			}
		case e.now.members[own[row].Heir].Cargo == 0:
			own[row].Reward += earnings{unripeTerm: -e.saved(e.goal(m))}.weighted(weights)
		case m.order == Stay && e.plots[m.Pos].tenure == 0 && e.plots[m.Pos].foreign <= turf:
			own[row].Reward += earnings{rivalsTerm: -m.yield / float64(max(e.rules.Players-1, 1))}.weighted(weights)
		}
	}
	e.payCover(own, weights)
	e.blameLosses(own, weights)
	e.replaceSunk(own)
	return e.followShipyards(credits)
}

// saved is the growth that an empty ship at some position is taken to have kept for its seat.
func (e *farmEncoder) saved(pos int) float64 {
	var repelled int32
	for _, t := range e.thieves {
		if weight := guardWeight(int32(e.grid.Distance(pos, t.pos))); weight > 0 {
			repelled += t.part(weight, t.guards-weight)
		}
	}
	mining := float64(repelShare * float64(repelled))
	if crop := e.plots[pos].crop; crop > 0 && e.hadEnemy(pos, 0) {
		mining += float64(shoveShare * float64(crop))
	}
	saved := float64(e.rules.CollectRate*mining) + float64(patrolShare*e.rules.RegenRate*float64(e.watched(pos, pos, true)))
	return saved / fullTenure * e.rules.cargoFade(e.now.step) * min(2*patience(e.now.step), 1)
}

// replaceSunk makes an empty mate the heir of each empty ship that sank. Others will do its
// work, so it costs only its price. A ship that also lost all its future pay would never face a thief.
func (e *farmEncoder) replaceSunk(credits []env.Credit) {
	mate := e.rowOf(slices.IndexFunc(e.now.players[e.seat].Ships, func(ship Ship) bool { return ship.Cargo == 0 }))
	for row := range credits {
		if m := &e.before.members[row]; !m.isShipyard && m.Cargo == 0 && m.order != Convert && credits[row].Heir == env.NoHeir {
			credits[row].Heir, credits[row].Successor = mate, true
		}
	}
}
