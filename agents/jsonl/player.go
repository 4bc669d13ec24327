package jsonl

import (
	"context"
	"errors"
	"time"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/internal/host"
	"github.com/salvo/salvo/env"
)

const (
	maxLine   = 4 << 20
	turnLimit = 5 * time.Second
)

func init() {
	agents.RegisterScheme(agents.Scheme{
		Prefix:   "jsonl",
		Argument: "COMMAND",
		About:    "a program in any language that reads views and writes orders as lines of JSON",
		Open:     open,
	})
}

func open(line string) (func(env.Rules) (env.Player, error), error) {
	command, err := host.Parse(line)
	if err != nil {
		return nil, err
	}
	return func(rules env.Rules) (env.Player, error) {
		game, err := env.Lookup(rules.Spec().Game)
		if err != nil {
			return nil, err
		}
		return &host.Player{Protocol: &protocol{command: command, turnLimit: turnLimit, game: game, rules: rules}, Reuse: true}, nil
	}, nil
}

// protocol is a [host.Protocol].
type protocol struct {
	command   host.Command
	turnLimit time.Duration
	game      *env.Game
	rules     env.Rules

	greeted bool
	turn    int
}

func (p *protocol) Start(uint64) (*host.Process, error) {
	p.greeted = false
	return p.command.StartLines(maxLine)
}

func (p *protocol) Begin(ctx context.Context, process *host.Process, seed uint64, _ env.View) error {
	if !p.greeted {
		line, err := process.Exchange(ctx, helloMessage{"hello", version, p.game.Name, p.game.Version, p.rules}, host.StartLimit)
		if fault, ok := errors.AsType[*env.Fault](err); ok {
			fault.Detail = "it did not answer hello: " + fault.Detail
		}
		if err != nil {
			return err
		}
		if err := checkGreeting(line); err != nil {
			return process.Fail(env.FaultStart, "it answered hello with %s: %v", host.Excerpt(line), err)
		}
	}
	p.greeted, p.turn = true, 0
	return process.SendJSON(ctx, startMessage{"start", uint32(seed)}, process.Clock(p.turnLimit))
}

func (p *protocol) Ask(ctx context.Context, process *host.Process, view env.View) (env.Orders, error) {
	line, err := process.Exchange(ctx, turnMessage{"turn", p.turn, view}, p.turnLimit)
	if err != nil {
		return nil, err
	}
	orders, err := parseOrders(p.game, p.turn, line)
	if checked, ok := orders.(env.Checked); ok {
		err = checked.Check(view)
	}
	if err != nil {
		return nil, process.Fail(env.FaultNonsense, "it answered turn %d with %s: %v", p.turn, host.Excerpt(line), err)
	}
	p.turn++
	return orders, nil
}

// End ignores failure, which only means a new process for the next game.
func (p *protocol) End(process *host.Process, final env.View, score float64) {
	_ = process.SendJSON(context.Background(), endMessage{"end", score, final}, process.Clock(p.turnLimit))
}
