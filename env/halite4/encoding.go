package halite4

import (
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/symmetry"
)

// Each cell has two unit slots, with the same six actions. The first five are
// Stay to West. The last builds: a shipyard from a ship, a ship from a shipyard.
const (
	shipSlot = iota
	shipyardSlot
	slots

	build       = Convert
	unitActions = int(build) + 1
)

var actionNames = []string{"stay", "north", "east", "south", "west", "build"}

// unit is one of the seat's ships or shipyards in the last observation.
type unit struct {
	id       ID
	slot     int
	canBuild bool
}

// encoder is the encoding "cells". It has no memory, as nothing is hidden.
type encoder struct {
	rules     Rules
	grid      *Grid
	symmetric bool
	seed      uint64
	idleMask  []bool

	symmetry symmetry.Symmetry // of the last observation
	shown    View              // the last view, through that symmetry
	painter  painter
	units    []unit
	orders   Orders
}

func newEncoder(given env.Rules, options env.EncoderOptions) (env.Encoder, error) {
	rules := given.(*Rules)
	area := rules.Size * rules.Size
	e := &encoder{
		rules: *rules, grid: NewGrid(rules.Size), symmetric: options.Symmetry, idleMask: make([]bool, area*slots*unitActions),
		shown: View{Halite: make([]float64, area), Players: newPlayers(rules.Players)},
		units: make([]unit, 0, usualFleet), orders: make(Orders, 0, usualFleet),
	}
	e.painter = newPainter(&e.rules, e.grid)
	for slot := range area * slots {
		e.idleMask[slot*unitActions] = true
	}
	return e, nil
}

func (e *encoder) Layout() env.Layout {
	size := e.rules.Size
	return env.Layout{
		Form: env.CellUnits, Shape: []int{size, size, channels}, Wraps: true, Units: size * size * slots, Actions: unitActions,
		FeatureNames: slices.Clone(channelNames[:]), ScalarNames: scalarNames(), ActionNames: slices.Clone(actionNames),
	}
}

func (e *encoder) Reset(seed uint64) { e.seed, e.units = seed, e.units[:0] }

func (e *encoder) Observe(given env.View, obs env.Observation) {
	view := given.(*View)
	if e.symmetric {
		e.symmetry = symmetryOf(e.seed, view.Step)
		view = e.turned(view)
	}
	e.painter.paint(view, obs.Features)
	writeScalars(&e.rules, view, obs.Scalars)
	e.writeMask(&view.Players[view.Player], obs.Mask)
}

// turned returns the view through the present symmetry.
func (e *encoder) turned(view *View) *View {
	e.shown.Player, e.shown.Step = view.Player, view.Step
	for pos, halite := range view.Halite {
		e.shown.Halite[e.grid.turned(pos, e.symmetry)] = halite
	}
	for i, player := range view.Players {
		shown := &e.shown.Players[i]
		shown.copyFrom(&player)
		for k, yard := range player.Shipyards {
			shown.Shipyards[k].Pos = e.grid.turned(yard.Pos, e.symmetry)
		}
		for k, ship := range player.Ships {
			shown.Ships[k].Pos = e.grid.turned(ship.Pos, e.symmetry)
		}
	}
	return &e.shown
}

// writeMask forbids only what would fail whatever the other units did.
func (e *encoder) writeMask(own *Player, mask []bool) {
	copy(mask, e.idleMask)
	e.units = e.units[:0]
	for _, ship := range own.Ships {
		slot := ship.Pos*slots + shipSlot
		for action := North; action <= West; action++ {
			mask[slot*unitActions+int(action)] = true
		}
		affordable := ship.Cargo+own.Bank >= float64(e.rules.ConvertCost)
		e.units = append(e.units, unit{ship.ID, slot, affordable && !e.painter.atHome(ship.Pos)})
	}
	for _, yard := range own.Shipyards {
		e.units = append(e.units, unit{yard.ID, yard.Pos*slots + shipyardSlot, own.Bank >= float64(e.rules.SpawnCost)})
	}
	for _, unit := range e.units {
		mask[unit.slot*unitActions+int(build)] = unit.canBuild
	}
}

func (u unit) isShipyard() bool { return u.slot%slots == shipyardSlot }

func (e *encoder) Orders(actions []int32) env.Orders {
	e.orders = e.orders[:0]
	for _, unit := range e.units {
		switch action := Action(actions[unit.slot]); {
		case action == Stay:
		case unit.isShipyard():
			e.orders = append(e.orders, Order{unit.id, Spawn})
		default:
			e.orders = append(e.orders, Order{unit.id, action.turned(e.symmetry.Inverse())})
		}
	}
	return &e.orders
}

// Actions gives "stay" for an order that the rules would ignore, as that is what
// the unit then does.
func (e *encoder) Actions(given env.Orders, actions []int32) {
	clear(actions)
	orders, _ := given.(*Orders)
	for _, unit := range e.units {
		if orders != nil {
			actions[unit.slot] = int32(e.actionOf(unit, *orders))
		} else if unit.canBuild || !unit.isShipyard() {
			actions[unit.slot] = -1
		}
	}
}

func (e *encoder) actionOf(unit unit, orders Orders) Action {
	switch action := orders.of(unit.id, unit.isShipyard()); {
	case action < Convert:
		return action.turned(e.symmetry)
	case unit.canBuild:
		return build
	default:
		return Stay
	}
}
