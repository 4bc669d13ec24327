package tyckiting

import (
	game "github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/internal/rng"
)

// gunnery picks shots by their expected damage. It discounts the cells that a
// shot already covers, so that a volley forms a pattern.
type gunnery struct {
	rules   *game.Rules
	weights hunterWeights
	blast   []game.Hex
	friends []game.Hex
	prey    []spot // chances times worth
	worth   tally  // of a shot at each cell
}

func newGunnery(rules *game.Rules, field grid, weights hunterWeights) gunnery {
	const widestAim = 3 // a shot at the rim of a wider blast is never the best
	return gunnery{
		rules: rules, weights: weights, blast: game.Disc(min(rules.Cannon, widestAim)),
		prey: make([]spot, 0, rules.Bots*mostSpots), worth: newTally(field),
	}
}

func (g *gunnery) reset(friends []game.Hex) {
	g.friends, g.prey = friends, g.prey[:0]
	g.worth.reset()
}

func (g *gunnery) expect(spots []spot, worth int) {
	for _, s := range spots {
		s.chance *= worth
		g.prey = append(g.prey, s)
		g.spread(s.cell, s.chance)
	}
}

func (g *gunnery) spread(cell game.Hex, amount int) {
	for _, offset := range g.blast {
		if target := cell.Add(offset); g.worth.holds(target) {
			g.worth.add(target, amount*(g.rules.Cannon+1-offset.Len()))
		}
	}
}

// best adds chance to the worths, so that the pattern turns unpredictably. It
// never picks a shot that would harm a friend.
func (g *gunnery) best(stream *rng.Stream) (target game.Hex, worth int) {
	noise, most := g.weights.AimNoise, 0
	for _, cell := range g.worth.cells {
		plain := g.worth.at(cell)
		if plain*(1000+noise) <= most {
			continue
		}
		if noisy := plain * (1000 + stream.IntN(noise)); noisy > most && g.harm(cell) == 0 {
			target, worth, most = cell, plain/certain, noisy
		}
	}
	return target, worth
}

func (g *gunnery) harm(target game.Hex) (damage int) {
	for _, friend := range g.friends {
		damage += damageAt(g.rules, friend, target)
	}
	return damage
}

func (g *gunnery) fired(target game.Hex) {
	for i := range g.prey {
		if s := &g.prey[i]; s.cell.Dist(target) <= g.rules.Cannon {
			less := s.chance * g.weights.Overlap / 1000
			s.chance -= less
			g.spread(s.cell, -less)
		}
	}
}
