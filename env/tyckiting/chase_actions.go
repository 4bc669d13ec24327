package tyckiting

import (
	"fmt"
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// The actions of the chase encoding are intentions. Each leaves a few cells that are as good as
// one another, and the encoder draws one. Every way to run has an aim that answers it, so that
// self-play can punish any habit that it could form.
const (
	runAction = 1 + iota
	onAction
	veerAction
	turnAction
	bentAction
	shortAction
	spreadAction
	closeAction
	firstAim
)

const (
	aimBest = iota
	aimStay
	aimNear
	aimDodge
	aimOn
	aimVeer
	aimTurn
	aims
)

const (
	scanBest = iota
	scanNear
	scanFar
	scans
)

const (
	aimedQuarries = 2 // a third can be scanned, in the best way only

	firstScan    = firstAim + aimedQuarries*aims
	chaseSweep   = firstScan + aimedQuarries*scans + 1
	chaseActions = chaseSweep + 1
)

func chaseActionNames() []string {
	names := []string{"none", "move_straight", "move_on", "move_veer", "move_turn", "move_bent", "move_short", "move_apart", "move_closer"}
	for i := range aimedQuarries * aims {
		names = append(names, fmt.Sprint("cannon", i/aims, [aims]string{"_best", "_stay", "_near", "_dodge", "_on", "_veer", "_turn"}[i%aims]))
	}
	for i := range chaseSweep - firstScan {
		names = append(names, fmt.Sprint("radar", i/scans, [scans]string{"_best", "_near", "_far"}[i%scans]))
	}
	return append(names, "sweep")
}

// bends lists the steps that keep a course, veer from it by a sixth of a turn, or turn further.
func bends(course Hex) (steps [6]Hex) {
	left := func(h Hex) Hex { return Hex{-h.Y, h.X + h.Y} }
	back := Hex{}.Sub(course)
	return [6]Hex{course, left(course), left(left(back)), left(left(course)), left(back), back}
}

var bendRanges = [3][2]int{{0, 1}, {1, 3}, {3, 6}}

// stepsOf lists those that a move may take, in room that the caller gives.
func (e *chaseEncoder) stepsOf(unit, action int, room *[6]Hex) []Hex {
	switch bot := &e.own[unit]; action {
	case runAction, spreadAction:
		return e.straights
	case bentAction:
		return e.bents
	case shortAction:
		return e.shorts
	case closeAction:
		return nearOffsets[1:discSize(e.ways.longest)]
	default:
		if bot.step.Len() != e.ways.longest || bot.step == (Hex{}) {
			return nil
		}
		*room = bends(bot.step)
		return room[bendRanges[action-onAction][0]:bendRanges[action-onAction][1]]
	}
}

func (e *chaseEncoder) maskMoves(mask []bool, unit int) {
	const mateReach, quarryReach = 7, 8
	pos := e.own[unit].pos
	var room [6]Hex
	for action := runAction; action < firstAim; action++ {
		mask[action] = slices.ContainsFunc(e.stepsOf(unit, action, &room), func(step Hex) bool { return e.evidence.passable(pos.Add(step)) })
	}
	mask[spreadAction] = mask[spreadAction] && e.mateDistance(unit, pos) <= mateReach
	mask[closeAction] = mask[closeAction] && len(e.quarries) > 0 && e.quarries[0].anchor.Dist(pos) <= quarryReach
}

func (e *chaseEncoder) mateDistance(unit int, from Hex) int {
	nearest := longAgo
	for i := range e.own {
		if i != unit && e.own[i].alive {
			nearest = min(nearest, e.own[i].pos.Dist(from))
		}
	}
	return nearest
}

// maskTargets marks the actions that all living bots share.
func (e *chaseEncoder) maskTargets(mask *[chaseActions]bool) {
	for i, q := range e.quarries[:min(len(e.quarries), aimedQuarries+1)] {
		if mask[firstScan+i*scans] = true; i == aimedQuarries {
			break
		}
		mask[firstScan+i*scans+scanNear], mask[firstScan+i*scans+scanFar] = q.alertAge > 0, q.alertAge > 0
		running, coursed := q.alertAge < runningRounds-1, q.running() > 0.2
		copy(mask[firstAim+i*aims:], []bool{aimBest: true, aimStay: running, aimNear: running, aimDodge: running, aimOn: coursed, aimVeer: coursed, aimTurn: coursed})
	}
	mask[chaseSweep] = true
}

// running is the chance that it has just taken a long step, which is known.
func (q *quarry) running() (chance float32) {
	for _, p := range q.likely {
		chance += p.running
	}
	return chance
}

// kindOfAction says what kind of order an action gives, and kindRange the reverse.
func kindOfAction(action int32) ActionKind {
	switch {
	case action < firstAim:
		return Move
	case action < firstScan:
		return Cannon
	}
	return Radar
}

var kindRange = [...][2]int{Move: {runAction, firstAim}, Cannon: {firstAim, firstScan}, Radar: {firstScan, chaseActions}}

// Orders places the moves first, so that shots spare the bots where they will be. Each scan
// and shot takes account of those before it.
func (e *chaseEncoder) Orders(actions []int32) env.Orders {
	e.orders = e.orders[:0]
	for kind := Move; kind <= Cannon; kind++ {
		for unit, action := range actions[:len(e.own)] {
			if bot := &e.own[unit]; kindOfAction(action) == kind {
				if bot.ordered = action > 0; bot.ordered {
					bot.order = e.order(unit, int(action))
					e.orders = append(e.orders, bot.order)
				}
			}
		}
	}
	return &e.orders
}

func (e *chaseEncoder) Actions(orders env.Orders, actions []int32) {
	var given Orders
	if list, ok := orders.(*Orders); ok {
		given = *list
	}
	e.orders = e.orders[:0]
	for unit := range e.own {
		actions[unit] = -int32(asFloat(e.own[unit].alive))
	}
	for kind := Move; kind <= Cannon; kind++ {
		for unit := range e.own {
			bot, first := &e.own[unit], slices.IndexFunc(given, func(order Action) bool { return order.Bot == e.seat*len(e.own)+unit })
			if orders != nil { // a team that gives no list repeats its last
				bot.ordered = first >= 0
			}
			if bot.alive && first >= 0 && given[first].Kind == kind {
				bot.order, actions[unit] = given[first], e.express(unit, given[first])
				e.orders = append(e.orders, bot.order)
			}
		}
	}
}

func (e *chaseEncoder) express(unit int, order Action) int32 {
	var mask [chaseActions]bool
	e.maskTargets(&mask)
	e.maskMoves(mask[:], unit)
	for action := kindRange[order.Kind][0]; action < kindRange[order.Kind][1]; action++ {
		if mask[action] && e.order(unit, action) == order {
			return int32(action)
		}
	}
	return -1
}

func (e *chaseEncoder) order(unit, action int) Action {
	random := rng.New(e.seed, uint64(e.round*len(e.own)+unit))
	order := Action{Kind: kindOfAction(int32(action)), Bot: e.seat*len(e.own) + unit}
	switch {
	case action < firstAim:
		order.Pos = e.move(unit, action, &random)
	case action < firstScan:
		order.Pos = e.aim(e.quarries[(action-firstAim)/aims], (action-firstAim)%aims, &random)
	case action < chaseSweep:
		order.Pos = e.scan(e.quarries[(action-firstScan)/scans], (action-firstScan)%scans, &random)
	default:
		order.Pos = e.sweep(&random)
	}
	return order
}

func (e *chaseEncoder) move(unit, action int, random *rng.Stream) (to Hex) {
	var room [6]Hex
	best, ties := -longAgo, 0
	for _, step := range e.stepsOf(unit, action, &room) {
		cell, worth := e.own[unit].pos.Add(step), 0
		switch {
		case !e.evidence.passable(cell):
			continue
		case action == spreadAction:
			worth = e.mateDistance(unit, cell)
		case action == closeAction:
			worth = -cell.Dist(e.quarries[0].anchor)
		}
		if worth > best {
			best, ties = worth, 0
		}
		if worth == best {
			if ties++; random.IntN(ties) == 0 {
				to = cell
			}
		}
	}
	return to
}
