package league

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
	"github.com/salvo/salvo/train/internal/ppo"
)

// Games are one shard's games, with opponents seated at them. They are its [ppo.Envs].
type Games struct {
	setup   *Setup
	shard   int
	random  rng.Stream
	buffers *env.Buffers
	memory  []float32 // of each row's network
	seats   int
	games   []*game
	idle    map[playerKind][]env.Player // kept between games, as they may be costly to make
	group   env.Group

	round    Round
	snapshot *Member // the one that new games meet
	toRecord int     // so many of the next games that start
	results  Results

	rows      []int32   // scratch
	opponents []*Member // scratch
}

// game is an environment, and who sits at it.
type game struct {
	env      *env.Env
	rules    env.Rules
	firstRow int

	Seating
	owners  []*Member // by seat, with nil for the learner; empty between games
	faulted bool      // its first fault has been reported
	lent    []loan    // players for the teacher, and for the opponents that are not networks
}

// Seating is what a checkpoint needs to know of a game besides its moves.
type Seating struct {
	LearnerSeat int // the one that is scored; the learner may have others too
	Began       int // the update
	Recorded    bool
	Taught      bool
}

// Round is what the shards are told about the games of an update. [ppo.Round] tells them about its learning.
type Round struct {
	Update    int
	League    *League
	Taught    bool // the teacher advises in new games
	RecordAll bool
	Record    int // more games to record, among all the shards
}

// Results are what came of one shard's games in an update.
type Results struct {
	Finished []Outcome
	Faults   []string
	Recorded []Recording
	InUse    []int // the IDs of the opponents that it goes on with
}

// Outcome describes a finished game.
type Outcome struct {
	Turns    int
	Meetings []Meeting // one for each opponent's seat, unless the game was cut short
}

// Meeting is the learner's score against one opponent in one game.
type Meeting struct {
	Opponent int
	Score    float64
}

func (g *game) playing() bool { return len(g.owners) > 0 }

// Begin comes before each rollout. One snapshot is kept for a few updates, so that its
// seats can share a batch.
func (s *Games) Begin(round Round) {
	const updatesPerSnapshot = 8
	s.round, s.results = round, Results{}
	if target := round.League.Target(); target != nil {
		s.snapshot = target
	} else if s.snapshot == nil || (round.Update+s.shard)%updatesPerSnapshot == 0 {
		s.snapshot = draw(round.League.Past, &s.random)
	}
	shards := s.setup.ShardsAt(round.Update)
	s.toRecord += (round.Record + (round.Update+s.shard)%shards) / shards
}

// Results are those since Begin.
func (s *Games) Results() Results {
	s.results.InUse = []int{idOf(s.snapshot)}
	for _, g := range s.games {
		for _, owner := range g.owners {
			if !slices.Contains(s.results.InUse, idOf(owner)) {
				s.results.InUse = append(s.results.InUse, idOf(owner))
			}
		}
	}
	return s.results
}

// SetContext lets a cancelled context interrupt outside programs. Other games always
// finish their update, which keeps a resumed run exact.
func (s *Games) SetContext(ctx context.Context, l *League) {
	if slices.ContainsFunc(l.Named, (*Member).isOutside) {
		for _, g := range s.games {
			g.env.SetContext(ctx)
		}
	}
}

// Buffers implements [ppo.Envs].
func (s *Games) Buffers() *env.Buffers { return s.buffers }

// Memory implements [ppo.Envs].
func (s *Games) Memory() []float32 { return s.memory }

func (s *Games) memoryOf(g *game) []float32 {
	size := s.setup.MemorySize
	return s.memory[g.firstRow*size:][:s.seats*size]
}

// Seat implements [ppo.Envs].
func (s *Games) Seat(row int32) (*env.Env, int) {
	return s.games[int(row)/s.seats].env, int(row) % s.seats
}

// Acting implements [ppo.Envs].
func (s *Games) Acting() []int32 { return s.actingRows(nil) }

func (s *Games) actingRows(owner *Member) []int32 {
	s.rows = s.rows[:0]
	for _, g := range s.games {
		for seat, seated := range g.owners {
			if s.buffers.Acting[g.firstRow+seat] && seated == owner {
				s.rows = append(s.rows, int32(g.firstRow+seat))
			}
		}
	}
	return s.rows
}

// Prepare implements [ppo.Envs]. Opponents that are not networks are players, whom their
// environment asks.
func (s *Games) Prepare(w *ppo.Worker, choices policy.Choices) error {
	for _, g := range s.games {
		if !g.playing() {
			if err := s.start(g); err != nil {
				return err
			}
		}
	}
	if err := s.group.Wait(); err != nil {
		return err
	}
	s.opponents = s.opponents[:0]
	for _, g := range s.games {
		for _, owner := range g.owners {
			if owner == nil || owner.Network == nil || slices.Contains(s.opponents, owner) {
				continue
			}
			s.opponents = append(s.opponents, owner)
			if err := w.Act(owner.Network, s.buffers, s.actingRows(owner), &s.random, choices); err != nil {
				return fmt.Errorf("%s: %w", owner.Name, err)
			}
		}
	}
	return nil
}

// Step implements [ppo.Envs].
func (s *Games) Step(choices policy.Choices) error {
	units := s.buffers.Layout.Units
	for _, g := range s.games {
		if slices.ContainsFunc(g.owners, (*Member).isBatched) {
			g.env.Announce()
		}
	}
	for _, g := range s.games {
		if g.playing() && !g.env.Done() {
			if err := s.group.Step(g.env, choices.Actions[g.firstRow*units:][:s.seats*units]); err != nil {
				return g.blame(err)
			}
			s.noteDecisions(g, choices)
			s.noteFault(g)
		}
	}
	if err := s.group.Wait(); err != nil {
		return err
	}
	for index, g := range s.games {
		if g.playing() && g.env.Done() {
			s.results.Finished = append(s.results.Finished, g.outcome())
			if g.Recorded {
				s.results.Recorded = append(s.results.Recorded, s.recording(index))
			}
			s.unseat(g)
		}
	}
	return nil
}

func (g *game) blame(err error) error {
	var names []string
	for _, owner := range g.owners {
		if owner != nil && owner.Network == nil && !slices.Contains(names, owner.Name) {
			names = append(names, owner.Name)
		}
	}
	if len(names) == 0 {
		return err
	}
	return fmt.Errorf("in a game against %s: %w", strings.Join(names, " and "), err)
}

func (s *Games) noteFault(g *game) {
	for seat, owner := range g.owners {
		if owner != nil && !g.faulted && g.env.Fault(seat) != nil {
			s.results.Faults, g.faulted = append(s.results.Faults, fmt.Sprint(owner.Name, ": ", g.env.Fault(seat))), true
		}
	}
}

func (g *game) outcome() Outcome {
	outcome, state := Outcome{Turns: g.env.Turn()}, g.env.State()
	for seat, owner := range g.owners {
		if owner == nil || state.Active(g.LearnerSeat) {
			continue
		}
		meeting := Meeting{Opponent: owner.ID}
		if !state.Active(seat) {
			meeting.Score = float64(1+cmp.Compare(state.Score(g.LearnerSeat), state.Score(seat))) / 2
		}
		outcome.Meetings = append(outcome.Meetings, meeting)
	}
	return outcome
}

// Close ends every outside program.
func (s *Games) Close() (err error) {
	for _, g := range s.games {
		s.unseat(g)
	}
	for _, players := range s.idle {
		for _, player := range players {
			err = errors.Join(err, env.ClosePlayer(player))
		}
	}
	clear(s.idle)
	return err
}
