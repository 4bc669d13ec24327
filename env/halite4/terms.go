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
	{Name: "income", About: "halite banked, in thousands", Weight: 2},
	{Name: "spending", About: "halite paid for ships and shipyards", Weight: -0.5},
	{Name: "cargo", About: "change in the cargo afloat, whose worth fades over the last 20 turns", Weight: 1.2},
	{Name: "ships", About: "change in the fleet at its price, which fades over the second half of the game", Weight: 1.2},
	{Name: "shipyards", About: "change in shipyards: the first at its price with a ship's, each later one at half the last; fades likewise", Weight: 1.2},
	{Name: "rivals", About: "change in the rivals' mean bank and assets; below 0, it rewards harming them"},
}

const (
	incomeTerm = iota
	spendingTerm
	cargoTerm
	shipsTerm
	shipyardsTerm
	rivalsTerm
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
	const cargoFadeTurns = 20
	left := float64(r.turns() - step)
	unitFade := min(1, 2*left/float64(r.turns()))
	shipyards := 2 - 2/float64(uint64(1)<<min(held.shipyards, 60)) // 1 + 1/2 + 1/4 ...
	return [rivalsTerm]float64{
		incomeTerm:    held.bank + held.spent,
		spendingTerm:  held.spent,
		cargoTerm:     float64(held.cargo * min(1, left/cargoFadeTurns)),
		shipsTerm:     float64(float64(held.ships*r.SpawnCost) * unitFade),
		shipyardsTerm: float64(shipyards * float64(r.SpawnCost+r.ConvertCost) * unitFade),
	}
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
}
