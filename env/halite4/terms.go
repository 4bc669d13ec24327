package halite4

import "github.com/salvo/salvo/env"

// Terms are in thousands of halite. Income less spending is the change in the
// bank. The next three are changes in the worth of assets that are worthless by
// the last turn, so over a full game they add up to a constant: they only pay
// early what the bank pays late.
//
// By default spending counts for less than income. A new policy loses its ships
// so fast that, at their true price, it stops building before it learns to mine.
var rewardTerms = []env.Term{
	{Name: "income", About: "halite banked, a converting ship's cargo included; this and the rest are in thousands", Weight: 2},
	{Name: "spending", About: "halite paid for ships and shipyards", Weight: -0.5},
	{Name: "cargo", About: "change in the cargo afloat, whose worth fades over the last 20 turns", Weight: 1.2},
	{Name: "ships", About: "change in the fleet at its price, which fades over the second half of the game", Weight: 1.2},
	{Name: "shipyards", About: "change in shipyards: the first at its price with a ship's, each later one at half the last; fades likewise", Weight: 1.2},
	{Name: "rivals", About: "change in the rivals' mean bank and assets; below 0, it rewards harming them"},
	{Name: "unripe", About: "growth forgone by mining near the seat's shipyards in the middle of the game; below 0, it rewards farming, and in farm also guarding the crop"},
}

const (
	incomeTerm = iota
	spendingTerm
	cargoTerm
	shipsTerm
	shipyardsTerm
	rivalsTerm
	unripeTerm
	termCount
)

// assets sums up what a player owns.
type assets struct {
	bank, cargo      float64
	ships, shipyards int
	spent            float64 // since the start
}

func (p *Player) assets() assets {
	held := assets{bank: p.Bank, ships: len(p.Ships), shipyards: len(p.Shipyards)}
	for _, ship := range p.Ships {
		held.cargo += ship.Cargo
	}
	return held
}

// worth gives, in halite, the amounts of which the terms are the changes.
func (r *Rules) worth(held assets, step int) [rivalsTerm]float64 {
	unitFade := r.unitFade(step)
	shipyards := 2 - 2/float64(uint64(1)<<min(held.shipyards, 60)) // 1 + 1/2 + 1/4 ...
	return [rivalsTerm]float64{
		incomeTerm:    held.bank + held.spent,
		spendingTerm:  held.spent,
		cargoTerm:     float64(held.cargo * r.cargoFade(step)),
		shipsTerm:     float64(float64(held.ships*r.SpawnCost) * unitFade),
		shipyardsTerm: float64(shipyards * r.shipyardPrice() * unitFade),
	}
}

func (r *Rules) cargoFade(step int) float64 {
	const fadeTurns = 20
	return min(1, float64(r.turns()-step)/fadeTurns)
}

func (r *Rules) unitFade(step int) float64 {
	return min(1, 2*float64(r.turns()-step)/float64(r.turns()))
}

// shipyardPrice includes the ship that it is made from.
func (r *Rules) shipyardPrice() float64 { return float64(r.SpawnCost + r.ConvertCost) }

// turf is the distance from a shipyard within which its owner can hope to keep the halite.
const turf = 3

// unripe is the share by which a cell, so far from home, would still grow for the
// seat before it has to be mined. It is 0 at first, when halite is better spent on ships.
func (r *Rules) unripe(step, home int, halite float64) float64 {
	const harvestTurns, openingTurns = 30, 80
	if home > min(turf, r.Size) {
		return 0
	}
	room := 1 - halite/float64(max(r.MaxCellHalite, 1))
	growth := min(float64(r.RegenRate*float64(r.turns()-step-harvestTurns)), room)
	return float64(max(growth, 0) * min(float64(step)/openingTurns, 1))
}

func (s *state) Terms(seat int, terms []float32) {
	rivals := 0.0
	for i := range s.seats {
		now, before := s.rules.worth(s.seats[i].now, s.step), s.rules.worth(s.seats[i].before, s.step-1)
		for term := range now {
			if change := (now[term] - before[term]) / 1000; i == seat {
				terms[term] = float32(change)
			} else if term == spendingTerm {
				rivals -= change
			} else {
				rivals += change
			}
		}
	}
	terms[rivalsTerm] = float32(rivals / float64(max(len(s.seats)-1, 1)))
	forgone := 0.0
	for _, cell := range s.turn.covered {
		if int(cell.seat) == seat && cell.mined > 0 {
			_, home := s.grid.nearest(s.players[seat].Shipyards, int(cell.pos))
			forgone += float64(cell.mined * s.rules.unripe(s.step-1, home, cell.halite+cell.mined))
		}
	}
	terms[unripeTerm] = float32(forgone / 1000)
}
