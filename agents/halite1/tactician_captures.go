package halite1

import "slices"

// patience is the most turns that a capture is planned ahead.
const patience = 16

// captures gives each neutral site of the border, the best first, the pieces
// that take it soonest. The furthest start first and collect the others, which
// grow meanwhile.
type captures struct {
	planned []bool // by site: a piece with a part in a capture, or its target
	way     []side // of a planned piece

	order  []uint64
	party  []recruit // the target, and then pieces by their steps from it
	seen   []int32   // by site: the last muster that came to it
	muster int32
}

type recruit struct {
	route
	site   site
	parent int
	way    side // to the parent
}

func (c *captures) plan(b *tactician) {
	sites := len(b.around)
	c.planned, c.way, c.seen = zeroed(c.planned, sites), zeroed(c.way, sites), zeroed(c.seen, sites)
	c.order, c.party, c.muster = emptied(c.order, b), emptied(c.party, b), 0
	for _, at := range b.stance.border {
		if b.guarded(at) && !b.stance.wall[at] {
			if turns, ok := c.gather(b, at); ok {
				c.order = append(c.order, uint64(b.flow.to[at].cost+b.Delay*turns)<<32|uint64(at))
			}
		}
	}
	slices.Sort(c.order)
	for _, key := range c.order {
		if turns, ok := c.gather(b, site(key)); ok {
			c.enlist(b, site(key), turns)
		}
	}
}

// defence is the strength to outdo. A full site falls in two blows.
func (b *tactician) defence(target site) int { return min(b.strength(target), full-1) }

// gather widens the party by a step for each turn, until it can take the target.
func (c *captures) gather(b *tactician, target site) (turns int, ok bool) {
	c.muster++
	c.party = append(c.party[:0], recruit{route: b.flow.to[target], site: target})
	strength, growth, next := 0, 0, 0
	for turns = 1; turns <= min(patience, b.turnsLeft) && len(c.party) >= min(turns, 2); turns++ {
		strength += growth
		for end := len(c.party); next < end; next++ {
			for way, piece := range b.around[c.party[next].site] {
				if !b.mine(piece) || c.planned[piece] || c.seen[piece] == c.muster {
					continue
				}
				r := b.extend(c.party[next].route, piece)
				if r.cost > b.flow.to[piece].cost+b.Slack {
					continue
				}
				c.seen[piece], c.party = c.muster, append(c.party, recruit{r, piece, next, way ^ 2})
				strength, growth = strength+b.strength(piece), growth+b.production(piece)
			}
		}
		if strength > b.defence(target) {
			return turns, true
		}
	}
	return 0, false
}

// enlist takes the pieces of the party that bring most, and those on their way,
// until there are enough.
func (c *captures) enlist(b *tactician, target site, turns int) {
	brings := func(r *recruit) int { return b.strength(r.site) + (turns-int(r.steps))*b.production(r.site) }
	c.planned[target] = true
	for strength := 0; strength <= b.defence(target); {
		best, most := 0, -1
		for i := range c.party {
			if r := &c.party[i]; !c.planned[r.site] && brings(r) > most {
				best, most = i, brings(r)
			}
		}
		for r := &c.party[best]; !c.planned[r.site]; r = &c.party[r.parent] {
			strength += brings(r)
			c.planned[r.site], c.way[r.site] = true, stay
			if int(r.steps) == turns {
				c.way[r.site] = r.way
			}
		}
	}
}
