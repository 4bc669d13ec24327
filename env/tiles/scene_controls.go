package tiles

import (
	"fmt"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/scene"
)

func jumpTo(c Coord) scene.Aim { return scene.Aim{Kind: "jump", Cell: c.cell()} }

func aim(given env.View, orders env.Orders, unit int) (scene.Aim, bool) {
	view, move := given.(*View), None
	team := &view.Teams[view.Side]
	if orders, ok := orders.(*Orders); ok {
		move = orders.assign(team)[unit]
	}
	return jumpTo(team[unit].At.After(move)), !team[unit].Dead
}

// controls offer all five moves, the fatal ones too.
type controls struct{}

func (controls) Units(given env.View) []scene.Unit {
	view, units := given.(*View), make([]scene.Unit, TeamSize)
	for i, monster := range view.Teams[view.Side] {
		if units[i].Name = fmt.Sprint("monster ", i+1); !monster.Dead {
			stay := jumpTo(monster.At)
			units[i].At, units[i].Idle, units[i].Reaches = &stay.Cell, stay, []scene.Reach{{Aim: stay, Radius: 1, Beyond: true}}
		}
	}
	return units
}

func (controls) Orders(given env.View, aims []scene.Aim) env.Orders {
	view, orders := given.(*View), make(Orders, TeamSize)
	for i, monster := range view.Teams[view.Side] {
		for move := range MoveCount {
			if aims[i] == jumpTo(monster.At.After(move)) {
				orders[i] = move
			}
		}
	}
	return &orders
}
