package halite1

import (
	"cmp"
	"slices"
)

type light uint8

const (
	unlit light = iota
	red         // stay and grow: a green piece will come by
	green       // start now
)

// lights time the capture of each neutral site. The pieces that flow towards it
// form a tree, and the furthest level that is needed starts first, to collect
// the nearer ones on its way.
type lights struct {
	downhill     []site // for each piece, its neighbour of lowest potential
	colour       []light
	level, spare []site
}

func (l *lights) set(p *potential) {
	sites := len(p.around)
	l.downhill, l.colour = zeroed(l.downhill, sites), zeroed(l.colour, sites)
	l.level, l.spare = slices.Grow(l.level[:0], sites), slices.Grow(l.spare[:0], sites)
	for _, piece := range p.pieces {
		lowest := p.around[piece][0]
		for _, neighbour := range p.around[piece][1:] {
			if p.field.value[neighbour] < p.field.value[lowest] {
				lowest = neighbour
			}
		}
		l.downhill[piece] = lowest
	}
	for _, root := range p.border {
		if p.guarded(root) {
			l.timeCapture(p.turn, root)
		}
	}
}

func (l *lights) timeCapture(t *turn, root site) {
	gathered, growth := 0, 0
	l.level = append(l.level[:0], root)
	for l.climb(t) && gathered+growth <= t.strength(root) {
		strength, production := 0, 0
		for _, piece := range l.level {
			strength, production = strength+t.strength(piece), production+t.production(piece)
		}
		if surplus := gathered + growth + strength - t.strength(root); surplus > 0 {
			l.start(t, surplus)
			return
		}
		for _, piece := range l.level {
			l.colour[piece] = red
		}
		gathered += strength + growth
		growth += production
	}
}

// climb replaces the level by the pieces that flow into it, if there are any.
func (l *lights) climb(t *turn) bool {
	above := l.spare[:0]
	for _, at := range l.level {
		for way, piece := range t.around[at] {
			repeated := way >= 2 && piece == t.around[at][way-2] // on a map two sites wide
			if t.mine(piece) && l.downhill[piece] == at && !repeated {
				above = append(above, piece)
			}
		}
	}
	l.level, l.spare = above, l.level
	return len(above) > 0
}

// start turns the level green, but for the weakest pieces that it can spare.
func (l *lights) start(t *turn, surplus int) {
	slices.SortStableFunc(l.level, func(a, b site) int { return cmp.Compare(t.Strength[a], t.Strength[b]) })
	for _, piece := range l.level {
		if surplus -= t.strength(piece); surplus <= 0 {
			l.colour[piece] = green
		}
	}
}
