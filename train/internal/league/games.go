package league

import (
	"context"
	"errors"
	"fmt"
	"slices"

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
	idle    idlePlayers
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

	playing bool
	Seating
	opponent *Member      // nil in self-play
	faulted  bool         // its first fault has been reported
	players  []env.Player // the opponent's, unless it is a network
	teachers []env.Player
}

// Seating is what a checkpoint needs to know of a game besides its moves.
type Seating struct {
	LearnerSeat int // an opponent has all the others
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
	Opponent, Turns int
	Rated           bool    // it was not cut short
	Score           float64 // the learner's
}

// owner is the opponent in a seat, or nil for the learner.
func (g *game) owner(seat int) *Member {
	if seat == g.LearnerSeat {
		return nil
	}
	return g.opponent
}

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
		if g.playing && !slices.Contains(s.results.InUse, idOf(g.opponent)) {
			s.results.InUse = append(s.results.InUse, idOf(g.opponent))
		}
	}
	return s.results
}

// SetContext lets a cancelled context interrupt outside programs. Other games always
// finish their update, which keeps a resumed run exact.
func (s *Games) SetContext(ctx context.Context, l *League) {
	if l.hasOutside() {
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
		for seat := 0; g.playing && seat < s.seats; seat++ {
			if s.buffers.Acting[g.firstRow+seat] && g.owner(seat) == owner {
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
		if !g.playing {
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
		if !g.playing || g.opponent == nil || g.opponent.Network == nil || slices.Contains(s.opponents, g.opponent) {
			continue
		}
		s.opponents = append(s.opponents, g.opponent)
		if err := w.Act(g.opponent.Network, s.buffers, s.actingRows(g.opponent), &s.random, choices); err != nil {
			return fmt.Errorf("%s: %w", g.opponent.Name, err)
		}
	}
	return nil
}

// start begins a new game, unless the only opponent allowed is an outside program of
// which enough are running.
func (s *Games) start(g *game) error {
	// Seeds from 2^52 up are apart from any that a user is likely to evaluate on,
	// and still fit in a float64.
	const firstSeed = 1 << 52
	opponent, ok := s.chooseOpponent()
	if !ok {
		return nil
	}
	at := Seating{LearnerSeat: s.random.IntN(s.seats), Began: s.round.Update, Recorded: s.round.RecordAll || s.toRecord > 0, Taught: s.round.Taught}
	s.toRecord = max(s.toRecord-1, 0)
	if err := s.seat(g, opponent, at); err != nil {
		return err
	}
	clear(s.memoryOf(g))
	s.group.Reset(g.env, firstSeed+s.random.Uint64()%firstSeed)
	return nil
}

func (s *Games) chooseOpponent() (opponent *Member, ok bool) {
	wanted, named := &s.setup.League, s.round.League.Named
	if s.seats == 1 {
		return nil, true
	}
	if s.round.League.Attack.UnderWay {
		return s.snapshot, true
	}
	if len(named) > 0 && s.random.Float64() < wanted.Share {
		opponent = draw(named, &s.random)
		if !opponent.Agent.Outside || opponent.Agent.Batched || s.outsideGames() < wanted.Programs {
			return opponent, true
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

func (s *Games) outsideGames() (count int) {
	for _, g := range s.games {
		if g.playing && g.opponent != nil && g.opponent.Agent.Outside && !g.opponent.Agent.Batched {
			count++
		}
	}
	return count
}

func (s *Games) seat(g *game, opponent *Member, at Seating) (err error) {
	g.opponent, g.Seating, g.playing, g.faulted = opponent, at, true, false
	g.env.SetRecording(at.Recorded)
	for seat := range s.seats {
		var player, teacher env.Player
		switch owner := g.owner(seat); {
		case owner != nil && owner.Network == nil:
			if player, err = s.idle.take(&owner.Agent, g.rules); err != nil {
				return fmt.Errorf("%s: %w", owner.Name, err)
			}
			g.players = append(g.players, player)
		case owner == nil && at.Taught && s.setup.TeacherAgent != nil:
			if teacher, err = s.idle.take(s.setup.TeacherAgent, g.rules); err != nil {
				return fmt.Errorf("teacher.agent: %w", err)
			}
			g.teachers = append(g.teachers, teacher)
		}
		g.env.Seat(seat, player)
		g.env.Advise(seat, teacher)
	}
	return nil
}

// Step implements [ppo.Envs].
func (s *Games) Step(choices policy.Choices) error {
	units := s.buffers.Layout.Units
	for _, g := range s.games {
		if len(g.players) > 0 && g.opponent.Agent.Batched {
			g.env.Announce()
		}
	}
	for _, g := range s.games {
		if g.playing && !g.env.Done() {
			if err := s.group.Step(g.env, choices.Actions[g.firstRow*units:][:s.seats*units]); err != nil {
				return s.blame(g, err)
			}
			s.noteDecisions(g, choices)
			s.noteFault(g)
		}
	}
	if err := s.group.Wait(); err != nil {
		return err
	}
	for index, g := range s.games {
		if g.playing && g.env.Done() {
			s.results.Finished = append(s.results.Finished, g.outcome())
			if s.unseat(g); g.Recorded {
				s.results.Recorded = append(s.results.Recorded, s.recording(index))
			}
		}
	}
	return nil
}

func (s *Games) blame(g *game, err error) error {
	if len(g.players) > 0 {
		return fmt.Errorf("in a game against %s: %w", g.opponent.Name, err)
	}
	return err
}

func (s *Games) noteFault(g *game) {
	for seat := 0; len(g.players) > 0 && !g.faulted && seat < s.seats; seat++ {
		if fault := g.env.Fault(seat); fault != nil {
			s.results.Faults, g.faulted = append(s.results.Faults, fmt.Sprint(g.opponent.Name, ": ", fault)), true
		}
	}
}

func (g *game) outcome() Outcome {
	outcome := Outcome{Opponent: idOf(g.opponent), Turns: g.env.Turn()}
	if state := g.env.State(); !state.Active(g.LearnerSeat) {
		outcome.Rated, outcome.Score = true, state.Score(g.LearnerSeat)
	}
	return outcome
}

func (s *Games) unseat(g *game) {
	for _, player := range g.players {
		s.idle.put(&g.opponent.Agent, g.rules, player)
	}
	for _, teacher := range g.teachers {
		s.idle.put(s.setup.TeacherAgent, g.rules, teacher)
	}
	g.players, g.teachers, g.playing = g.players[:0], g.teachers[:0], false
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
