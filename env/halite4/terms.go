package halite4

import "github.com/salvo/salvo/env"

// Each term is the turn's change in the worth of one kind of asset, in thousands
// of halite. All but the bank lose their worth by the last turn, so over a full
// game they add up to a constant: they only pay sooner what the bank pays later.
// Mining earns at once and unloading earns the rest; a lost ship costs at once;
// a ship bought early earns a little, and one bought late costs.
var rewardTerms = []env.Term{
	{Name: "bank", About: "change in the bank, in thousands of halite", Weight: 0.2},
	{Name: "cargo", About: "change in the cargo afloat, whose worth fades over the last 20 turns", Weight: 0.12},
	{Name: "ships", About: "change in the fleet at its price, which fades over the second half of the game", Weight: 0.25},
	{Name: "shipyards", About: "change in shipyards: the first at its price with a ship's, each later one at half the last; fades likewise", Weight: 0.25},
	{Name: "rivals", About: "change in the sum of those four, averaged over the rivals; weigh it below 0 to reward harming them"},
}

const (
	bankTerm = iota
	cargoTerm
	shipsTerm
	shipyardsTerm
	rivalsTerm
)

// assets sums up what a player owns.
type assets struct {
	bank, cargo      float64
	ships, shipyards int
}

func (p *Player) assets() assets {
	held := assets{bank: p.Bank, ships: len(p.Ships), shipyards: len(p.Shipyards)}
	for _, ship := range p.Ships {
		held.cargo += ship.Cargo
	}
	return held
}

// worth values each kind of asset in halite, at a step.
func (r *Rules) worth(held assets, step int) [rivalsTerm]float64 {
	const cargoFadeTurns = 20
	left := float64(r.turns() - step)
	unitFade := min(1, 2*left/float64(r.turns()))
	shipyards := 2 - 2/float64(uint64(1)<<min(held.shipyards, 60)) // 1 + 1/2 + 1/4 ...
	return [rivalsTerm]float64{
		bankTerm:      held.bank,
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
			} else {
				rivals += change
			}
		}
	}
	terms[rivalsTerm] = float32(rivals / float64(max(len(s.seats)-1, 1)))
}
