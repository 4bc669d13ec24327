package halite1

import (
	"math/bits"

	"github.com/salvo/salvo/env"
)

// deeds are a piece's part in each of the reward terms, in their order.
type deeds struct{ wealth, rivalWealth, territory, production float32 }

// win counts a part of a site as won in a fight, or as lost if the part is negative.
func (d *deeds) win(part float32, production uint8) {
	d.territory += float32(part * groundWorth)
	d.production += float32(part * float32(groundWorth*int(production)))
}

func (d deeds) weighed(weights []float32, prices *market) float32 {
	wealth := float32(weights[1]*d.wealth) + float32(weights[2]*d.rivalWealth) + float32(weights[4]*d.production)
	return float32(prices.wealth*wealth) + float32(prices.ground*float32(weights[3]*d.territory))
}

// accounts are the working of Credit.
type accounts struct {
	field battlefield // as it stood between the moves and the fights
	load  []int32     // the own strength that went to each site, before the cap
}

// Credit shares what came of each site among the pieces that went there, by their
// strength. The piece that they merged into is their heir.
func (e *encoder) Credit(credits []env.Credit, weights []float32) []env.Credit {
	before, a := &e.before, &e.accounts
	board := &before.board
	if len(e.played) != len(board.Owner) { // the view was not made by a game in this process
		e.played = zeroed(e.played, board.size())
	}
	a.field.resize(board.size())
	a.field.move(board, e.played)
	a.load = zeroed(a.load, board.size())
	for _, p := range before.pieces {
		a.load[destination(&a.field.around, int32(p.site), e.played[p.site])] += int32(int(board.Strength[p.site]) + e.growth(p.site))
	}
	for _, p := range before.pieces {
		if p.legal != 1<<Still {
			credits = append(credits, e.creditOf(p, weights))
		}
	}
	return credits
}

// growth is what the piece on a site gained in the last turn.
func (e *encoder) growth(site int) int {
	if e.played[site] != Still {
		return 0
	}
	board := &e.before.board
	return int(min(board.Production[site], MaxStrength-board.Strength[site]))
}

// creditOf leaves growth to the site, which would have it under any piece. The
// piece pays only for the growth that it forgoes.
func (e *encoder) creditOf(p piece, weights []float32) env.Credit {
	before, after, a := &e.before, &e.now.board, &e.accounts
	strength, production := int(before.board.Strength[p.site]), before.board.Production[p.site]
	target := int(destination(&a.field.around, int32(p.site), e.played[p.site]))
	share := float32(1)
	if a.load[target] > 0 {
		share = ratio(strength, int(a.load[target]))
	}
	own := deeds{wealth: float32(e.growth(p.site) - int(production) - strength)}
	if after.Owner[p.site] != before.player {
		own.win(-1, production)
	}
	own.wealth -= float32(regretPrice * float32(before.regret(p.site, target)))
	reward := own.weighed(weights, &before.market) + float32(share*e.outcome(target).weighed(weights, &before.market))
	credit := env.Credit{Unit: int32(p.unit), Reward: reward * before.market.stake / rewardUnit, Heir: env.NoHeir}
	if after.Owner[target] == before.player {
		x, y := e.now.place(target)
		credit.Heir, credit.Share = int32(y*e.bounds.width+x), share*(1-before.market.interest)
		credit.Share *= before.market.stake / e.now.market.stake // the heir is valued at the new stake
	}
	return credit
}

// outcome is all that the merged piece on a site kept, took and destroyed.
func (e *encoder) outcome(site int) (d deeds) {
	before, after := &e.before, &e.now.board
	holds := after.Owner[site] == before.player
	if holds {
		d.wealth = float32(float32(after.Strength[site]) * (1 - before.market.interest))
	}
	switch guard := before.board.guard(site); {
	case guard > 0 && holds:
		d.wealth += before.worth(site)
		d.territory += groundWorth
	case guard > 0:
		d.wealth += float32(salvage * float32(min(guard, int(e.accounts.field.pieces[site][before.player]))))
	case holds && before.board.Owner[site] != before.player:
		d.win(1, after.Production[site])
	}
	e.addBlows(&d, site, site)
	for _, beside := range &e.accounts.field.around.Of[site] {
		e.addBlows(&d, site, int(beside))
	}
	return d
}

// addBlows counts only the damage that the other pieces would not have done
// anyway, so that a piece which gives an enemy overkill bears the whole loss.
func (e *encoder) addBlows(d *deeds, from, at int) {
	field, player := &e.accounts.field, int(e.before.player)
	for rivals := field.present[at] &^ (1 << player); rivals != 0; rivals &= rivals - 1 {
		rival := bits.TrailingZeros8(rivals)
		victim := int(field.pieces[at][rival]) - e.before.board.guard(at)
		if victim < 0 {
			continue
		}
		own, all := int(field.pieces[from][player]), field.reach(at, player)
		d.rivalWealth -= float32(min(victim, all) - min(victim, all-own))
		if int(e.now.board.Owner[at]) != rival {
			d.win(ratio(own+1, all+1), e.now.board.Production[at])
		}
	}
}
