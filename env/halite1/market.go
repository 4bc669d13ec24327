package halite1

import "slices"

// A piece is credited in units of strength, as an investor would be: with what
// its strength buys, less what it spends and the interest on what it keeps.
const (
	// A site at the going payback is worth this much more than it costs.
	premium = 1.8
	// foresight is the part of a site's worth that goes by its outlook, and not by
	// its own production.
	foresight = 0.7
	// wallWorth is the part of its worth that a wall keeps, as its breaker pays for a
	// way that both sides can use.
	wallWorth = 0.7
	// salvage is what remains of strength that only weakens a neutral site.
	salvage = 0.4
	// Interest is this part of the going yield, within bounds.
	interestPart  = 0.7
	leastInterest = 0.02
	mostInterest  = 0.08
	// In a peace no front needs the strength, and a piece that is hurried spends it on the nearest
	// poor site. So interest falls to a part of that, and the premium is higher.
	peaceInterest, peacePremium = 0.35, 2.3
	// groundWorth is that of a site in a fight, and of each unit of its production.
	groundWorth = 10
	// Territory decides a game that reaches its last turn, as most do under truces. So with them, over the
	// closing turns it rises by lastGround while all else fades. Paid for sooner, it costs growth, and so territory.
	lastGround, closingTurns = 40, 16
	// A piece in a fight also pays for what its action falls short of the forecast by,
	// since its own fate does not show what it costs its friends to give ground. The
	// price is for each point of the tactics' score.
	regretPrice = 0.7
	mostRegret  = 600
	// rewardUnit is the strength that makes a reward of 1 at a stake of 1.
	rewardUnit = 64
)

// market holds the rates at which one turn's deeds are valued.
type market struct {
	interest float32 // for each turn
	premium  float32
	// stake falls as the player grows, so that the few pieces of the opening count.
	stake float32
	// These are factors on territory, and on strength and production.
	ground, wealth float32
}

func (m manner) marketFor(shown *survey, view *View, held *[MaxPlayers + 1]Holdings) market {
	const evenProduction, cushion = 100, 8
	smallness := ratio(evenProduction, held[view.Player].Production+cushion)
	prices := market{
		interest: min(max(interestPart*ticksPerTurn/float32(shown.going), leastInterest), mostInterest),
		stake:    root(smallness * root(smallness)),
		premium:  premium,
		wealth:   1,
	}
	if m.peaceful {
		prices.wealth = min(ratio(max(view.TurnLimit()-view.Turn-1, 0), closingTurns), 1)
	}
	if shown.truces.peace {
		prices.interest, prices.premium = peaceInterest*prices.interest, peacePremium
	}
	prices.ground = 1 + float32(lastGround*(1-prices.wealth))
	prices.wealth /= shown.glut
	return prices
}

// worth is that of capturing a guarded site.
func (s *sight) worth(site int) float32 {
	promised := ratio(ticksPerTurn*int(s.board.Strength[site]), int(s.shown.outlook[s.shownSite(site)]))
	production := float32(foresight*promised) + float32((1-foresight)*float32(s.board.Production[site]))
	if s.shown.isWall(s.shownSite(site)) {
		production *= wallWorth
	}
	return float32(production * float32(s.shown.going) * (s.market.premium / ticksPerTurn))
}

// regret is how much less the player's tactics make of a step than of the forecast one.
func (s *sight) regret(from, to int) int {
	shown, from, to := &s.shown, s.shownSite(from), s.shownSite(to)
	if !shown.fights(&shown.own, from) {
		return 0
	}
	stakes, way := &shown.stakes[from], Still
	if shown.ground[to] != guardedGround {
		way = Direction(1 + slices.Index(shown.around.Of[from][:], int32(to)))
	}
	return min(int(stakes[shown.own.ways[from]].score-stakes[way].score), int(mostRegret*shown.grain))
}
