package halite1

var scalarNames = [...]string{
	"time", "end_near", "map_size", "more_rivals", "neutral_production",
	"own_territory", "own_production", "own_strength", "rival_territory", "rival_production", "rival_strength",
	"territory_lead", "production_lead", "strength_lead", "haste", "stake", "grain",
}

func writeScalars(scalars []float32, view *View, held *[MaxPlayers + 1]Holdings, prices market, grain float32) {
	own, rivals := held[view.Player], rivalsOf(view.Player, held)
	whole := own.plus(rivals).plus(held[0])
	best, alive := bestRival(view.Player, held)
	if alive == 0 { // a player alone should hurry as if the race were even
		best = own
	}
	const nearEnd, usualSites, usualStrength = 20, 900, 64
	limit, room := view.size().turnLimit(), usualStrength*whole.Territory
	lead := func(own, rival int) float32 { return ratio(own-rival, own+rival) }
	*(*[len(scalarNames)]float32)(scalars) = [...]float32{
		ratio(view.Turn, limit), nearness(max(limit-view.Turn, 0), nearEnd), ratio(whole.Territory, whole.Territory+usualSites),
		ratio(max(alive-1, 0), MaxPlayers-2), ratio(held[0].Production, whole.Production),
		ratio(own.Territory, whole.Territory), ratio(own.Production, whole.Production), ratio(own.Strength, room),
		ratio(rivals.Territory, whole.Territory), ratio(rivals.Production, whole.Production), ratio(rivals.Strength, room),
		lead(own.Territory, best.Territory), lead(own.Production, best.Production), lead(own.Strength, best.Strength),
		prices.interest / mostInterest, prices.stake / (1 + prices.stake), grain,
	}
}

// bestRival has the most of any rival in each respect.
func bestRival(player uint8, held *[MaxPlayers + 1]Holdings) (best Holdings, alive int) {
	for seat := range MaxPlayers {
		if rival := held[playerOf(seat)]; playerOf(seat) != player && rival.Territory > 0 {
			best = Holdings{max(best.Territory, rival.Territory), max(best.Production, rival.Production), max(best.Strength, rival.Strength)}
			alive++
		}
	}
	return best, alive
}
