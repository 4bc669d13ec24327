// Package halite1 registers the scripted bots of Halite I, and both ends of the
// original's line protocol: exec:COMMAND runs a contest bot, and the console
// makes any agent into one.
package halite1

import (
	"context"
	"fmt"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/halite1"
)

func init() {
	register("random", "the starter bot: any direction for every piece", func() strategy { return random{} })
	register("overkill", "nmalaguti's tutorial bot: each piece takes its best neighbour or heads for the border",
		func() strategy { return overkill{overkillDefaults} })
	register("cones", "jheilema's Mark 12: expands towards the richest cone of sites, and fills a map fastest",
		func() strategy { return &cones{conesWeights: mark12} })
	register("potential", "jheilema's final bot: flows down a field of payback times, and guards against overkill",
		func() strategy { return &potential{potentialWeights: potentialDefaults} })

	agents.RegisterScheme(agents.Scheme{
		Game: game.Name, Prefix: "exec", Argument: "COMMAND",
		About: "a contest bot, unchanged, on the original line protocol", Open: openProgram,
	})
	agents.RegisterConsole(game.Name, playConsole)
}

func register(name, about string, newStrategy func() strategy) {
	agents.Register(agents.Bot{Game: game.Name, Name: name, About: about, New: func(rules env.Rules) (env.Player, error) {
		if _, err := ownRules(rules); err != nil {
			return nil, err
		}
		return &bot{strategy: newStrategy()}, nil
	}})
}

func ownRules(rules env.Rules) (*game.Rules, error) {
	own, ok := rules.(*game.Rules)
	if !ok {
		return nil, fmt.Errorf("this agent plays %s, not %s", game.Name, rules.Spec().Game)
	}
	return own, nil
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
