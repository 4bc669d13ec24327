package wsbot

import (
	"context"
	"errors"

	"github.com/salvo/salvo/agents/internal/host"
	"github.com/salvo/salvo/agents/tyckiting/internal/wire"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tyckiting"
)

const (
	// A program may let this many rounds in a row pass in silence. The next one
	// waits until it answers or counts as hung.
	silentRounds = 2
	// Lateness in this many rounds of a game is reported.
	lateRounds = 10
)

// pace tells which message answers the present round. The original never reads
// roundId, so a client may put any number there; most echo the round's.
type pace struct {
	round  int
	stored *tyckiting.Orders // the last valid list that came in time
	owed   int               // rounds told and not answered

	lastID     int
	identified bool // lastID is set
	idsChange  bool // until then, an old id may be a constant one
	idsLead    bool // an id was above its round, so ids are no echo
	idsLag     bool // an answer with an old id was the only one, so ids are no echo

	late, silent int
	ignored      error // the last message of no known type
}

// settles takes note of a valid message, and reports whether it is the answer to
// the present round, as opposed to a late or a second answer to an earlier one.
func (p *pace) settles(id int) bool {
	p.idsChange = p.idsChange || p.identified && id != p.lastID
	p.idsLead = p.idsLead || id > p.round
	p.lastID, p.identified = id, true
	if p.mayEcho() && (id == p.round || p.idsChange) {
		return id == p.round
	}
	return p.owed <= 0
}

func (p *pace) mayEcho() bool { return !p.idsLead && !p.idsLag }

// playRound tells of a round, and returns the list that the original would hold
// when it resolves the next.
func (c *client) playRound(ctx context.Context, view *tyckiting.View) (env.Orders, error) {
	c.round = view.Round
	c.owed++
	c.conn.Send(c.encoder.Events(view))

	heard, err := c.awaitAnswer(ctx, c.process.Clock(wire.RoundTime(c.rules)))
	switch {
	case !errors.Is(err, host.ErrTimeUp):
		c.owed, c.silent = 0, 0
		return c.orders(), err
	case heard: // it is a round behind, or owes nothing after all
		c.idsLag = c.idsLag || c.late == 0
		c.owed, c.silent = 0, 0
		return c.orders(), c.noteLate()
	}
	c.silent++
	lastChance := c.round == c.rules.MaxCount-1 && (c.silent > 1 || c.stored == nil)
	if c.silent > silentRounds || lastChance {
		return c.awaitLife(ctx)
	}
	return c.orders(), c.noteLate()
}

func (c *client) awaitAnswer(ctx context.Context, clock *host.Clock) (heard bool, err error) {
	for ; ; heard = true {
		answer, err := c.nextActions(ctx, clock)
		if err != nil {
			return heard, err
		}
		if c.owed--; c.owed < 0 && c.late == 0 && c.round <= 2 {
			c.program.ignoresStart.Store(false) // its answer to "start" may have missed the pause
		}
		if answer.Problem != nil {
			return true, c.process.Fault(env.FaultNonsense, "its answer to round %d is invalid: %v", c.round, answer.Problem)
		}
		c.stored = &answer.Actions
		if c.settles(answer.Round) {
			return true, nil
		}
	}
}

// awaitLife tells a slow program from a hung one. What it hears is too late for
// this round, and counts for the next.
func (c *client) awaitLife(ctx context.Context) (env.Orders, error) {
	limit, inTime := max(c.program.hangTime, wire.RoundTime(c.rules)), c.orders()
	answer, err := c.nextActions(ctx, c.process.Clock(limit))
	switch since := c.round + 1 - c.silent; {
	case errors.Is(err, host.ErrTimeUp) && c.ignored != nil:
		return nil, c.process.Fail(env.FaultNonsense, "it sent no actions from round %d on, and %v", since, c.ignored)
	case errors.Is(err, host.ErrTimeUp):
		return nil, c.process.Fail(env.FaultTimeout, "it hung: no answer from round %d on, nor in %v more", since, limit)
	case err != nil:
		return nil, err
	case answer.Problem == nil:
		c.stored = &answer.Actions
	}
	c.owed, c.silent = c.owed-1, 0
	return inTime, c.noteLate()
}

func (c *client) noteLate() error {
	if c.late++; c.late != lateRounds {
		return nil
	}
	return c.process.Fault(env.FaultTimeout, "it missed the %v of rules.loopTime in %d rounds", wire.RoundTime(c.rules), lateRounds)
}

// orders is nil, not a nil pointer, until a list has come.
func (c *client) orders() env.Orders {
	if c.stored == nil {
		return nil
	}
	return c.stored
}
