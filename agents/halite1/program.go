package halite1

import (
	"context"
	"math"
	"time"

	"github.com/salvo/salvo/agents/internal/host"
	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/halite1"
)

// program is the [host.Protocol] of a contest bot. The protocol has no end of
// game, so each game gets a process of its own.
type program struct {
	command               host.Command
	startLimit, turnLimit time.Duration

	text    []byte
	numbers []int
	orders  game.Orders
}

func openProgram(line string) (func(env.Rules) (env.Player, error), error) {
	command, err := host.Parse(line)
	if err != nil {
		return nil, err
	}
	return func(rules env.Rules) (env.Player, error) {
		own := rules.(*game.Rules)
		return &host.Player{Protocol: &program{command: command, startLimit: timeLimit(own.StartSeconds), turnLimit: timeLimit(own.TurnSeconds)}}, nil
	}, nil
}

func timeLimit(seconds float64) time.Duration {
	if seconds == 0 {
		return math.MaxInt64
	}
	return time.Duration(seconds * float64(time.Second))
}

func (p *program) Start(uint64) (*host.Process, error) { return p.command.StartLines(maxLine) }

// Begin leaves the last game's text alone, which an abandoned write may still read.
func (p *program) Begin(ctx context.Context, process *host.Process, _ uint64, view env.View) error {
	p.text = appendGreeting(nil, view.(*game.View))
	_, err := exchange(ctx, process, p.text, p.startLimit)
	return err
}

func (p *program) Ask(ctx context.Context, process *host.Process, view env.View) (env.Orders, error) {
	board := &view.(*game.View).Board
	p.text = appendMap(p.text[:0], board)
	line, err := exchange(ctx, process, p.text, p.turnLimit)
	if err != nil {
		return nil, err
	}
	if p.numbers, err = parseNumbers(line, p.numbers); err != nil {
		return nil, process.Fail(env.FaultNonsense, "its answer is not moves: %v", err)
	}
	parseMoves(p.numbers, board, &p.orders)
	return &p.orders, nil
}

func (*program) End(*host.Process, env.View, float64) {}

// exchange starts the bot's clock once all is sent, as the original does.
func exchange(ctx context.Context, process *host.Process, text []byte, limit time.Duration) ([]byte, error) {
	if err := process.Send(ctx, text, process.Clock(limit)); err != nil {
		return nil, err
	}
	return process.Receive(ctx, process.Clock(limit))
}
