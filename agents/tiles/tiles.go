// Package tiles holds the scripted bots of Haunted Tiles, and runs contest
// scripts written in JavaScript. Importing it registers them.
package tiles

import (
	"context"
	_ "embed" // for the champion

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tiles"
	"github.com/salvo/salvo/internal/rng"
)

// The file's metadata holds the command that trained it, and the bots that it met.
//
//go:embed champion.safetensors
var champion []byte

func init() {
	agents.RegisterChampion(tiles.Name, champion)
	register("random", "any of the five moves, fatal or not", anyMoves)
	register("safe-random", "a random move onto a tile that will hold", safeMoves)
	register("greedy", "the strongest tile within reach, avoiding those next to an enemy", greedyMoves)
	spurious := agents.Bot{
		Game: tiles.Name, Name: "spurious", About: "Spurious Correlation, second in the 2020 contest: keeps the most room, and shadows the enemy",
	}
	agents.Register(agents.WithParameters(spurious, spuriousDefaults, func(_ env.Rules, w spuriousWeights) (env.Player, error) {
		return newBot(w.choose), nil
	}))
}

// moves has a move for each monster of a team.
type moves = [tiles.TeamSize]tiles.Move

// strategy is a bot that keeps nothing between turns.
type strategy func(view *tiles.View, random *rng.Stream) moves

func register(name, about string, choose strategy) {
	agents.Register(agents.Bot{Game: tiles.Name, Name: name, About: about, New: func(env.Rules) (env.Player, error) {
		return newBot(choose), nil
	}})
}

type bot struct {
	choose strategy
	random rng.Stream
	orders tiles.Orders
}

func newBot(choose strategy) *bot {
	return &bot{choose: choose, orders: make(tiles.Orders, tiles.TeamSize)}
}

func (b *bot) Reset(seed uint64) { b.random = rng.New(seed) }

func (b *bot) Act(_ context.Context, view env.View) (env.Orders, error) {
	chosen := b.choose(view.(*tiles.View), &b.random)
	copy(b.orders, chosen[:])
	return &b.orders, nil
}
