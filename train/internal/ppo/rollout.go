package ppo

import (
	"cmp"
	"slices"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// Envs is a vector of games, with a row in its buffers for each seat. Some seats are
// the learner's; who has the others is its own affair.
type Envs interface {
	Buffers() *env.Buffers
	// Prepare starts a game wherever none is under way, and fills in the opponents' choices.
	Prepare(w *Worker, choices policy.Choices) error
	// Acting lists the rows in which the learner is to act. It is valid until the next call.
	Acting() []int32
	// Step plays a turn of every game.
	Step(choices policy.Choices) error
	// Seat says whose a row is.
	Seat(row int32) (game *env.Env, seat int)
}

// Shard collects and learns from one part of each batch. What it does depends on its
// games, its random stream and the weights alone, never on the worker that runs it.
type Shard struct {
	config  *Config
	envs    Envs
	random  *rng.Stream
	choices policy.Choices // for each row of envs

	// The rest is the rollout: the learner's steps since the last update, in the order played.
	steps   []step
	samples policy.Samples
	credit  *unitCredit // nil unless units are credited apart
	next    []future    // by row
	kept    []int32     // the steps to learn from
	cut     []int32     // scratch
}

// RolloutStats are sums over the steps of a rollout.
type RolloutStats struct {
	Steps, Kept         int
	Advantages, Returns Moments
	NaN                 string // names a number in it that is not finite, if there is one
}

// Add adds those of the next shard.
func (r *RolloutStats) Add(other RolloutStats) {
	r.Steps, r.Kept, r.NaN = r.Steps+other.Steps, r.Kept+other.Kept, cmp.Or(r.NaN, other.NaN)
	r.Advantages, r.Returns = r.Advantages.plus(other.Advantages), r.Returns.plus(other.Returns)
}

// NewShard makes room for a rollout of some games, which may share its random stream.
func NewShard(config *Config, envs Envs, random *rng.Stream) *Shard {
	layout, rows := envs.Buffers().Layout, envs.Buffers().Rows()
	most, units := rows*config.PPO.Horizon, layout.Units
	s := &Shard{
		config: config, envs: envs, random: random, steps: make([]step, 0, most), next: make([]future, rows),
		choices: policy.Choices{Actions: make([]int32, rows*units), LogProbs: make([]float32, rows*units), Values: make([]float32, rows)},
		samples: policy.Samples{Obs: env.NewBuffers(layout, 0, most), Actions: make([]int32, most*units), LogProbs: make([]float32, most*units)},
	}
	outcomes := most
	if config.Credit.Units {
		s.credit, s.choices.UnitValues = newUnitCredit(layout, rows, most, config.Credit.Radius), make([]float32, rows*units)
		s.samples.ByUnit, outcomes = true, most*units
	}
	s.samples.Advantages, s.samples.Returns = make([]float32, outcomes), make([]float32, outcomes)
	if config.HasTeacher() {
		s.samples.Labels = make([]int32, most*units)
	}
	return s
}

// Rollout plays the turns of one update, and estimates their advantages.
func (s *Shard) Rollout(w *Worker, round *Round) (RolloutStats, error) {
	if s.steps = s.steps[:0]; s.credit != nil {
		s.credit.reset()
	}
	for range s.config.PPO.Horizon {
		if err := s.playTurn(w, round); err != nil {
			return RolloutStats{}, err
		}
	}
	// The games go on, so the values at the rollout's edge stand for what follows.
	edge := s.envs.Acting()
	if err := s.act(w, round, edge); err != nil {
		return RolloutStats{}, err
	}
	stats := s.computeAdvantages(edge, round.Shaping)
	if stats.Steps, stats.Kept = len(s.steps), len(s.kept); !isFinite(stats.Advantages.Squares) {
		stats.NaN = s.findNaN()
	}
	return stats, nil
}

func (s *Shard) act(w *Worker, round *Round, rows []int32) error {
	return w.Act(round.Policy, s.envs.Buffers(), rows, s.random, s.choices)
}

func (s *Shard) playTurn(w *Worker, round *Round) error {
	if err := s.envs.Prepare(w, s.choices); err != nil {
		return err
	}
	rows, first := s.envs.Acting(), len(s.steps)
	if err := s.act(w, round, rows); err != nil {
		return err
	}
	for _, row := range rows {
		s.storeChoice(row)
	}
	if err := s.envs.Step(s.choices); err != nil {
		return err
	}
	for i := first; i < len(s.steps); i++ {
		s.storeOutcome(i, round.Shaping)
	}
	return s.bootstrapTruncated(w, round, first)
}

// storeChoice begins a step, with a row's observation and what the policy made of it.
func (s *Shard) storeChoice(row int32) {
	live := s.envs.Buffers()
	index, units := len(s.steps), live.Layout.Units
	from, to := live.Observation(int(row)), s.samples.Obs.Observation(index)
	copy(to.Features, from.Features)
	copy(to.Scalars, from.Scalars)
	copy(to.Mask, from.Mask)
	copy(s.samples.Actions[index*units:][:units], s.choices.Actions[int(row)*units:])
	copy(s.samples.LogProbs[index*units:][:units], s.choices.LogProbs[int(row)*units:])
	if s.credit != nil {
		copy(s.credit.row(s.credit.values, index), s.unitValues(row))
	}
	s.steps = append(s.steps, step{row: row, value: s.choices.Values[row]})
}

func (s *Shard) unitValues(row int32) []float32 { return s.credit.row(s.choices.UnitValues, int(row)) }

// storeOutcome ends a step that has just been played, with its reward and the teacher's labels.
func (s *Shard) storeOutcome(index int, shaping float32) {
	live, taken := s.envs.Buffers(), &s.steps[index]
	taken.reward, taken.result = live.Reward[taken.row], float32(s.config.ResultWeight*live.RowTerms(int(taken.row))[0])
	if shaping != 1 {
		taken.reward = taken.result + float32(shaping*(taken.reward-taken.result))
	}
	switch {
	case live.Terminated[taken.row]:
		taken.end = terminated
	case live.Truncated[taken.row]:
		taken.end = truncated
	}
	game, seat := s.envs.Seat(taken.row)
	if c := s.credit; c != nil {
		c.credits = game.Credit(c.credits, seat)
		c.ends = append(c.ends, len(c.credits))
	}
	if units := live.Layout.Units; s.samples.Labels != nil {
		labels := s.samples.Labels[index*units:][:units]
		for unit := copy(labels, game.Advice(seat)); unit < units; unit++ {
			labels[unit] = -1
		}
	}
}

// bootstrapTruncated values the last observations of the games that the last turn cut short.
func (s *Shard) bootstrapTruncated(w *Worker, round *Round, first int) error {
	s.cut = s.cut[:0]
	for _, taken := range s.steps[first:] {
		if taken.end == truncated {
			s.cut = append(s.cut, taken.row)
		}
	}
	if err := s.act(w, round, s.cut); err != nil {
		return err
	}
	for i := first; i < len(s.steps); i++ {
		if taken := &s.steps[i]; taken.end == truncated {
			if taken.finalValue = s.choices.Values[taken.row]; s.credit != nil {
				s.credit.final[i] = slices.Clone(s.unitValues(taken.row))
			}
		}
	}
	return nil
}
