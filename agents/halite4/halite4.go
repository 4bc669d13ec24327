// Package halite4 holds the scripted bots of Halite IV, runs Kaggle submissions
// written in Python, packs policies as such, and lets any agent answer Kaggle's
// observations. Importing it registers all that.
package halite4

import (
	"context"
	_ "embed" // for the champion

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/halite4"
	"github.com/salvo/salvo/internal/rng"
)

// The file's metadata holds the command that trained it, and the bots that it met.
//
//go:embed champion.safetensors
var champion []byte

func init() {
	agents.RegisterChampion(game.Name, champion)
	register("random", "Kaggle's stock bot: wanders, mines and builds at random", struct{}{},
		func(rules *game.Rules, _ struct{}) strategy { return &randomBot{survey: newSurvey(rules)} })
	register("miner", "a sound baseline: mines, returns, avoids collisions, and spawns while it pays", defaultMinerWeights, newMiner)
	register("halite20", "a 2020 contest bot: assigns tasks by the Hungarian method, and moves by Dijkstra's", tunedWeights, newHalite20)
	register("corsair", "the strongest bot: mines, farms, hunts in packs, guards and raids", defaultCorsairWeights, newCorsair)
	agents.RegisterScheme(agents.Scheme{
		Game: game.Name, Prefix: "py", Argument: "FILE", About: "a Kaggle submission, run unchanged by your Python", Open: openSubmission,
	})
	agents.RegisterConsole(game.Name, console)
	agents.RegisterExporter(game.Name, exportSubmission)
}

// strategy is a bot. One that remembers anything between turns has a method forget.
type strategy interface {
	// decide appends a turn's orders.
	decide(view *game.View, random *rng.Stream, orders game.Orders) game.Orders
}

func register[W any](name, about string, defaults W, newStrategy func(*game.Rules, W) strategy) {
	listed := agents.Bot{Game: game.Name, Name: name, About: about}
	agents.Register(agents.WithParameters(listed, defaults, func(given env.Rules, weights W) (env.Player, error) {
		return &bot{strategy: newStrategy(given.(*game.Rules), weights)}, nil
	}))
}

type bot struct {
	strategy strategy
	random   rng.Stream
	orders   game.Orders
}

func (b *bot) Reset(seed uint64) {
	b.random = rng.New(seed)
	if s, ok := b.strategy.(interface{ forget() }); ok {
		s.forget()
	}
}

func (b *bot) Act(_ context.Context, view env.View) (env.Orders, error) {
	b.orders = b.strategy.decide(view.(*game.View), &b.random, b.orders[:0])
	return &b.orders, nil
}

// appendOrders adds the order of each ship that does not stay.
func appendOrders(orders game.Orders, ships []game.Ship, actions []game.Action) game.Orders {
	for i, ship := range ships {
		if actions[i] != game.Stay {
			orders = append(orders, game.Order{Unit: ship.ID, Action: actions[i]})
		}
	}
	return orders
}

// filled returns n copies of a value, in the list's memory if that is enough.
func filled[T any](list []T, n int, value T) []T {
	list = list[:0]
	for range n {
		list = append(list, value)
	}
	return list
}

// indices returns 0 to n-1, in the list's memory if that is enough.
func indices(list []int, n int) []int {
	list = list[:0]
	for i := range n {
		list = append(list, i)
	}
	return list
}
