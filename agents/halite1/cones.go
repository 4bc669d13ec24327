package halite1

import "math"

type conesWeights struct {
	// The depth of the cones goes by the share of the map that is neutral.
	earlyDepth, middleDepth, lateDepth int
	earlyAbove, lateBelow              float64

	holdTurns    int     // a piece stays until it has this many turns of production,
	holdStrength int     // and at least this much strength
	sight        float64 // an inner piece looks for the border over the map's longer side divided by this
}

var mark12 = conesWeights{
	earlyDepth: 4, middleDepth: 5, lateDepth: 4, earlyAbove: 0.8, lateBelow: 0.2,
	holdTurns: 5, holdStrength: 5, sight: 1.5,
}

// cones sends each piece towards the quarter of its surroundings that is worth
// most. It keeps a pact with its neighbours: while it has anything else to do,
// it leaves standing the neutral walls between them.
type cones struct {
	conesWeights
	*turn
	outlook outlook
	pact    bool
}

func (c *cones) decide(t *turn) {
	c.turn = t
	c.outlook.survey(t, c.depth())
	c.pact = c.hasOtherWork()
	for _, piece := range t.strongestFirst(nil) {
		way := c.choose(piece)
		if way == stay && !c.canStay(piece) {
			way = c.escape(piece)
		}
		t.order(piece, way)
	}
}

func (c *cones) depth() int {
	switch neutral := float64(c.Holdings()[0].Territory) / float64(len(c.around)); {
	case neutral > c.earlyAbove:
		return c.earlyDepth
	case neutral < c.lateBelow:
		return c.lateDepth
	}
	return c.middleDepth
}

func (c *cones) front(at site) bool { return c.empty(at) && c.touches(at, c.enemy) }

func (c *cones) wall(at site) bool {
	return c.guarded(at) && (c.touches(at, c.enemy) || c.touches(at, c.front))
}

func (c *cones) hasOtherWork() bool {
	work := func(at site) bool { return c.guarded(at) && c.production(at) > 0 && !c.wall(at) || c.front(at) }
	for _, piece := range c.pieces {
		if c.touches(piece, work) {
			return true
		}
	}
	return false
}

func (c *cones) canStay(piece site) bool { return c.overflow(piece, c.strength(piece)) == 0 }

func (c *cones) allowed(piece site, way side) bool {
	return c.overflow(c.around[piece][way], c.strength(piece)) == 0
}

func (c *cones) choose(piece site) side {
	if c.canStay(piece) && c.strength(piece) < max(c.holdStrength, c.holdTurns*c.production(piece)) {
		return stay
	}
	scores := [4]float64{nothing, nothing, nothing, nothing}
	for way := range scores {
		if c.allowed(piece, way) {
			scores[way] = c.outlook.cone(c.turn, piece, way)
		}
	}
	switch {
	case bestCone(&scores) == stay:
		return c.leaveInterior(piece)
	case c.touches(piece, c.empty):
		return c.fight(piece)
	}
	return c.expand(piece, &scores)
}

// bestCone is stay if there is nothing in any.
func bestCone(scores *[4]float64) side {
	best, bestScore := stay, nothing
	for way, score := range scores {
		if score > bestScore {
			best, bestScore = way, score
		}
	}
	return best
}

// leaveInterior takes the shortest straight way out and, of equal ones, that over
// the poorer neighbour, since a site yields nothing to a piece that passes on.
func (c *cones) leaveInterior(piece site) side {
	limit := int(math.Ceil(float64(max(c.Width, c.Height)) / c.sight))
	best, shortest := stay, limit+1
	for way := range 4 {
		if !c.allowed(piece, way) {
			continue
		}
		steps := c.run(piece, way, min(limit, shortest+1))
		if steps < shortest || steps == shortest && c.production(c.around[piece][way]) < c.production(c.around[piece][best]) {
			best, shortest = way, steps
		}
	}
	return best
}

func (c *cones) fight(piece site) side {
	strength := c.strength(piece)
	best, bestDamage, bestInterest := stay, math.MinInt, 0.0
	for way, target := range c.around[piece] {
		if c.mine(target) || !c.allowed(piece, way) {
			continue
		}
		damage, interest := c.enemyStrengthBeside(target, strength), interest(c.turn, target)
		if c.neutral(target) {
			damage -= c.strength(target) / 2
		}
		if damage > bestDamage || damage == bestDamage && interest > bestInterest {
			best, bestDamage, bestInterest = way, damage, interest
		}
	}
	if target := c.destination(piece, best); c.neutral(target) && strength < c.strength(target) && c.canStay(piece) {
		return stay
	}
	return best
}

func (c *cones) expand(piece site, scores *[4]float64) side {
	strength, canStay := c.strength(piece), c.canStay(piece)
	for way := bestCone(scores); way != stay; way = bestCone(scores) {
		switch target := c.around[piece][way]; {
		case c.mine(target), strength == full && c.strength(target) == full:
			return way
		case c.strength(target) >= strength && canStay:
			return stay
		case !c.pact || !c.wall(target):
			return way
		case canStay:
			return stay
		}
		scores[way] = nothing
	}
	return stay
}

// escape finds the own site on which a piece loses least to the cap.
func (c *cones) escape(piece site) side {
	strength := c.strength(piece)
	best, least := stay, min(strength, c.overflow(piece, strength))
	for way, target := range c.around[piece] {
		if loss := c.overflow(target, strength); c.mine(target) && loss < least {
			best, least = way, loss
		}
	}
	return best
}
