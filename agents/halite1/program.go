package halite1

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/salvo/salvo/agents/internal/host"
	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/halite1"
)

// program plays through a contest bot. The protocol has no end of game, so each
// game gets a process of its own, which is killed afterwards.
type program struct {
	command               host.Command
	startLimit, turnLimit time.Duration

	process *host.Lines // nil until the game's first turn
	failure error       // what ended the process in this game
	took    time.Duration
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
		return &program{command: command, startLimit: timeLimit(own.StartSeconds), turnLimit: timeLimit(own.TurnSeconds)}, nil
	}, nil
}

func timeLimit(seconds float64) time.Duration {
	if seconds == 0 {
		return math.MaxInt64
	}
	return time.Duration(seconds * float64(time.Second))
}

func (p *program) Reset(uint64) {
	p.Close()
	p.process, p.failure, p.text = nil, nil, nil // an abandoned write may still read the text
}

func (p *program) Act(ctx context.Context, view env.View) (env.Orders, error) {
	p.took = 0
	if p.failure == nil && p.process == nil {
		p.failure = p.start(ctx, view.(*game.View))
	}
	if p.failure == nil {
		began := time.Now()
		p.failure = p.ask(ctx, &view.(*game.View).Board)
		p.took = time.Since(began)
	}
	if p.failure != nil {
		return nil, p.failure
	}
	return &p.orders, nil
}

// start makes any fault before the bot's name one of starting, which ranks
// below all others.
func (p *program) start(ctx context.Context, view *game.View) (err error) {
	if p.process, err = p.command.StartLines(maxLine); err == nil {
		_, err = p.exchange(ctx, appendGreeting(p.text[:0], view), p.startLimit)
	}
	if fault, ok := errors.AsType[*env.Fault](err); ok {
		return &env.Fault{Kind: env.FaultStart, Detail: fault.Detail}
	}
	return err
}

func (p *program) ask(ctx context.Context, board *game.Board) error {
	line, err := p.exchange(ctx, appendMap(p.text[:0], board), p.turnLimit)
	if err != nil {
		return err
	}
	if p.numbers, err = parseNumbers(line, p.numbers); err != nil {
		return p.process.Fail(env.FaultNonsense, "its answer is not moves: %v", err)
	}
	parseMoves(p.numbers, board, &p.orders)
	return nil
}

// exchange starts the bot's clock once all is sent, as the original does.
func (p *program) exchange(ctx context.Context, text []byte, limit time.Duration) ([]byte, error) {
	p.text = text
	if err := p.process.Send(ctx, text, limit); err != nil {
		return nil, err
	}
	return p.process.Receive(ctx, limit)
}

func (p *program) Took() time.Duration { return p.took }

func (p *program) Finish(env.View, float64) { p.Close() }

func (p *program) Close() error {
	if p.process == nil {
		return nil
	}
	return p.process.Close()
}

func (p *program) Stderr() []byte {
	if p.process == nil {
		return nil
	}
	return p.process.Stderr()
}
