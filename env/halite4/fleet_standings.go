package halite4

import (
	"cmp"
	"math"
	"slices"

	"github.com/salvo/salvo/env"
)

// A critic is told how the seat stands against each rival, the strongest first. Nothing of that is
// hidden, but the rows leave it out, since it seldom changes a ship's best move.
const (
	leadFeatures     = 8
	mostRivals       = 3
	standingFeatures = mostRivals * leadFeatures
)

// standing is a player's assets, and a guess at its last bank.
type standing struct {
	assets
	crop, promise float64
}

// Reveal implements [env.Revealer].
func (e *fleetEncoder) Reveal(_ env.State, secrets []float32) {
	view, rivals := e.chart.view, make([]standing, 0, mostRivals)
	for i := range view.Players {
		if i != e.seat {
			rivals = append(rivals, e.chart.standing(&view.Players[i]))
		}
	}
	slices.SortStableFunc(rivals, func(a, b standing) int { return cmp.Compare(b.promise, a.promise) })
	own, doubt := e.chart.standing(e.chart.own), float64(100+30*(e.rules.turns()-view.Step))
	lead := func(own, rival, scale float64) float32 { return float32((own - rival) / (math.Abs(own-rival) + scale)) }
	clear(secrets)
	for i, rival := range rivals {
		copy(secrets[i*leadFeatures:], []float32{
			1, flag(rival.ships == 0), lead(own.promise, rival.promise, doubt), lead(own.bank, rival.bank, 10000), lead(own.cargo, rival.cargo, 4000),
			lead(own.crop, rival.crop, 10000), lead(float64(own.ships), float64(rival.ships), 15), lead(float64(own.shipyards), float64(rival.shipyards), 3),
		})
	}
}

func (c *chart) standing(player *Player) standing {
	const shipYield, harvestTurns = 4, 40 // halite a turn
	s, near := standing{assets: player.assets()}, windowTo(turf)
	for _, yard := range player.Shipyards {
		around := c.lens.around(c.grid.places[yard.Pos])
		for i := range near {
			s.crop += float64(c.spots[around.at(&near[i])].halite)
		}
	}
	left := c.rules.turns() - c.view.Step
	s.promise = s.bank + float64(s.cargo*c.rules.cargoFade(c.view.Step)) + float64(shipYield*left*s.ships) + float64(s.crop*float64(min(left, harvestTurns)))/(2*harvestTurns)
	return s
}
