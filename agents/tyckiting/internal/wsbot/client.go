package wsbot

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/salvo/salvo/agents/internal/host"
	"github.com/salvo/salvo/agents/tyckiting/internal/wire"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/env/tyckiting/original"
)

// startAnswerBy is the pause after "start" for a program known to answer it.
const startAnswerBy = time.Second

func (c *client) Begin(ctx context.Context, _ *host.Process, seed uint64, given env.View) error {
	view := given.(*tyckiting.View)
	join, err := c.awaitJoin(ctx, view.Seat)
	if err != nil {
		return err
	}
	var roster original.Roster
	own, other, bots := view.Seat, 1-view.Seat, c.rules.Bots
	roster[own], roster[other] = join.Team(own, own*bots, bots), original.NewTeam("opponent", other, other*bots, bots)
	c.conn, c.encoder = join.Conn, wire.NewEncoder(c.rules, &roster, own, seed)
	c.conn.Send(c.encoder.Start(view))
	return c.pauseAfterStart(ctx)
}

// awaitJoin greets every connection, since a program may probe the port first.
func (c *client) awaitJoin(ctx context.Context, seat int) (wire.Arrival, error) {
	clock, undone := c.process.Clock(c.program.joinTime).UntilExit(), "connect"
	if !c.program.command.Mentions("port") {
		undone += " (the command needs {port}, to tell it where)"
	}
	for {
		switch arrival, err := host.Await(ctx, clock, c.listener.Inbox()); {
		case errors.Is(err, io.EOF):
			return arrival, c.process.Fail(env.FaultStart, "it ended with %s, and did not %s", c.process.Status(), undone)
		case errors.Is(err, host.ErrTimeUp):
			return arrival, c.process.Fail(env.FaultStart, "it had %v, and did not %s", clock, undone)
		case err != nil:
			return arrival, err
		case arrival.Kind == wire.Opened:
			arrival.Conn.Send(wire.Connected(seat, c.rules))
			undone = "join"
		case arrival.Problem != nil && arrival.Kind != wire.Ignored:
			return arrival, c.process.Fail(env.FaultStart, "before it joined: %v", arrival.Problem)
		case arrival.Kind == wire.Joined:
			return arrival, nil
		}
	}
}

// pauseAfterStart keeps an answer to "start" from passing for one to round 0.
// The original always waits 200 ms; here only a program's first game does.
func (c *client) pauseAfterStart(ctx context.Context) error {
	pause := c.program.startPause
	if c.program.answersStart.Load() {
		pause = max(pause, startAnswerBy)
	} else if c.program.ignoresStart.Load() {
		return nil
	}
	answer, err := c.nextActions(ctx, c.process.Clock(pause))
	c.program.answersStart.Store(err == nil)
	if errors.Is(err, host.ErrTimeUp) {
		c.program.ignoresStart.Store(true)
		return nil
	}
	if err == nil && answer.Problem == nil {
		c.stored = &answer.Actions
	}
	return err
}

// nextActions returns the next "actions" message, valid or not, or host.ErrTimeUp.
func (c *client) nextActions(ctx context.Context, clock *host.Clock) (wire.Request, error) {
	for {
		switch arrival, err := host.Await(ctx, clock, c.listener.Inbox()); {
		case err != nil:
			return wire.Request{}, err
		case arrival.Conn != c.conn:
		case arrival.Kind == wire.Acted:
			return arrival.Request, nil
		case arrival.Kind == wire.Joined:
			c.conn.Refuse("Already started")
		case arrival.Kind == wire.Spectated:
			c.conn.Refuse("Already in play")
		case arrival.Kind == wire.Ignored:
			c.ignored = arrival.Problem
		case arrival.Problem != nil:
			return wire.Request{}, c.process.Fail(env.FaultNonsense, "in round %d: %v", c.round, arrival.Problem)
		default:
			return wire.Request{}, c.process.Gone("connection")
		}
	}
}
