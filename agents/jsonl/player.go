package jsonl

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/internal/host"
	"github.com/salvo/salvo/env"
)

const (
	maxLine   = 4 << 20
	turnLimit = 5 * time.Second
	exitLimit = time.Second // to save its state, once its input has ended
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
	startup := host.NewStartup()
	return func(rules env.Rules) (env.Player, error) {
		game, err := env.Lookup(rules.Spec().Game)
		if err != nil {
			return nil, err
		}
		return &player{command: command, startup: startup, turnLimit: turnLimit, game: game, rules: rules}, nil
	}, nil
}

// player starts its process when it is first asked to act. After a fault it
// gives that fault for the rest of the game, and starts afresh in the next.
type player struct {
	command   host.Command
	startup   *host.Startup
	turnLimit time.Duration
	game      *env.Game
	rules     env.Rules

	process *host.Lines // nil until the first Act, and after a Reset that finds it ended
	seed    uint64
	turn    int
	fault   *env.Fault
	took    time.Duration
	text    bytes.Buffer
}

func (p *player) Reset(seed uint64) {
	p.seed, p.turn, p.fault = seed, 0, nil
	if p.process == nil {
		return
	}
	p.process.ClearStderr()
	if p.process.Wait(0) {
		p.process.Close()
		p.process = nil
	}
}

func (p *player) Act(ctx context.Context, view env.View) (env.Orders, error) {
	p.took = 0
	if p.fault != nil {
		return nil, p.fault
	}
	reused := p.turn == 0 && p.process != nil
	orders, err := p.ask(ctx, view)
	if fault, ok := errors.AsType[*env.Fault](err); ok && reused && fault.Kind == env.FaultCrash && p.process.Succeeded() {
		p.process = nil // it plays one game a process, and was still on its way out
		orders, err = p.ask(ctx, view)
	}
	p.fault, _ = errors.AsType[*env.Fault](err)
	p.turn++
	return orders, err
}

func (p *player) ask(ctx context.Context, view env.View) (env.Orders, error) {
	if p.process == nil {
		if err := p.launch(ctx); err != nil {
			return nil, err
		}
	}
	messages := []any{startMessage{"start", uint32(p.seed)}, turnMessage{"turn", p.turn, view}}
	if p.turn > 0 {
		messages = messages[1:]
	}
	text, err := p.encode(messages...)
	if err != nil {
		return nil, err
	}
	began := time.Now()
	line, err := p.process.Exchange(ctx, text, p.turnLimit)
	p.took = time.Since(began)
	if err != nil {
		return nil, err
	}
	orders, err := parseOrders(p.game, p.turn, line)
	if err != nil {
		return nil, p.process.Fail(env.FaultNonsense, "it answered turn %d with %s: %v", p.turn, host.Excerpt(line), err)
	}
	return orders, nil
}

func (p *player) launch(ctx context.Context) error {
	hello, err := p.encode(helloMessage{"hello", version, p.game.Name, p.game.Version, p.rules})
	if err != nil {
		return err
	}
	if p.process, err = p.command.StartLines(maxLine); err != nil {
		return err
	}
	line, err := p.process.Exchange(ctx, hello, p.startup.Limit())
	if fault, ok := errors.AsType[*env.Fault](err); ok {
		if fault.Kind == env.FaultTimeout {
			p.startup.Hung()
		}
		return &env.Fault{Kind: env.FaultStart, Detail: "it did not answer hello: " + fault.Detail}
	} else if err != nil {
		return err
	}
	if err := checkGreeting(line); err != nil {
		return p.process.Fail(env.FaultStart, "it answered hello with %s: %v", host.Excerpt(line), err)
	}
	p.startup.Succeeded()
	return nil
}

func (p *player) encode(messages ...any) ([]byte, error) {
	p.text.Reset()
	for _, message := range messages {
		if err := json.NewEncoder(&p.text).Encode(message); err != nil {
			return nil, fmt.Errorf("writing %s as JSON: %w", p.game.Name, err)
		}
	}
	return p.text.Bytes(), nil
}

func (p *player) Finish(final env.View, score float64) {
	if p.process == nil || p.fault != nil || p.turn == 0 {
		return
	}
	if text, err := p.encode(endMessage{"end", score, final}); err == nil {
		_ = p.process.Send(context.Background(), text, p.turnLimit) // the game is over: a failure only means a new process
	}
}

func (p *player) Took() time.Duration { return p.took }

func (p *player) Stderr() []byte {
	if p.process == nil {
		return nil
	}
	return p.process.Stderr()
}

func (p *player) Close() error {
	if p.process != nil {
		p.process.Dismiss(exitLimit)
	}
	return nil
}
