package halite1

type random struct{}

func (random) decide(t *turn) {
	for _, piece := range t.pieces {
		t.order(piece, stay+t.random.IntN(5))
	}
}

type overkillWeights struct {
	HoldTurns int `json:"hold_turns" range:"0..255" help:"A piece stays until it has this many turns of production"`
}

var overkillDefaults = overkillWeights{HoldTurns: 5}

// overkill decides each piece alone, with no memory and no chance.
type overkill struct{ overkillWeights }

func (o overkill) decide(t *turn) {
	for _, piece := range t.pieces {
		t.order(piece, o.choose(t, piece))
	}
}

func (o overkill) choose(t *turn, piece site) side {
	best, bestValue := stay, -1.0
	for way, target := range t.around[piece] {
		if t.mine(target) {
			continue
		}
		if value := o.value(t, target); value > bestValue {
			best, bestValue = way, value
		}
	}
	switch {
	case best != stay && t.strength(t.around[piece][best]) < t.strength(piece):
		return best
	case best != stay, t.strength(piece) < o.HoldTurns*t.production(piece):
		return stay
	}
	return nearestBorder(t, piece)
}

func (overkill) value(t *turn, target site) float64 {
	if t.guarded(target) {
		return float64(t.production(target)) / float64(t.strength(target))
	}
	return float64(t.enemyStrengthBeside(target, full))
}

// nearestBorder looks less than half way round the map, and falls back on north.
func nearestBorder(t *turn, piece site) (best side) {
	shortest := (min(t.Width, t.Height) - 1) / 2
	for way := range 4 {
		if steps := t.run(piece, way, shortest); steps < shortest {
			best, shortest = way, steps
		}
	}
	return best
}
