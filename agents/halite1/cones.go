package halite1

import "math"

type conesWeights struct {
	EarlyDepth  int     `json:"early_depth" range:"1..50" help:"Depth of the cones early in the game"`
	MiddleDepth int     `json:"middle_depth" range:"1..50" help:"Their depth in the middle"`
	LateDepth   int     `json:"late_depth" range:"1..50" help:"Their depth late in the game"`
	EarlyAbove  float64 `json:"early_above" range:"0..1" help:"It is early while more than this share of the map is neutral"`
	LateBelow   float64 `json:"late_below" range:"0..1" help:"It is late once less than this share is"`

	HoldTurns    int     `json:"hold_turns" range:"0..255" help:"A piece stays until it has this many turns of production"`
	HoldStrength int     `json:"hold_strength" range:"0..255" help:"A piece stays until it has this much strength"`
	Sight        float64 `json:"sight" range:"0.1..1000" help:"An inner piece looks for the border over the map's longer side divided by this"`
}

var mark12 = conesWeights{
	EarlyDepth: 4, MiddleDepth: 5, LateDepth: 4, EarlyAbove: 0.8, LateBelow: 0.2,
	HoldTurns: 5, HoldStrength: 5, Sight: 1.5,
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
	case neutral > c.EarlyAbove:
		return c.EarlyDepth
	case neutral < c.LateBelow:
		return c.LateDepth
	}
	return c.MiddleDepth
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
	if c.canStay(piece) && c.strength(piece) < max(c.HoldStrength, c.HoldTurns*c.production(piece)) {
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
	limit := int(math.Ceil(float64(max(c.Width, c.Height)) / c.Sight))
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
