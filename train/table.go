package train

import (
	"errors"
	"fmt"

	"github.com/salvo/salvo/env"
)

// table is one of a shard's games, and who sits at it.
type table struct {
	env             *env.Env
	rules           env.Rules
	firstRow, seats int

	playing bool
	seating
	rival    *member      // nil in self-play
	faulted  bool         // its first fault has been reported
	players  []env.Player // the rival's, unless it is a network
	teachers []env.Player
}

// seating is what a checkpoint needs to know of a game besides its moves.
type seating struct {
	LearnerSeat int // a rival has all the others
	Began       int // the update
	Recorded    bool
	Taught      bool
}

// finishedGame is what the league and the metrics need to know of a game.
type finishedGame struct {
	rival *member
	turns int
	rated bool    // it was not cut short
	score float64 // the learner's
}

// owner is the rival in a seat, or nil for the learner.
func (t *table) owner(seat int) *member {
	if seat == t.LearnerSeat {
		return nil
	}
	return t.rival
}

// deal starts a new game at a table. The table stays empty if the only rival
// allowed is an outside program of which enough are running.
func (s *shard) deal(t *table, r *round) error {
	// Seeds from 2^52 up are apart from any that a user is likely to evaluate on,
	// and still fit in a float64.
	const firstSeed = 1 << 52
	rival, ok := s.chooseRival(r.league, t.seats)
	if !ok {
		return nil
	}
	at := seating{LearnerSeat: s.random.IntN(t.seats), Began: r.update, Recorded: r.recordAll || s.recordNext, Taught: r.Imitation > 0}
	s.recordNext = false
	if err := s.seat(t, rival, at); err != nil {
		return err
	}
	t.env.Reset(firstSeed + s.random.Uint64()%firstSeed)
	return nil
}

func (s *shard) chooseRival(l *league, seats int) (rival *member, ok bool) {
	wanted := &s.settings.League
	if seats == 1 {
		return nil, true
	}
	if len(l.named) > 0 && s.random.Float64() < wanted.Share {
		rival = troublesome(l.named, &s.random)
		if !rival.agent.Outside || s.outsideGames() < wanted.Programs {
			return rival, true
		}
		if wanted.Share == 1 {
			return nil, false
		}
	}
	if s.random.Float64() < wanted.Past {
		return s.past, true
	}
	return nil, true
}

func (s *shard) outsideGames() int {
	count := 0
	for _, t := range s.tables {
		if t.playing && t.rival != nil && t.rival.agent.Outside {
			count++
		}
	}
	return count
}

func (s *shard) seat(t *table, rival *member, at seating) error {
	t.rival, t.seating, t.playing, t.faulted = rival, at, true, false
	t.env.SetRecording(at.Recorded)
	for seat := range t.seats {
		var player env.Player
		if owner := t.owner(seat); owner != nil && owner.network == nil {
			var err error
			if player, err = s.bench.take(owner, t.rules); err != nil {
				return fmt.Errorf("%s: %w", owner.Name, err)
			}
			t.players = append(t.players, player)
		}
		t.env.Seat(seat, player)
		if err := s.seatTeacher(t, seat); err != nil {
			return fmt.Errorf("teacher.agent: %w", err)
		}
	}
	return nil
}

func (s *shard) seatTeacher(t *table, seat int) (err error) {
	var teacher env.Player
	if t.Taught && s.teacher != nil && t.owner(seat) == nil {
		if teacher, err = s.bench.take(s.teacher, t.rules); err != nil {
			return err
		}
		t.teachers = append(t.teachers, teacher)
	}
	t.env.Advise(seat, teacher)
	return nil
}

// advance plays a turn at a table, and clears it if that ends the game.
func (s *shard) advance(t *table) error {
	if !t.playing {
		return nil
	}
	if !t.env.Done() {
		units := s.live.Layout.Units
		if err := t.env.Step(s.choices.Actions[t.firstRow*units:][:t.seats*units]); err != nil {
			return err
		}
		s.noteDecisions(t)
		s.noteFault(t)
	}
	if !t.env.Done() {
		return nil
	}
	s.finished = append(s.finished, t.outcome())
	s.clear(t)
	if t.Recorded {
		s.recorded = append(s.recorded, t.recordedGame())
	}
	return nil
}

func (s *shard) noteFault(t *table) {
	for seat := 0; len(t.players) > 0 && !t.faulted && seat < t.seats; seat++ {
		if fault := t.env.Fault(seat); fault != nil {
			s.faults, t.faulted = append(s.faults, fmt.Errorf("%s: %w", t.rival.Name, fault)), true
		}
	}
}

func (t *table) outcome() finishedGame {
	game := finishedGame{rival: t.rival, turns: t.env.Turn()}
	if state := t.env.State(); !state.Active(t.LearnerSeat) {
		game.rated, game.score = true, state.Score(t.LearnerSeat)
	}
	return game
}

func (s *shard) clear(t *table) {
	for _, player := range t.players {
		s.bench.put(t.rival, t.rules, player)
	}
	for _, teacher := range t.teachers {
		s.bench.put(s.teacher, t.rules, teacher)
	}
	t.players, t.teachers, t.playing = t.players[:0], t.teachers[:0], false
}

// bench holds players between games, as they may be costly to make.
type bench map[benchKey][]env.Player

type benchKey struct {
	rival *member
	rules env.Rules
}

func (b bench) take(rival *member, rules env.Rules) (env.Player, error) {
	key := benchKey{rival, rules}
	waiting := b[key]
	if len(waiting) == 0 {
		return rival.agent.NewPlayer(rules)
	}
	b[key] = waiting[:len(waiting)-1]
	return waiting[len(waiting)-1], nil
}

func (b bench) put(rival *member, rules env.Rules, player env.Player) {
	key := benchKey{rival, rules}
	b[key] = append(b[key], player)
}

// close ends every outside program.
func (s *shard) close() error {
	for _, t := range s.tables {
		s.clear(t)
	}
	var errs []error
	for _, players := range s.bench {
		for _, player := range players {
			errs = append(errs, env.ClosePlayer(player))
		}
	}
	clear(s.bench)
	return errors.Join(errs...)
}
