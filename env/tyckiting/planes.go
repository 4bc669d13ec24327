package tyckiting

import (
	"fmt"
	"slices"

	"github.com/salvo/salvo/env"
)

var planesEncoding = env.Encoding{
	Name:    "planes",
	About:   "channels over the whole field, with a move, a scan and a shot for every cell",
	Version: 1,
	Legend:  planesLegend,
	New:     newPlanesEncoder,
	Training: []string{
		"net.width=16", "ppo.games=4", "ppo.horizon=16", "ppo.minibatches=4",
		"ppo.learning_rate=5e-3", "ppo.entropy=0.01",
	},
}

// actionKinds is the number of actions that point at each cell. Action 0 points
// at a corner of the grid, outside the field, and stands for no order.
const actionKinds = int(Cannon) + 1

// planesEncoder draws what a team has learnt on the axial grid.
type planesEncoder struct {
	rules     Rules
	symmetric bool
	seed      uint64
	chart     *chart
	anywhere  []bool // a living bot's mask without its moves
	steps     []Hex  // the offsets of all moves

	seat   int
	bots   []Bot    // as last observed
	shown  symmetry // from the field to the grid
	orders Orders   // the list that the rules hold for the team
	given  Orders   // the copy that Orders hands out
}

func newPlanesEncoder(given env.Rules, options env.EncoderOptions) (env.Encoder, error) {
	const mostRadius = 100
	rules := *given.(*Rules)
	if rules.FieldRadius > mostRadius {
		return nil, fmt.Errorf("the planes encoding takes a field of radius up to %d, and rules.fieldRadius is %d", mostRadius, rules.FieldRadius)
	}
	e := &planesEncoder{
		rules: rules, symmetric: options.Symmetry, anywhere: make([]bool, rules.side()*rules.side()*actionKinds),
		steps: Disc(min(rules.Move, 2*rules.FieldRadius))[1:],
		bots:  make([]Bot, rules.Bots), orders: make(Orders, 0, rules.Bots), given: make(Orders, 0, rules.Bots),
	}
	e.chart = newChart(&e.rules)
	e.anywhere[0] = true
	for _, cell := range Disc(rules.FieldRadius) {
		first := rules.gridIndex(cell) * actionKinds
		e.anywhere[first+int(Radar)], e.anywhere[first+int(Cannon)] = true, true
	}
	return e, nil
}

func (e *planesEncoder) Layout() env.Layout {
	channels, scalars := slices.Clone(planeNames[:]), slices.Clone(planesScalarNames[:])
	for unit := range e.rules.Bots {
		channels, scalars = append(channels, fmt.Sprint("bot", unit)), append(scalars, fmt.Sprint("hp", unit))
	}
	return env.Layout{
		Form: env.CellActions, Shape: []int{e.rules.side(), e.rules.side(), len(channels)}, Units: e.rules.Bots, Actions: len(e.anywhere),
		FeatureNames: channels, ScalarNames: scalars, ActionNames: slices.Clone(actionNames),
	}
}

func (e *planesEncoder) Reset(seed uint64) {
	e.seed, e.orders = seed, e.orders[:0]
	for unit := range e.bots {
		e.bots[unit].HP = e.rules.StartHP
	}
	e.chart.reset()
}

func (e *planesEncoder) Observe(given env.View, obs env.Observation) {
	view := given.(*View)
	e.seat, e.shown = view.Seat, symmetries[0]
	if e.symmetric {
		e.shown = symmetries[symmetryOf(e.seed, view.Round)]
	}
	e.chart.update(view, e.bots, e.orders)
	copy(e.bots, view.Bots)
	e.drawChart(obs.Features, view.Round)
	e.drawTeam(obs.Features, view)
	e.writeScalars(obs.Scalars, view)
	for unit, bot := range e.bots {
		e.writeMask(obs.Mask[unit*len(e.anywhere):][:len(e.anywhere)], bot)
	}
}

func (e *planesEncoder) writeMask(mask []bool, bot Bot) {
	if bot.HP <= 0 {
		clear(mask)
		mask[0] = true
		return
	}
	copy(mask, e.anywhere)
	for _, step := range e.steps {
		if to := bot.Pos.Add(step); e.canMove(bot, to) {
			mask[e.action(Move, to)] = true
		}
	}
}

func (e *planesEncoder) canMove(bot Bot, to Hex) bool {
	return e.rules.inField(to) && to != bot.Pos && to.Dist(bot.Pos) <= e.rules.Move && e.chart.asteroid[e.rules.gridIndex(to)] < 1
}

// shownIndex is the place in the grid at which the network sees a cell.
func (e *planesEncoder) shownIndex(cell Hex) int { return e.rules.gridIndex(e.shown.apply(cell)) }

func (e *planesEncoder) action(kind ActionKind, cell Hex) int {
	return e.shownIndex(cell)*actionKinds + int(kind)
}

func (e *planesEncoder) Orders(actions []int32) env.Orders {
	e.orders = e.orders[:0]
	side, radius, back := e.rules.side(), e.rules.FieldRadius, e.shown.inverse()
	for unit, bot := range e.bots {
		if action := int(actions[unit]); action > 0 {
			index := action / actionKinds
			cell := back.apply(Hex{index%side - radius, index/side - radius})
			e.orders = append(e.orders, Action{ActionKind(action % actionKinds), bot.ID, cell})
		}
	}
	e.given = append(e.given[:0], e.orders...)
	return &e.given
}

func (e *planesEncoder) Actions(orders env.Orders, actions []int32) {
	list, answered := orders.(*Orders)
	if answered = answered && list != nil && list.wellFormed(); answered {
		e.orders = append(e.orders[:0], *list...)
	}
	for unit, bot := range e.bots {
		order, ordered := e.orders.firstOf(bot.ID)
		switch {
		case bot.HP <= 0 || answered && !ordered:
			actions[unit] = 0
		case !answered:
			actions[unit] = -1
		default:
			actions[unit] = int32(e.express(bot, order))
		}
	}
}

// express gives -1 for an order that the rules will refuse.
func (e *planesEncoder) express(bot Bot, order Action) int {
	if order.Kind == Move {
		if to, _ := clamp(order.Pos, e.rules.FieldRadius); e.canMove(bot, to) {
			return e.action(Move, to)
		}
	} else if e.rules.inField(order.Pos) {
		return e.action(order.Kind, order.Pos)
	}
	return -1
}

// firstOf finds the action that counts for a bot.
func (o Orders) firstOf(bot int) (Action, bool) {
	for _, action := range o {
		if action.Bot == bot {
			return action, true
		}
	}
	return Action{}, false
}
