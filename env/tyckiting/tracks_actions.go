package tyckiting

import (
	"fmt"
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// The actions of the tracks encoding. Action 0 is no order, and the moves follow
// it, numbered as nearOffsets.
const (
	shotContacts  = 2 // how many contacts can be fired at
	radarContacts = 3

	firstShot     = nearCells
	firstRadar    = firstShot + shotContacts*nearCells
	sweepAction   = firstRadar + radarContacts
	tracksActions = sweepAction + 1
)

func tracksActionNames() []string {
	names := []string{"none"}
	for _, offset := range nearOffsets[1:] {
		names = append(names, fmt.Sprintf("move(%d,%d)", offset.X, offset.Y))
	}
	for i := range shotContacts {
		for _, offset := range nearOffsets {
			names = append(names, fmt.Sprintf("cannon%d(%d,%d)", i, offset.X, offset.Y))
		}
	}
	for i := range radarContacts {
		names = append(names, fmt.Sprint("radar", i))
	}
	return append(names, "sweep")
}

// maskTargets marks the actions that all living bots share.
func (e *tracksEncoder) maskTargets(mask *[tracksActions]bool) {
	for i, c := range e.contacts[:min(len(e.contacts), radarContacts)] {
		mask[firstRadar+i] = true
		if i < shotContacts {
			copy(mask[firstShot+i*nearCells:], e.nearField(c.anchor())[:])
		}
	}
	mask[sweepAction] = true
}

func (e *tracksEncoder) maskMoves(mask []bool, from Hex) {
	moves := discSize(min(e.rules.Move, nearRadius))
	copy(mask[1:moves], e.nearField(from)[1:])
	for shown := 1; e.rules.Asteroids > 0 && shown < moves; shown++ {
		mask[shown] = e.evidence.passable(e.near(from, shown))
	}
}

// nearField says which near offsets, as shown, lead from a cell to one in the field.
func (e *tracksEncoder) nearField(from Hex) *[nearCells]bool {
	from, radius := e.shown.apply(from), e.rules.FieldRadius
	if from.Len()+nearRadius <= radius {
		return &allNear
	}
	for shown, offset := range nearOffsets[:nearCells] {
		e.inField[shown] = from.Add(offset).Len() <= radius
	}
	return &e.inField
}

var allNear = [nearCells]bool(slices.Repeat([]bool{true}, nearCells))

// near is the cell that an offset, as the network is shown it, points to.
func (e *tracksEncoder) near(from Hex, shown int) Hex { return from.Add(nearOffsets[e.actual[shown]]) }

// Orders lets the radars choose their sites in turn, so that they do not overlap.
func (e *tracksEncoder) Orders(actions []int32) env.Orders {
	e.orders, e.radars = e.orders[:0], e.radars[:0]
	for unit := range e.own {
		bot := &e.own[unit]
		if bot.ordered = actions[unit] > 0; bot.ordered {
			bot.order = e.order(unit, int(actions[unit]))
			e.place(bot.order)
		}
	}
	return &e.orders
}

func (e *tracksEncoder) place(order Action) {
	e.orders = append(e.orders, order)
	if order.Kind == Radar {
		e.radars = append(e.radars, order.Pos)
	}
}

func (e *tracksEncoder) order(unit, action int) Action {
	id := e.seat*len(e.own) + unit
	switch {
	case action < firstShot:
		return Action{Move, id, e.near(e.own[unit].pos, action)}
	case action < firstRadar:
		shot := action - firstShot
		return Action{Cannon, id, e.near(e.contacts[shot/nearCells].anchor(), shot%nearCells)}
	case action < sweepAction:
		if site, worthwhile := e.radarOn(e.contacts[action-firstRadar]); worthwhile {
			return Action{Radar, id, site}
		}
	}
	stream := rng.New(e.seed, uint64(e.round), uint64(unit))
	return Action{Radar, id, e.search.sweep(e.radars, &stream)}
}

// radarOn finds the site near a contact that covers most of its cloud, and
// then most of the other contacts and of unscanned space. It is not worthwhile
// if earlier radars have all but covered the cloud.
func (e *tracksEncoder) radarOn(target *contact) (site Hex, worthwhile bool) {
	const enough, otherContact = 0.02, 0.7
	var chances window
	var uncovered float32
	for _, c := range e.contacts {
		if !c.extent.touches(area{target.anchor(), min(nearRadius+e.rules.Radar, windowRadius)}) {
			continue
		}
		for _, place := range c.cloud {
			offset := place.cell().Sub(target.anchor())
			switch {
			case offset.Len() > windowRadius || e.onRadar(place.cell()):
			case c == target:
				chances[windowIndex(offset)] += place.weight
				uncovered += place.weight
			default:
				chances[windowIndex(offset)] += float32(otherContact * place.weight)
			}
		}
	}
	if uncovered < enough {
		return Hex{}, false
	}
	return e.bestSite(&chances, target), true
}

func (e *tracksEncoder) onRadar(cell Hex) bool {
	return slices.ContainsFunc(e.radars, func(site Hex) bool { return site.Dist(cell) <= e.rules.Radar })
}

func (e *tracksEncoder) bestSite(chances *window, target *contact) Hex {
	const mostFromStaleness = 0.06
	// Cells that were never scanned count as if one more enemy were spread over the field.
	perStaleness := 1 / float32(neverScanned*discSize(e.rules.FieldRadius))
	reach := min(max(target.extent.radius, 1), nearRadius)
	radius := min(e.rules.Radar, windowRadius-reach-1)
	// Running sums along the rows give a disc's total in one subtraction a row.
	far := reach + radius
	for x := -far; x <= far; x++ {
		for y := -far; y <= far; y++ {
			at := windowIndex(Hex{x, y})
			chances[at] += chances[at-1]
		}
	}
	site, best := target.anchor(), float32(-1)
	for _, offset := range nearOffsets[:discSize(reach)] {
		// Trying the sites in the round's symmetry spreads ties over all directions.
		offset = e.shown.apply(offset)
		var worth float32
		for dy, at := -radius, windowIndex(offset); dy <= radius; dy++ {
			first, last := area{Hex{}, radius}.columns(dy)
			row := at + dy*windowSide
			worth += chances[row+last] - chances[row+first-1]
		}
		if cell := target.anchor().Add(offset); worth > best-mostFromStaleness && e.rules.inField(cell) {
			if worth += float32(perStaleness * float32(e.search.staleness(cell))); worth > best {
				site, best = cell, worth
			}
		}
	}
	return site
}

func (e *tracksEncoder) Actions(orders env.Orders, actions []int32) {
	var given Orders
	if list, ok := orders.(*Orders); ok {
		given = *list
	}
	e.orders, e.radars = e.orders[:0], e.radars[:0]
	for unit := range e.own {
		bot := &e.own[unit]
		first := slices.IndexFunc(given, func(order Action) bool { return order.Bot == e.seat*len(e.own)+unit })
		if orders != nil { // a team that gives no list repeats its last
			bot.ordered = first >= 0
		}
		switch {
		case !bot.alive:
			actions[unit] = 0
		case first < 0:
			actions[unit] = -1
		default:
			bot.order = given[first]
			actions[unit] = e.express(unit, bot.order)
			e.place(bot.order)
		}
	}
}

func (e *tracksEncoder) express(unit int, order Action) int32 {
	var mask [tracksActions]bool
	e.maskTargets(&mask)
	e.maskMoves(mask[:], e.own[unit].pos)
	for action, legal := range mask {
		if legal && (action >= firstRadar) == (order.Kind == Radar) && e.order(unit, action) == order {
			return int32(action)
		}
	}
	return -1
}
