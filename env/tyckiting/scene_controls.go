package tyckiting

import (
	"fmt"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/scene"
)

// wait is the aim of a bot that has no action.
const wait = "wait"

func aimOf(view env.View, given env.Orders, unit int) (scene.Aim, bool) {
	bot := view.(*View).Bots[unit]
	if orders, ok := given.(*Orders); ok {
		if order, ordered := orders.firstOf(bot.ID); ordered {
			return scene.Aim{Kind: order.Kind.String(), Cell: scene.Cell(order.Pos)}, bot.HP > 0
		}
	}
	return scene.Aim{Kind: wait, Cell: scene.Cell(bot.Pos)}, bot.HP > 0
}

// controls offer every order on every cell of the field, which no encoding need do.
type controls struct{ rules Rules }

func (c controls) Units(view env.View) []scene.Unit {
	units := make([]scene.Unit, c.rules.Bots)
	for i, bot := range view.(*View).Bots {
		at := scene.Cell(bot.Pos)
		if units[i].Name = fmt.Sprint("bot ", i+1); bot.HP <= 0 {
			continue
		}
		units[i].At, units[i].Idle = &at, scene.Aim{Kind: wait, Cell: at}
		units[i].Reaches = []scene.Reach{
			{Aim: scene.Aim{Kind: Move.String(), Cell: at}, Radius: c.rules.Move},
			{Aim: scene.Aim{Kind: Radar.String()}, Radius: c.rules.FieldRadius, Covers: c.rules.Radar},
			{Aim: scene.Aim{Kind: Cannon.String()}, Radius: c.rules.FieldRadius, Covers: c.rules.Cannon},
			{Aim: units[i].Idle},
		}
	}
	return units
}

// Orders gives an empty list if all wait, since no list would repeat the last.
func (controls) Orders(view env.View, aims []scene.Aim) env.Orders {
	orders := Orders{}
	for i, aim := range aims {
		for _, kind := range []ActionKind{Move, Radar, Cannon} {
			if aim.Kind == kind.String() {
				orders = append(orders, Action{Kind: kind, Bot: view.(*View).Bots[i].ID, Pos: Hex(aim.Cell)})
			}
		}
	}
	return &orders
}
