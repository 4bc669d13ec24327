// Package wsbot plays a Space Tyckiting client, unchanged, by acting as its
// server: on a loopback port of its own, with a new process for each game.
//
// Importing the package registers the agents named exec:COMMAND for that game.
package wsbot

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/internal/host"
	"github.com/salvo/salvo/agents/tyckiting/wire"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tyckiting"
)

func init() {
	agents.RegisterScheme(agents.Scheme{
		Game:     tyckiting.Name,
		Prefix:   "exec",
		Argument: "COMMAND",
		About:    "a client of the original WebSocket protocol; {host} and {port} tell it where to connect",
		Open:     open,
	})
}

// program is a command, and what its games so far have shown of its habits. All
// players of one agent share it.
type program struct {
	command    host.Command
	startup    *host.Startup
	startPause time.Duration
	hangTime   time.Duration // of further silence, after the silent rounds
	exitTime   time.Duration // to save its state after a game, or to finish its stack trace

	ignoresStart atomic.Bool // it was given the pause after "start", and said nothing
	answersStart atomic.Bool
	echoesIDs    atomic.Bool // its roundId was the round's in its last whole game
	lingers      atomic.Bool // it did not exit after its last game
}

func open(line string) (func(env.Rules) (env.Player, error), error) {
	command, err := host.Parse(line)
	if err != nil {
		return nil, err
	}
	shared := &program{command: command, startup: host.NewStartup(), startPause: wire.StartPause, hangTime: 3 * time.Second, exitTime: time.Second}
	return func(rules env.Rules) (env.Player, error) {
		own := *rules.(*tyckiting.Rules)
		own.NoWait = true // true of how it is served, whatever the rules say
		return &player{program: shared, rules: &own}, nil
	}, nil
}

// player starts its process when it is first asked to act, since only then is
// its seat known.
type player struct {
	program *program
	rules   *tyckiting.Rules
	seed    uint64
	session *session // nil until a game's first Act
}

func (p *player) Reset(seed uint64) {
	p.Close()
	p.seed, p.session = seed, nil
}

func (p *player) Act(ctx context.Context, view env.View) (env.Orders, error) {
	own := view.(*tyckiting.View)
	if p.session == nil {
		p.session = &session{program: p.program, rules: p.rules, pace: pace{idsChange: p.program.echoesIDs.Load()}}
		p.session.end(p.session.begin(ctx, own, p.seed))
	}
	p.session.took = 0
	if p.session.failure != nil {
		return nil, p.session.failure
	}
	orders, err := p.session.playRound(ctx, own)
	if passing, ok := errors.AsType[passingFault](err); ok {
		return nil, passing.Fault
	}
	p.session.end(err)
	return orders, err
}

func (p *player) Finish(final env.View, score float64) {
	if p.session != nil && p.session.failure == nil {
		p.session.finish(final.(*tyckiting.View), score)
	}
}

func (p *player) Took() time.Duration {
	if p.session == nil {
		return 0
	}
	return p.session.took
}

func (p *player) Stderr() []byte {
	if p.session == nil || p.session.process == nil {
		return nil
	}
	return p.session.process.Stderr()
}

func (p *player) Close() error {
	if p.session != nil {
		p.session.end(env.ErrDone)
	}
	return nil
}
