package halite4

import "github.com/salvo/salvo/env"

// A shipyard cannot move, so its ships are credited with its safety.
const (
	// coverShare of a shipyard's worth is paid for being as near to it as an enemy that is within coverRadius.
	coverShare, coverRadius = 0.025, 3
	// blameShare of it is charged to each ship that could have saved it.
	blameShare = 1.5
	// lastingShare of its price is what it is still worth at the end, when the harvest has to come home.
	lastingShare = 0.6
)

// defence is the reward for some share of a shipyard.
func (e *farmEncoder) defence(share float64, weights []float32) float32 {
	return earnings{shipyardsTerm: share * max(e.shipyardWorth(), lastingShare*e.rules.shipyardPrice())}.weighted(weights)
}

// payCover pays up to two ships for each shipyard, since raiders come in waves and the first sinks its guard.
func (e *farmEncoder) payCover(credits []env.Credit, weights []float32) {
	for i, yard := range e.now.players[e.seat].Shipyards {
		raider := e.chart.raiders[i]
		if raider > coverRadius {
			continue
		}
		first := e.keeper(credits, yard.Pos, raider, -1)
		if first < 0 {
			continue
		}
		credits[first].Reward += e.defence(coverShare, weights)
		if wave := e.secondRaider(yard.Pos); wave <= coverRadius {
			if second := e.keeper(credits, yard.Pos, max(wave, raider+1), first); second >= 0 {
				credits[second].Reward += e.defence(coverShare, weights)
			}
		}
	}
}

// keeper is the row that can stand empty on a shipyard soonest, if that is within so many turns, or else -1.
func (e *farmEncoder) keeper(credits []env.Credit, yard, within, except int) int {
	keeper := -1
	for row := range credits {
		if heir := credits[row].Heir; heir != env.NoHeir && !e.before.members[row].isShipyard && row != except {
			ship := &e.now.members[heir]
			if turns := e.turnsTo(yard, ship.Pos, ship.Cargo); turns <= within {
				keeper, within = row, turns-1
			}
		}
	}
	return keeper
}

// secondRaider is the distance of the second nearest empty enemy, up to one more than coverRadius.
func (e *farmEncoder) secondRaider(yard int) int {
	first, second := coverRadius+1, coverRadius+1
	for i := range e.chart.vessels {
		if v := &e.chart.vessels[i]; !v.own && v.cargo == 0 {
			distance := e.grid.Distance(v.pos, yard)
			first, second = min(first, distance), min(second, max(first, distance))
		}
	}
	return second
}

func (e *farmEncoder) blameLosses(credits []env.Credit, weights []float32) {
	for _, yard := range e.before.players[e.seat].Shipyards {
		if e.now.players[e.seat].shipyardIndex(yard.Pos) >= 0 {
			continue
		}
		for row := range credits {
			if m := &e.before.members[row]; !m.isShipyard && e.grid.Distance(m.Pos, yard.Pos) <= 1 {
				credits[row].Reward -= e.defence(blameShare, weights)
			}
		}
	}
}
