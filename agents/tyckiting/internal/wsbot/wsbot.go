// Package wsbot plays a Space Tyckiting client, unchanged, by acting as its
// server: on a loopback port of its own, with a new process for each game.
package wsbot

import (
	"context"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/salvo/salvo/agents/internal/host"
	"github.com/salvo/salvo/agents/tyckiting/internal/wire"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tyckiting"
)

// lingerTime is the time to exit for a program that has shown that it stays.
const lingerTime = 50 * time.Millisecond

// program is a command, and what its games so far have shown of its habits. All
// players of one agent share it.
type program struct {
	command    host.Command
	joinTime   time.Duration
	startPause time.Duration
	hangTime   time.Duration // of further silence, after the silent rounds

	ignoresStart atomic.Bool // it was given the pause after "start", and said nothing
	answersStart atomic.Bool
	echoesIDs    atomic.Bool // its roundId was the round's in its last whole game
	lingers      atomic.Bool // it did not exit after its last game
}

// Open is the agents.Scheme's.
func Open(line string) (func(env.Rules) (env.Player, error), error) {
	command, err := host.Parse(line)
	if err != nil {
		return nil, err
	}
	shared := &program{command: command, joinTime: host.StartLimit, startPause: wire.StartPause, hangTime: 3 * time.Second}
	return func(rules env.Rules) (env.Player, error) {
		own := *rules.(*tyckiting.Rules)
		own.NoWait = true // true of how it is served, whatever the rules say
		return &host.Player{Protocol: &client{program: shared, rules: &own}}, nil
	}, nil
}

// client is a [host.Protocol]. All but its program and rules is of one game.
type client struct {
	program *program
	rules   *tyckiting.Rules

	listener *wire.Listener
	process  *host.Process
	conn     *wire.Conn // nil until it has joined
	encoder  *wire.Encoder
	pace
}

func (c *client) Start(seed uint64) (*host.Process, error) {
	listener, err := wire.Listen("", 0, nil)
	if err != nil {
		return nil, err
	}
	process, err := c.program.command.Fill(map[string]string{
		"host": "127.0.0.1", "port": strconv.Itoa(listener.Port()), "seed": strconv.FormatUint(seed>>33, 10),
	}).Start()
	if err != nil {
		listener.Close()
		return nil, err
	}
	process.OnClose(listener.Close)
	*c = client{program: c.program, rules: c.rules, listener: listener, process: process, pace: pace{idsChange: c.program.echoesIDs.Load()}}
	return process, nil
}

func (c *client) Ask(ctx context.Context, _ *host.Process, view env.View) (env.Orders, error) {
	orders, err := c.playRound(ctx, view.(*tyckiting.View))
	if err == nil && orders == nil {
		return nil, host.ErrTimeUp
	}
	return orders, err
}

func (c *client) End(process *host.Process, final env.View, score float64) {
	c.conn.Send(c.encoder.Events(final.(*tyckiting.View)))
	c.conn.Send(c.encoder.End(score))
	c.listener.Close()
	c.program.echoesIDs.Store(c.idsChange && c.mayEcho())
	patience := host.ExitLimit
	if c.program.lingers.Load() {
		patience = lingerTime
	}
	c.program.lingers.Store(!process.Wait(patience))
}
