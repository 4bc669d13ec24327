package halite4

import (
	game "github.com/salvo/salvo/env/halite4"
	"github.com/salvo/salvo/internal/rng"
)

// The chances of Kaggle's stock bot.
const mineChance, convertChance, firstConvertChance, spawnChance = 0.5, 0.05, 0.5, 0.2

// randomBot chooses as the stock bot does, from a random stream of its own.
type randomBot struct {
	survey
	money   float64
	order   []int
	actions []game.Action
}

func (r *randomBot) decide(view *game.View, random *rng.Stream, orders game.Orders) game.Orders {
	r.look(view)
	r.money = r.me.Bank
	r.actions = filled(r.actions, len(r.me.Ships), game.Stay)
	for _, i := range r.shuffled(len(r.me.Ships), random) {
		r.actions[i] = r.shipAction(r.me.Ships[i], random)
	}
	orders = appendOrders(orders, r.me.Ships, r.actions)
	cost, mustSpawn := float64(r.rules.SpawnCost), !r.keepsAShip()
	for _, i := range r.shuffled(len(r.me.Shipyards), random) {
		if r.money > cost && (mustSpawn || random.Float64() < spawnChance) {
			r.money -= cost
			orders = append(orders, game.Order{Unit: r.me.Shipyards[i].ID, Action: game.Spawn})
		}
	}
	return orders
}

func (r *randomBot) shuffled(n int, random *rng.Stream) []int {
	r.order = indices(r.order, n)
	rng.Shuffle(random, r.order)
	return r.order
}

func (r *randomBot) shipAction(ship game.Ship, random *rng.Stream) game.Action {
	if r.view.Halite[ship.Pos] > ship.Cargo && random.Float64() < mineChance {
		return game.Stay
	}
	if cost := float64(r.rules.ConvertCost); r.sites[ship.Pos].yardOwner == none && r.money > cost {
		if random.Float64() < convertChance || len(r.me.Shipyards) == 0 && random.Float64() < firstConvertChance {
			r.money -= cost
			return game.Convert
		}
	}
	return directions[random.IntN(len(directions))]
}

// keepsAShip reports whether a ship would outlive the turn if no rival moved.
func (r *randomBot) keepsAShip() bool {
	for i := range r.me.Ships {
		if r.actions[i] != game.Convert && r.survives(i) {
			return true
		}
	}
	return false
}

func (r *randomBot) survives(i int) bool {
	pos, cargo := r.afterAction(i)
	for other := range r.me.Ships {
		otherPos, otherCargo := r.afterAction(other)
		if other != i && r.actions[other] != game.Convert && otherPos == pos && otherCargo <= cargo {
			return false
		}
	}
	return cargo < r.sites[pos].enemy && !r.hasEnemyYard(pos)
}

func (r *randomBot) afterAction(i int) (pos int, cargo float64) {
	ship := r.me.Ships[i]
	if r.actions[i] == game.Stay {
		return ship.Pos, ship.Cargo
	}
	return r.grid.After(ship.Pos, r.actions[i]), ship.Cargo * (1 - r.rules.MoveCost)
}
