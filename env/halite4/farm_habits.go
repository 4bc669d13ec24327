package halite4

// habits tell how readily each rival risks an even trade. Two empty ships that meet both sink,
// so a player who shuns that can be pushed about.
type habits struct {
	// These are fading counts, by player, of empty ships that entered a contested cell, and that would have by chance.
	dares, chances [4]float64
	contested      []bool    // by position: an empty own ship could enter it in the last turn
	daring         []float32 // by position: the most of any empty enemy that can reach it
}

func newHabits(area int) habits {
	return habits{contested: make([]bool, area), daring: make([]float32, area)}
}

func (h *habits) forgetHabits() {
	h.dares, h.chances = [4]float64{}, [4]float64{}
	clear(h.contested)
}

func (h *habits) updateHabits(c *chart, plots []plot) {
	const fading = 0.99
	clear(h.daring)
	for i, player := range c.view.Players {
		if i == c.view.Player {
			continue
		}
		dares, chances := 0, 0
		for _, ship := range player.Ships {
			dares += count(ship.Cargo == 0 && h.contested[ship.Pos])
		}
		h.dares[i] = float64(fading*h.dares[i]) + float64(dares)
		daring := root(min((h.dares[i]+1)/(h.chances[i]+2), 1))
		for _, ship := range player.Ships {
			for move := Stay; move <= West && ship.Cargo == 0; move++ {
				to := c.grid.After(ship.Pos, move)
				h.daring[to], chances = max(h.daring[to], daring), chances+count(plots[to].contested())
			}
		}
		h.chances[i] = float64(fading*h.chances[i]) + float64(chances)/5
	}
	for pos := range plots {
		h.contested[pos] = plots[pos].contested()
	}
}

// contested leaves out a rival's doorstep, which any player defends.
func (p *plot) contested() bool { return p.guards > 0 && p.foreign > 1 }
