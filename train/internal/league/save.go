package league

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// SavedShard is a shard between two updates, as checkpoints and messages hold it.
type SavedShard struct {
	Random   uint64
	Past     int // the ID of the snapshot that new games meet
	ToRecord int
	Tables   []SavedGame
}

// SavedGame is a game in progress, which is restored by playing it again.
type SavedGame struct {
	Game      []byte // empty if a new one is to start
	Owners    []int  // the ID in each seat
	Rival     int    // what 0.1.0 stored instead: the ID in all seats but the learner's
	Seating   Seating
	Decisions []savedDecision
	Memory    []float32
}

func (g *SavedGame) ownerOf(seat int) int {
	switch {
	case seat < len(g.Owners):
		return g.Owners[seat]
	case seat == g.Seating.LearnerSeat:
		return Nobody
	}
	return g.Rival
}

type savedDecision struct {
	Turn, Seat int
	Decision   env.Decision
}

// Save returns the state of the games.
func (s *Games) Save() (SavedShard, error) {
	saved := SavedShard{Random: uint64(s.random), Past: idOf(s.snapshot), ToRecord: s.toRecord, Tables: make([]SavedGame, len(s.games))}
	for i, g := range s.games {
		if !g.playing() || g.rules.Spec().Unrepeatable || slices.ContainsFunc(g.owners, (*Member).isOutside) { // it would not repeat
			continue
		}
		moves, err := g.env.Save()
		if err != nil {
			return saved, err
		}
		saved.Tables[i] = SavedGame{Game: moves, Seating: g.Seating, Decisions: decisionsOf(g.env.Record()), Memory: slices.Clone(s.memoryOf(g))}
		for _, owner := range g.owners {
			saved.Tables[i].Owners = append(saved.Tables[i].Owners, idOf(owner))
		}
	}
	return saved, nil
}

// Random is the state of the shard's random stream, which learning moves on too.
func (s *Games) Random() uint64 { return uint64(s.random) }

func decisionsOf(record *env.Record) (decisions []savedDecision) {
	if record == nil {
		return nil
	}
	for turn, moves := range record.Turns {
		for seat, move := range moves {
			if move.Decision != nil {
				decisions = append(decisions, savedDecision{turn, seat, *move.Decision})
			}
		}
	}
	return decisions
}

func (s *Games) restore(saved SavedShard, l *League) error {
	s.random, s.snapshot, s.toRecord = rng.Stream(saved.Random), l.Member(saved.Past), saved.ToRecord
	for i, g := range s.games {
		at := saved.Tables[i]
		if len(at.Game) == 0 {
			continue
		}
		owners := make([]*Member, s.seats)
		for seat := range owners {
			owners[seat] = l.Member(at.ownerOf(seat))
		}
		if err := s.seat(g, owners, at.Seating); err != nil {
			return err
		}
		if err := g.env.Restore(at.Game); err != nil && g.rules.Spec().Outside && g.env.Err() == nil {
			s.unseat(g) // its user has mended it since
			continue
		} else if err != nil {
			return err
		}
		copy(s.memoryOf(g), at.Memory)
		for _, d := range at.Decisions {
			if !g.Recorded || uint(d.Turn) >= uint(g.env.Turn()) || uint(d.Seat) >= uint(s.seats) {
				return errors.New("a saved decision is not of its game")
			}
			g.env.Record().Turns[d.Turn][d.Seat].Decision = &d.Decision
		}
	}
	return nil
}

// Check reports why a state that comes from elsewhere cannot be one of this run's.
func (saved *SavedShard) Check(setup *Setup, update, shard int, l *League) error {
	if len(saved.Tables) != setup.PPO.Games {
		return fmt.Errorf("it has %d games, not %d", len(saved.Tables), setup.PPO.Games)
	}
	known, seats := l.knows(saved.Past), setup.Env(update, shard, 0).Rules.Spec().Seats
	for _, at := range saved.Tables {
		for seat := 0; len(at.Game) > 0 && seat < seats; seat++ {
			known = known && l.knows(at.ownerOf(seat)) && uint(at.Seating.LearnerSeat) < uint(seats)
		}
	}
	if !known {
		return errors.New("it has an opponent that is not in the league, or a seat that is not in the game")
	}
	return nil
}

// Check reports why results that come from elsewhere cannot be those of a shard in a round.
func (r *Results) Check(setup *Setup, round Round, shard int) error {
	impossible := func(m Meeting) bool {
		return !round.League.knows(m.Opponent) || m.Score < 0 || m.Score > 1 || math.IsNaN(m.Score)
	}
	for _, game := range r.Finished {
		if game.Turns < 0 || slices.ContainsFunc(game.Meetings, impossible) {
			return fmt.Errorf("it has an impossible result: %+v", game)
		}
	}
	for _, recorded := range r.Recorded {
		if recorded.Game < 0 || recorded.Game >= setup.PPO.Games {
			return fmt.Errorf("it has no game %d", recorded.Game)
		}
		if err := env.CheckTurns(recorded.Turns, setup.Env(round.Update, shard, recorded.Game).Rules); err != nil {
			return err
		}
	}
	return nil
}
