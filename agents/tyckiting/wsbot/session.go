package wsbot

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/salvo/salvo/agents/internal/host"
	"github.com/salvo/salvo/agents/tyckiting/wire"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/env/tyckiting/original"
)

const (
	lingerTime    = 50 * time.Millisecond // the exitTime of a program that has shown that it stays
	startAnswerBy = time.Second           // for a program known to answer "start"
)

var errTimeUp = errors.New("time is up")

// session is one process in one game.
type session struct {
	program *program
	rules   *tyckiting.Rules

	listener *wire.Listener
	process  *host.Process
	conn     *wire.Conn // nil until it has joined
	narrator *wire.Narrator
	failure  error // why the session has ended

	pace
	took time.Duration
}

// end, if there is a reason, leaves nothing running.
func (s *session) end(reason error) {
	if reason == nil || s.failure != nil {
		return
	}
	s.failure = reason
	if s.process != nil {
		s.process.Close()
	}
	if s.listener != nil {
		s.listener.Close()
	}
}

func (s *session) begin(ctx context.Context, view *tyckiting.View, seed uint64) (err error) {
	if s.listener, err = wire.Listen("", 0); err != nil {
		return err
	}
	s.process, err = s.program.command.Fill(map[string]string{
		"host": "127.0.0.1", "port": strconv.Itoa(s.listener.Port()), "seed": strconv.FormatUint(seed>>33, 10),
	}).Start()
	if err != nil {
		return err
	}
	join, err := s.awaitJoin(ctx, view.Seat)
	if err != nil {
		return err
	}
	s.program.startup.Succeeded()
	var roster original.Roster
	own, other, bots := view.Seat, 1-view.Seat, s.rules.Bots
	roster[own], roster[other] = join.Team(own, own*bots, bots), original.NewTeam("opponent", other, other*bots, bots)
	s.conn, s.narrator = join.Conn, wire.NewNarrator(s.rules, &roster, own, seed)
	s.conn.Send(s.narrator.Start(view))
	return s.pauseAfterStart(ctx)
}

// awaitJoin greets every connection, since a program may probe the port first.
func (s *session) awaitJoin(ctx context.Context, seat int) (wire.Arrival, error) {
	deadline, undone := host.NewDeadline(s.program.startup.Limit()), "connect"
	if !s.program.command.Mentions("port") {
		undone += " (the command needs {port}, to tell it where)"
	}
	for {
		select {
		case arrival := <-s.listener.Inbox():
			switch {
			case arrival.Kind == wire.Opened:
				arrival.Conn.Send(wire.Connected(seat, s.rules))
				undone = "join"
			case arrival.Problem != nil && arrival.Kind != wire.Ignored:
				return arrival, s.process.Fail(env.FaultNonsense, "before it joined: %v", arrival.Problem)
			case arrival.Kind == wire.Joined:
				return arrival, nil
			}
		case <-s.process.Exited():
			return wire.Arrival{}, s.process.Fail(env.FaultStart, "it ended with %s, and did not %s", s.process.Status(), undone)
		case <-deadline.C:
			if deadline.Passed() {
				s.program.startup.Hung()
				return wire.Arrival{}, s.process.Fail(env.FaultStart, "it had %v, and did not %s", deadline, undone)
			}
		case <-ctx.Done():
			return wire.Arrival{}, ctx.Err()
		}
	}
}

// pauseAfterStart keeps an answer to "start" from passing for one to round 0.
// The original always waits 200 ms; here only a program's first game does.
func (s *session) pauseAfterStart(ctx context.Context) error {
	pause := s.program.startPause
	if s.program.answersStart.Load() {
		pause = max(pause, startAnswerBy)
	} else if s.program.ignoresStart.Load() {
		return nil
	}
	answer, err := s.nextActions(ctx, host.NewDeadline(pause))
	s.program.answersStart.Store(err == nil)
	if errors.Is(err, errTimeUp) {
		s.program.ignoresStart.Store(true)
		return nil
	}
	if err == nil && answer.Problem == nil {
		s.stored = &answer.Actions
	}
	return err
}

// nextActions returns the next "actions" message, valid or not, or errTimeUp.
func (s *session) nextActions(ctx context.Context, deadline *host.Deadline) (wire.Request, error) {
	for {
		var arrival wire.Arrival
		select {
		case arrival = <-s.listener.Inbox(): // what has come counts, even if this goroutine is late
		default:
			select {
			case arrival = <-s.listener.Inbox():
			case <-deadline.C:
				if deadline.Passed() {
					return wire.Request{}, errTimeUp
				}
				continue
			case <-ctx.Done():
				return wire.Request{}, ctx.Err()
			}
		}
		switch {
		case arrival.Conn != s.conn:
		case arrival.Kind == wire.Acted:
			return arrival.Request, nil
		case arrival.Kind == wire.Joined:
			s.conn.Refuse("Already started")
		case arrival.Kind == wire.Spectated:
			s.conn.Refuse("Already in play")
		case arrival.Kind == wire.Ignored:
			s.ignored = arrival.Problem
		case arrival.Problem != nil:
			return wire.Request{}, s.process.Fail(env.FaultNonsense, "in round %d: %v", s.round, arrival.Problem)
		case s.process.Wait(s.program.exitTime):
			return wire.Request{}, s.process.Fail(env.FaultCrash, "it ended with %s in round %d", s.process.Status(), s.round)
		default:
			return wire.Request{}, s.process.Fail(env.FaultCrash, "it closed its connection in round %d", s.round)
		}
	}
}

func (s *session) finish(final *tyckiting.View, score float64) {
	s.conn.Send(s.narrator.Events(final))
	s.conn.Send(s.narrator.End(score))
	s.listener.Close()
	s.program.echoesIDs.Store(s.idsChange && s.mayEcho())
	patience := s.program.exitTime
	if s.program.lingers.Load() {
		patience = lingerTime
	}
	s.program.lingers.Store(!s.process.Wait(patience))
	s.end(env.ErrDone)
}
