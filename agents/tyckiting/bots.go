// Package tyckiting holds the scripted bots of Space Tyckiting. Importing it
// registers them as random, dummy, mastermind and hunter.
package tyckiting

import (
	"context"
	"fmt"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/internal/rng"
)

func init() {
	register("random", "moves, scans or fires at random", func(*team) tactics { return random{} })
	register("dummy", "the original client's example: moves at random and never fires", func(*team) tactics { return dummy{} })
	register("mastermind", "the original client's opponent: scans at random and fires at the last echo",
		func(*team) tactics { return new(mastermind) })
	register("hunter", "sweeps, tracks, fires patterns, dodges, and adapts to its enemy", newHunter)
}

func register(name, about string, newTactics func(*team) tactics) {
	agents.Register(agents.Bot{Game: game.Name, Name: name, About: about, New: func(rules env.Rules) (env.Player, error) {
		own, ok := rules.(*game.Rules)
		if !ok {
			return nil, fmt.Errorf("%s plays %s, not %s", name, game.Name, rules.Spec().Game)
		}
		t := &team{rules: *own, orders: make(game.Orders, 0, own.Bots)}
		t.tactics = newTactics(t)
		return t, nil
	}})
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
