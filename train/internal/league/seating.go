package league

import (
	"fmt"
	"slices"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
)

// start begins a new game, unless the only opponent allowed is an outside program of
// which enough are running.
func (s *Games) start(g *game) error {
	// Seeds from 2^52 up are apart from any that a user is likely to evaluate on,
	// and still fit in a float64.
	const firstSeed = 1 << 52
	rivals, ok := s.drawRivals()
	if !ok {
		return nil
	}
	at := Seating{LearnerSeat: s.random.IntN(s.seats), Began: s.round.Update, Recorded: s.round.RecordAll || s.toRecord > 0, Taught: s.round.Taught}
	s.toRecord = max(s.toRecord-1, 0)
	if err := s.seat(g, slices.Insert(rivals, at.LearnerSeat, nil), at); err != nil {
		return err
	}
	clear(s.memoryOf(g))
	s.group.Reset(g.env, firstSeed+s.random.Uint64()%firstSeed)
	return nil
}

// drawRivals fills all seats but one. Weak rivals change what is best, so half of the tables
// are mixed, and at the others all rivals are the same.
func (s *Games) drawRivals() (rivals []*Member, ok bool) {
	mixed := s.seats > 2 && s.random.IntN(2) == 0
	var rival *Member
	for i := range s.seats - 1 {
		if i == 0 || mixed {
			if rival, ok = s.drawRival(mixed); !ok {
				return nil, false
			}
		}
		rivals = append(rivals, rival)
	}
	return rivals, true
}

// drawRival returns nil for the learner itself.
func (s *Games) drawRival(mixed bool) (rival *Member, ok bool) {
	wanted, named := &s.setup.League, s.round.League.Named
	if s.round.League.Attack.UnderWay {
		return s.snapshot, true
	}
	if len(named) > 0 && s.random.Float64() < wanted.Share {
		if mixed { // a rival that is always beaten still takes ships and ground
			rival = named[s.random.IntN(len(named))]
		} else {
			rival = draw(named, &s.random)
		}
		if !rival.isProgram() || s.gamesWithPrograms() < wanted.Programs {
			return rival, true
		}
		if wanted.Share == 1 {
			return nil, false
		}
	}
	if s.random.Float64() < wanted.Past {
		return s.snapshot, true
	}
	return nil, true
}

func (m *Member) isOutside() bool { return m != nil && m.Agent.Outside }
func (m *Member) isBatched() bool { return m != nil && m.Agent.Batched }

// isProgram reports whether each of its seats takes a process.
func (m *Member) isProgram() bool { return m.isOutside() && !m.isBatched() }

func (s *Games) gamesWithPrograms() (count int) {
	for _, g := range s.games {
		if slices.ContainsFunc(g.owners, (*Member).isProgram) {
			count++
		}
	}
	return count
}

func (s *Games) seat(g *game, owners []*Member, at Seating) (err error) {
	g.owners, g.Seating, g.faulted = owners, at, false
	g.env.SetRecording(at.Recorded)
	// A teacher may cost as much as the learner, so it keeps to one seat once it only steadies PPO.
	teachAll := at.Began < s.setup.ImitationUpdates()
	for seat, owner := range owners {
		var player, teacher env.Player
		switch {
		case owner != nil && owner.Network == nil:
			if player, err = s.lend(g, &owner.Agent); err != nil {
				return fmt.Errorf("%s: %w", owner.Name, err)
			}
		case owner == nil && at.Taught && s.setup.TeacherAgent != nil && (teachAll || seat == at.LearnerSeat):
			if teacher, err = s.lend(g, s.setup.TeacherAgent); err != nil {
				return fmt.Errorf("teacher.agent: %w", err)
			}
		}
		g.env.Seat(seat, player)
		g.env.Advise(seat, teacher)
	}
	return nil
}

type playerKind struct {
	agent *agents.Agent
	rules env.Rules
}

// loan is a player that a game has taken from the idle ones.
type loan struct {
	playerKind
	player env.Player
}

func (s *Games) lend(g *game, agent *agents.Agent) (player env.Player, err error) {
	kind := playerKind{agent, g.rules}
	if waiting := s.idle[kind]; len(waiting) > 0 {
		player, s.idle[kind] = waiting[len(waiting)-1], waiting[:len(waiting)-1]
	} else if player, err = agent.NewPlayer(g.rules); err != nil {
		return nil, err
	}
	g.lent = append(g.lent, loan{kind, player})
	return player, nil
}

func (s *Games) unseat(g *game) {
	for _, lent := range g.lent {
		s.idle[lent.playerKind] = append(s.idle[lent.playerKind], lent.player)
	}
	g.owners, g.lent = nil, g.lent[:0]
}
