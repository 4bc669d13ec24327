// Package tyckiting holds the scripted bots of Space Tyckiting, and both ends of
// the original's WebSocket protocol: exec:COMMAND runs a client, [Serve] is the
// server, and [Connect] plays an agent on one. Importing it registers the agents.
package tyckiting

import (
	"context"
	_ "embed" // for the champion

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/tyckiting/internal/wsbot"
	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/internal/rng"
)

// The file's metadata holds the command that trained it, and the bots that it met.
//
//go:embed champion.safetensors
var champion []byte

func init() {
	agents.RegisterChampion(game.Name, champion)
	type none struct{}
	register("random", "moves, scans or fires at random", none{}, func(*team, none) tactics { return random{} })
	register("dummy", "the original client's example: moves at random and never fires", none{}, func(*team, none) tactics { return dummy{} })
	register("mastermind", "the original client's opponent: scans at random and fires at the last echo",
		none{}, func(*team, none) tactics { return new(mastermind) })
	register("hunter", "sweeps, tracks, fires patterns, dodges, and adapts to its enemy", hunterDefaults, newHunter)
	agents.RegisterScheme(agents.Scheme{
		Game: game.Name, Prefix: "exec", Argument: "COMMAND", Open: wsbot.Open,
		About: "a client of the original WebSocket protocol; {host} and {port} tell it where to connect",
	})
}

func register[W any](name, about string, defaults W, newTactics func(*team, W) tactics) {
	listed := agents.Bot{Game: game.Name, Name: name, About: about}
	agents.Register(agents.WithParameters(listed, defaults, func(rules env.Rules, weights W) (env.Player, error) {
		own := rules.(*game.Rules)
		t := &team{rules: *own, orders: make(game.Orders, 0, own.Bots)}
		t.tactics = newTactics(t, weights)
		return t, nil
	}))
}

// tactics is the part in which the bots differ.
type tactics interface {
	reset()
	// play gives the round's orders through the team.
	play(t *team, view *game.View)
}

// team is the [env.Player] that all bots share.
type team struct {
	rules   game.Rules
	stream  rng.Stream
	orders  game.Orders
	tactics tactics
}

func (t *team) Reset(seed uint64) {
	t.stream = rng.New(seed)
	t.tactics.reset()
}

func (t *team) Act(_ context.Context, view env.View) (env.Orders, error) {
	t.orders = t.orders[:0]
	t.tactics.play(t, view.(*game.View))
	return &t.orders, nil
}

func (t *team) order(kind game.ActionKind, bot int, pos game.Hex) {
	t.orders = append(t.orders, game.Action{Kind: kind, Bot: bot, Pos: pos})
}

// within draws a cell uniformly from those within a radius of the centre.
func (t *team) within(radius int) game.Hex {
	for {
		cell := game.Hex{X: t.stream.IntN(2*radius+1) - radius, Y: t.stream.IntN(2*radius+1) - radius}
		if cell.Len() <= radius {
			return cell
		}
	}
}
