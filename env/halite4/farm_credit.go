package halite4

import "github.com/salvo/salvo/env"

// An empty ship is also paid for what it prevents, which no term of the seat can show.
const (
	// repelShare of a turn's mining is paid for closing on a thief, and patrolShare of a turn's growth for watching a crop.
	repelShare, patrolShare = 0.1, 0.02
	// coverShare of a shipyard's worth goes to its nearest ship, if that can be there as soon as an enemy within coverRadius.
	coverShare, coverRadius = 0.015, 3
	// tradeShare of a ship's worth is paid back if it sinks with a thief: rivals learn to keep away from those who dare.
	tradeShare = 0.3
	// Such pay is no income, so a shipyard inherits only spawnShare of its ship's future.
	spawnShare = 0.25
	// A shipyard that is built nearer than elbowRoom to a rival's loses a part of its price.
	elbowRoom = 5
)

// Credit implements [env.Creditor].
func (e *farmEncoder) Credit(credits []env.Credit, weights []float32) []env.Credit {
	first := len(credits)
	credits = e.fleetEncoder.Credit(credits, weights)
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
	return credits
}

// saved is the growth that an empty ship at some position is taken to have kept for its seat.
func (e *farmEncoder) saved(pos int) float64 {
	var repelled int32
	for _, t := range e.thieves {
		if weight := guardWeight(int32(e.grid.Distance(pos, t.pos))); weight > 0 {
			repelled += t.part(weight, t.guards-weight)
		}
	}
	saved := float64(repelShare*e.rules.CollectRate*float64(repelled)) + float64(patrolShare*e.rules.RegenRate*float64(e.watched(pos, pos, true)))
	return saved / fullTenure * e.rules.cargoFade(e.now.step) * min(2*patience(e.now.step), 1)
}

func (e *farmEncoder) payCover(credits []env.Credit, weights []float32) {
	for i, yard := range e.now.players[e.seat].Shipyards {
		keeper, least := -1, e.chart.raiders[i]+1
		for row := 0; row < len(credits) && e.chart.raiders[i] <= coverRadius; row++ {
			if heir := credits[row].Heir; heir != env.NoHeir && !e.before.members[row].isShipyard {
				ship := &e.now.members[heir]
				if turns := e.grid.Distance(ship.Pos, yard.Pos) + count(ship.Cargo > 0); turns < least {
					keeper, least = row, turns
				}
			}
		}
		if keeper >= 0 {
			credits[keeper].Reward += earnings{shipyardsTerm: coverShare * e.shipyardWorth()}.weighted(weights)
		}
	}
}
