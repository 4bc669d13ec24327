// Package halite1 registers the scripted bots of Halite I, and both ends of the
// original's line protocol: exec:COMMAND runs a contest bot, and the console
// makes any agent into one.
package halite1

import (
	"context"
	_ "embed" // for the champion

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/halite1"
)

// The file's metadata holds the command that trained it, and the bots that it met.
//
//go:embed champion.safetensors
var champion []byte

func init() {
	agents.RegisterChampion(game.Name, champion)
	register("random", "the starter bot: any direction for every piece", struct{}{}, func(struct{}) strategy { return random{} })
	register("overkill", "nmalaguti's tutorial bot: each piece takes its best neighbour or heads for the border",
		overkillDefaults, func(w overkillWeights) strategy { return overkill{w} })
	register("cones", "jheilema's Mark 12: expands towards the richest cone of sites",
		mark12, func(w conesWeights) strategy { return &cones{conesWeights: w} })
	register("potential", "jheilema's final bot: flows down a field of payback times, and guards against overkill",
		potentialDefaults, func(w potentialWeights) strategy { return &potential{potentialWeights: w} })
	register("tactician", "tunnels to rich ground, plans its captures, keeps the peace, and searches its moves in battle",
		tacticianDefaults, func(w tacticianWeights) strategy { return &tactician{tacticianWeights: w} })

	agents.RegisterScheme(agents.Scheme{
		Game: game.Name, Prefix: "exec", Argument: "COMMAND",
		About: "a contest bot, unchanged, on the original line protocol", Open: openProgram,
	})
	agents.RegisterConsole(game.Name, playConsole)
}

func register[W any](name, about string, defaults W, newStrategy func(W) strategy) {
	listed := agents.Bot{Game: game.Name, Name: name, About: about}
	agents.Register(agents.WithParameters(listed, defaults, func(_ env.Rules, weights W) (env.Player, error) {
		return &bot{strategy: newStrategy(weights)}, nil
	}))
}

// strategy gives the pieces of one turn their orders.
type strategy interface{ decide(t *turn) }

// bot is a strategy as a player.
type bot struct {
	strategy strategy
	turn     turn
}

func (b *bot) Reset(seed uint64) { b.turn.newGame(seed) }

func (b *bot) Act(_ context.Context, view env.View) (env.Orders, error) {
	b.turn.begin(view.(*game.View))
	b.strategy.decide(&b.turn)
	return &b.turn.orders, nil
}
