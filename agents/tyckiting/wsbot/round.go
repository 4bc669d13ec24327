package wsbot

import (
	"context"
	"errors"
	"time"

	"github.com/salvo/salvo/agents/internal/host"
	"github.com/salvo/salvo/agents/tyckiting/wire"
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

// passingFault costs one round, in which the team repeats its last list. The
// process plays on, as it would on the original server.
type passingFault struct{ *env.Fault }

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
func (s *session) playRound(ctx context.Context, view *tyckiting.View) (env.Orders, error) {
	s.round = view.Round
	s.owed++
	began := time.Now()
	defer func() { s.took = time.Since(began) }()
	s.conn.Send(s.narrator.Events(view))

	heard, err := s.awaitAnswer(ctx, host.NewDeadline(wire.RoundTime(s.rules)))
	switch {
	case !errors.Is(err, errTimeUp):
		s.owed, s.silent = 0, 0
		return s.orders(), err
	case heard: // it is a round behind, or owes nothing after all
		s.idsLag = s.idsLag || s.late == 0
		s.owed, s.silent = 0, 0
		return s.orders(), s.noteLate()
	}
	s.silent++
	lastChance := s.round == s.rules.MaxCount-1 && (s.silent > 1 || s.stored == nil)
	if s.silent > silentRounds || lastChance {
		return s.awaitLife(ctx)
	}
	return s.orders(), s.noteLate()
}

func (s *session) awaitAnswer(ctx context.Context, deadline *host.Deadline) (heard bool, err error) {
	for ; ; heard = true {
		answer, err := s.nextActions(ctx, deadline)
		if err != nil {
			return heard, err
		}
		if s.owed--; s.owed < 0 && s.late == 0 && s.round <= 2 {
			s.program.ignoresStart.Store(false) // its answer to "start" may have missed the pause
		}
		if answer.Problem != nil {
			return true, passingFault{s.process.Fault(env.FaultNonsense, "its answer to round %d is invalid: %v", s.round, answer.Problem)}
		}
		s.stored = &answer.Actions
		if s.settles(answer.Round) {
			return true, nil
		}
	}
}

// awaitLife tells a slow program from a hung one. What it hears is too late for
// this round, and counts for the next.
func (s *session) awaitLife(ctx context.Context) (env.Orders, error) {
	limit, inTime := max(s.program.hangTime, wire.RoundTime(s.rules)), s.orders()
	answer, err := s.nextActions(ctx, host.NewDeadline(limit))
	switch since := s.round + 1 - s.silent; {
	case errors.Is(err, errTimeUp) && s.ignored != nil:
		return nil, s.process.Fail(env.FaultNonsense, "it sent no actions from round %d on, and %v", since, s.ignored)
	case errors.Is(err, errTimeUp):
		return nil, s.process.Fail(env.FaultTimeout, "it hung: no answer from round %d on, nor in %v more", since, limit)
	case err != nil:
		return nil, err
	case answer.Problem == nil:
		s.stored = &answer.Actions
	}
	s.owed, s.silent = s.owed-1, 0
	return inTime, s.noteLate()
}

func (s *session) noteLate() error {
	if s.late++; s.late != lateRounds {
		return nil
	}
	return passingFault{s.process.Fault(env.FaultTimeout, "it missed the %v of rules.loopTime in %d rounds", wire.RoundTime(s.rules), lateRounds)}
}

// orders is nil, not a nil pointer, until a list has come.
func (s *session) orders() env.Orders {
	if s.stored == nil {
		return nil
	}
	return s.stored
}
