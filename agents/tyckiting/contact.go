package tyckiting

import (
	"math"

	game "github.com/salvo/salvo/env/tyckiting"
)

// spot is a cell with the chance that an enemy is on it.
type spot struct {
	cell   game.Hex
	chance int
	stood  int // the part of chance that did not move in the last prediction
}

const (
	mostSpots = 96
	anyone    = -1
)

// contact is an enemy bot that the hunter has some trace of.
type contact struct {
	// spots is where it is once a round has been read, and where it will be once
	// its move has been predicted. What their chances leave is "nearby".
	spots []spot
	last  game.Hex // the middle of where it was last found
	reach int      // how far from last it may be, if it only moved when alarmed
	age   int      // rounds since it was found
	exact bool     // it was found on last itself
	alarm alarm
	enemy int // its index in its team, or anyone until a hit tells

	found bool // in the round being read
	fresh bool // no move of it has been predicted yet
}

func (c *contact) chanceAt(cell game.Hex) int {
	for _, s := range c.spots {
		if s.cell == cell {
			return s.chance
		}
	}
	return 0
}

func (c *contact) total() (chance int) {
	for _, s := range c.spots {
		chance += s.chance
	}
	return chance
}

// centre puts last on the spot that is nearest to the mean of all.
func (c *contact) centre() {
	var sum game.Hex
	for _, s := range c.spots {
		sum = sum.Add(game.Hex{X: s.cell.X * s.chance, Y: s.cell.Y * s.chance})
	}
	total, least := c.total(), math.MaxInt
	for _, s := range c.spots {
		if off := sum.Dist(game.Hex{X: s.cell.X * total, Y: s.cell.Y * total}); off < least {
			c.last, least = s.cell, off
		}
	}
	c.reach = 0
	for _, s := range c.spots {
		c.reach = max(c.reach, s.cell.Dist(c.last))
	}
}
