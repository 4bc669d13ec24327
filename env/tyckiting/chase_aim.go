package tyckiting

import (
	"slices"

	"github.com/salvo/salvo/internal/rng"
)

// aim finds the best shot at a quarry that does what the aim expects.
func (e *chaseEncoder) aim(q *quarry, aim int, random *rng.Stream) Hex {
	const shotAlready = 0.8 // spreading shots tells more, and wastes less on a dying bot
	expected, radius := &e.expected, q.nextSpan
	switch aim {
	case aimBest:
		*expected = *q.next
	case aimStay:
		*expected = *q.now
	case aimNear, aimDodge:
		clear(expected[:])
		e.canvas.convolve(expected, q.now, &e.dodges[aim-aimNear], radius)
	default:
		clear(expected[:])
		for _, p := range q.likely {
			steps, span := bends(p.step), bendRanges[aim-aimOn]
			for _, step := range steps[span[0]:span[1]] {
				if to := p.offset.Add(step); to.Len() <= gridRadius {
					*expected.at(to) += float32(p.running*q.total()) / float32(span[1]-span[0])
				}
			}
		}
	}
	if aim > aimStay {
		e.keepInField(q, expected, radius)
	}
	for _, earlier := range e.orders {
		if earlier.Kind == Cannon {
			expected.scale(q.local(area{earlier.Pos, e.rules.Cannon}), radius, shotAlready)
		}
	}
	e.canvas.convolve(&e.scratch, expected, &e.blast, radius)
	e.spareOwnBots(q, radius)
	return e.drawBest(q, radius, random)
}

func (e *chaseEncoder) spareOwnBots(q *quarry, radius int) {
	for unit := range e.own {
		pos := e.own[unit].pos
		if at := slices.IndexFunc(e.orders, func(order Action) bool { return order.Kind == Move && order.Bot%len(e.own) == unit }); at >= 0 {
			pos = e.orders[at].Pos
		}
		if !e.own[unit].alive || pos.Dist(q.anchor) > radius+e.blast.radius {
			continue
		}
		for _, offset := range cloudOffsets[:discSize(e.blast.radius)] {
			if cell := pos.Add(offset).Sub(q.anchor); cell.Len() <= gridRadius {
				*e.scratch.at(cell) -= float32(*e.blast.at(offset) * q.total())
			}
		}
	}
}

// drawBest draws among the cells in the field whose worth, in scratch, is about the largest.
func (e *chaseEncoder) drawBest(q *quarry, radius int, random *rng.Stream) Hex {
	const asGood = 0.96
	e.keepInField(q, &e.scratch, radius)
	from, to := rowsWithin(radius)
	best, least, ties := q.anchor, asGood*e.scratch.largest(radius), 0
	for i, worth := range e.scratch[from:to] {
		if worth < least {
			continue
		}
		if cell := q.anchor.Add(gridOffset(from + i)); e.rules.inField(cell) {
			if ties++; random.IntN(ties) == 0 {
				best = cell
			}
		}
	}
	return best
}

// scan covers as much as it can of what earlier scans leave of a quarry's chances: anywhere, or
// with its centre near to the anchor or far from it. If little is left, it sweeps.
func (e *chaseEncoder) scan(q *quarry, where int, random *rng.Stream) Hex {
	const enough, near, far = 0.03, 1, 4
	e.expected = *q.next
	for _, earlier := range e.orders {
		if earlier.Kind == Radar {
			e.expected.scale(q.local(area{earlier.Pos, e.rules.Radar}), q.nextSpan, 0)
		}
	}
	e.canvas.convolve(&e.scratch, &e.expected, &e.radar, q.nextSpan)
	switch where {
	case scanNear:
		e.scratch.keepOnly(area{Hex{}, near}, q.nextSpan)
	case scanFar:
		e.scratch.scale(area{Hex{}, min(far, q.nextSpan-1)}, q.nextSpan, 0)
	}
	if e.scratch.largest(q.nextSpan) < enough*q.total() {
		return e.sweep(random)
	}
	return e.drawBest(q, q.nextSpan, random)
}

// tile is a site in a tiling of the field by scans.
type tile struct {
	site      Hex
	staleness int
}

const (
	mostTiles = 64
	// A new tiling makes the sweep hard to foresee, and covers what the last missed at the edge.
	roundsPerTiling = 32
)

// sweep scans about the stalest tile that no scan of this round overlaps.
func (e *chaseEncoder) sweep(random *rng.Stream) Hex {
	e.taken = e.taken[:0]
	for _, earlier := range e.orders {
		if earlier.Kind == Radar {
			e.taken = append(e.taken, earlier.Pos)
		}
	}
	if !e.weighTiles() {
		return e.search.sweep(e.taken, random)
	}
	var best Hex
	bestWorth, apart := -1, 2*e.rules.Radar+1
	for _, t := range e.tiles {
		worth := t.staleness * (64 + random.IntN(8))
		for i := 0; worth > bestWorth && i < len(e.taken); i++ {
			worth = worth * min(t.site.Dist(e.taken[i]), apart) / apart
		}
		if worth > bestWorth {
			best, bestWorth = t.site, worth
		}
	}
	return best
}

// weighTiles reports whether the field has few enough of them.
func (e *chaseEncoder) weighTiles() bool {
	rules := e.rules
	if discSize(rules.FieldRadius+rules.Radar) > (mostTiles-16)*discSize(rules.Radar) {
		return false
	}
	if e.weighed == e.round {
		return true
	}
	if tiling := e.round / roundsPerTiling; e.weighed < 0 || tiling != e.weighed/roundsPerTiling {
		e.retile(rng.New(e.seed, uint64(tiling), 0))
	}
	for i := range e.tiles {
		e.tiles[i].staleness = e.search.staleness(e.tiles[i].site)
	}
	e.weighed = e.round
	return true
}

func (e *chaseEncoder) retile(random rng.Stream) {
	const span = 6 // in tiles, which reaches past the edge of any field that is tiled
	radar, turned := e.rules.Radar, symmetries[random.IntN(len(symmetries))]
	origin := Hex{radar + 1, 0}
	for origin.Len() > radar {
		origin = Hex{random.IntN(2*radar+1) - radar, random.IntN(2*radar+1) - radar}
	}
	e.tiles = e.tiles[:0]
	for i := -span; i <= span; i++ {
		for j := -span; j <= span; j++ {
			site := origin.Add(turned.apply(Hex{i*(2*radar+1) + j*radar, j*(radar+1) - i*radar}))
			if site.Len() <= e.rules.FieldRadius+radar && len(e.tiles) < mostTiles {
				site, _ = clamp(site, max(e.rules.FieldRadius-radar/2, 0))
				e.tiles = append(e.tiles, tile{site: site})
			}
		}
	}
}
