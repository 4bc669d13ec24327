package train

import (
	"context"
	"fmt"
	"slices"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// shard owns some of a run's games and one random stream. What it does in an
// update depends on those and on the weights alone, never on who runs it.
type shard struct {
	index    int
	settings *Settings
	random   rng.Stream
	tables   []*table
	past     *member // the past self that new games meet
	teacher  *member // nil if there is none
	bench    bench

	live    *env.Buffers
	choices policy.Choices // for the rows of live
	rows    []int32        // scratch
	rivals  []*member      // scratch

	rollout
	recordNext bool // record the next game that starts
	finished   []finishedGame
	faults     []error
	recorded   []recordedGame

	gradient []float32
	stats    policy.Stats
	err      error
}

// round is what the trainer tells every shard about an update.
type round struct {
	schedule
	update    int
	learner   *policy.Policy
	anchor    *policy.Policy // nil if it has no weight
	league    *league
	recordAll bool
}

func newShard(index int, s *Settings, variants []env.Config, teacher *member, weights int) (*shard, error) {
	live, err := variants[0].NewBuffers(s.PPO.Games)
	if err != nil {
		return nil, err
	}
	rows, units := live.Rows(), live.Layout.Units
	created := &shard{
		index: index, settings: s, random: s.shardRandom(index), teacher: teacher, bench: bench{},
		live:     live,
		choices:  policy.Choices{Actions: make([]int32, rows*units), LogProbs: make([]float32, rows*units), Values: make([]float32, rows)},
		rollout:  newRollout(s, live.Layout, rows),
		gradient: make([]float32, weights),
	}
	if s.Credit.Units {
		created.choices.UnitValues = make([]float32, rows*units)
	}
	seats := variants[0].Rules.Spec().Seats
	for game := range s.PPO.Games {
		config := s.tableConfig(variants, index, game)
		e, err := env.New(config, live.Slice(game*seats, (game+1)*seats))
		if err != nil {
			return nil, err
		}
		created.tables = append(created.tables, &table{env: e, rules: config.Rules, firstRow: game * seats, seats: seats})
	}
	return created, nil
}

func (s *Settings) shardRandom(shard int) rng.Stream {
	return rng.New(s.Seed, shardStream, uint64(shard))
}

func (s *Settings) tableConfig(variants []env.Config, shard, table int) env.Config {
	return variants[variantOf(shard*s.PPO.Games+table, len(variants)-1, s.Vary.Share)]
}

// variantOf spreads the variants evenly over the tables; 0 is the plain rules.
func variantOf(table, variants int, share float64) int {
	before, through := int(float64(table)*share), int(float64(table+1)*share)
	if through == before || variants == 0 {
		return 0
	}
	return 1 + before%variants
}

func (s *shard) setContext(ctx context.Context) {
	for _, t := range s.tables {
		t.env.SetContext(ctx)
	}
}

// collect plays the turns of one update and estimates their advantages.
func (s *shard) collect(w *worker, r *round) error {
	s.finished, s.faults, s.recorded = s.finished[:0], nil, nil
	s.reset()
	s.choosePast(r)
	for range s.settings.PPO.Horizon {
		if err := s.playTurn(w, r); err != nil {
			return err
		}
	}
	if err := s.act(w, r.learner, s.actingRows(nil)); err != nil {
		return err
	}
	s.weigh(r)
	return nil
}

// choosePast keeps one past self for a few updates, so that its seats can share
// a batch.
func (s *shard) choosePast(r *round) {
	const updatesPerRival = 8
	if s.past == nil || (r.update+s.index)%updatesPerRival == 0 {
		s.past = troublesome(r.league.past, &s.random)
	}
}

func (s *shard) playTurn(w *worker, r *round) error {
	for _, t := range s.tables {
		if !t.playing {
			if err := s.deal(t, r); err != nil {
				return err
			}
		}
	}
	if err := s.actRivals(w); err != nil {
		return err
	}
	if err := s.act(w, r.learner, s.actingRows(nil)); err != nil {
		return err
	}
	first := len(s.steps)
	for _, row := range s.rows {
		s.store(row)
	}
	for _, t := range s.tables {
		if err := s.advance(t); err != nil {
			return err
		}
	}
	return s.settle(w, r, first)
}

// actingRows lists the acting seats of a rival, or of the learner for nil.
func (s *shard) actingRows(rival *member) []int32 {
	s.rows = s.rows[:0]
	for _, t := range s.tables {
		for seat := 0; t.playing && seat < t.seats; seat++ {
			if s.live.Acting[t.firstRow+seat] && t.owner(seat) == rival {
				s.rows = append(s.rows, int32(t.firstRow+seat))
			}
		}
	}
	return s.rows
}

func (s *shard) act(w *worker, p *policy.Policy, rows []int32) error {
	if len(rows) == 0 {
		return nil
	}
	network, err := w.network(p, false)
	if err != nil {
		return err
	}
	if err := network.Act(s.live, rows, &s.random, s.choices); err != nil {
		if cause := findNaN(s.live, rows); cause != "" {
			return fmt.Errorf("%s: %w", cause, err)
		}
		return err
	}
	return nil
}

// actRivals chooses for the rivals that are networks; the others are players.
func (s *shard) actRivals(w *worker) error {
	s.rivals = s.rivals[:0]
	for _, t := range s.tables {
		if !t.playing || t.rival == nil || t.rival.network == nil || slices.Contains(s.rivals, t.rival) {
			continue
		}
		s.rivals = append(s.rivals, t.rival)
		if err := s.act(w, t.rival.network, s.actingRows(t.rival)); err != nil {
			return fmt.Errorf("%s: %w", t.rival.Name, err)
		}
	}
	return nil
}

// learn computes the gradient of this shard's part of a minibatch.
func (s *shard) learn(w *worker, r *round, step int, loss policy.Loss) error {
	parts := s.settings.PPO.Minibatches
	minibatch := step % parts
	if minibatch == 0 {
		rng.Shuffle(&s.random, s.order)
	}
	rows := s.order[minibatch*len(s.order)/parts : (minibatch+1)*len(s.order)/parts]
	if len(rows) == 0 {
		clear(s.gradient)
		s.stats = policy.Stats{}
		return nil
	}
	network, err := w.network(r.learner, false)
	if err == nil && r.anchor != nil {
		loss.Anchor, err = w.network(r.anchor, true)
	}
	if err != nil {
		return err
	}
	samples := s.samples
	if r.Lesson {
		samples.Actions = nil
	}
	s.stats, err = network.Gradient(samples, rows, loss, s.gradient)
	return err
}
