package train

import (
	"slices"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
)

// rollout is the learner's steps since the last update.
type rollout struct {
	steps   []step
	samples policy.Samples
	next    []future
	ledger  *ledger // nil unless units are credited apart
	order   []int32 // the steps to learn from

	advantages, returns moments
}

func newRollout(s *Settings, layout env.Layout, rows int) rollout {
	most, units := rows*s.PPO.Horizon, layout.Units
	r := rollout{
		steps: make([]step, 0, most), next: make([]future, rows),
		samples: policy.Samples{Obs: env.NewBuffers(layout, 0, most), Actions: make([]int32, most*units), LogProbs: make([]float32, most*units)},
	}
	outcomes := most
	if s.Credit.Units {
		r.ledger, r.samples.ByUnit, outcomes = newLedger(layout, rows, most, s.Credit.Radius), true, most*units
	}
	r.samples.Advantages, r.samples.Returns = make([]float32, outcomes), make([]float32, outcomes)
	if s.hasTeacher() {
		r.samples.Labels = make([]int32, most*units)
	}
	return r
}

func (r *rollout) reset() {
	if r.steps = r.steps[:0]; r.ledger != nil {
		r.ledger.reset()
	}
}

// store adds a row's observation and choice to the rollout.
func (s *shard) store(row int32) {
	index, units := len(s.steps), s.live.Layout.Units
	from, to := s.live.Observation(int(row)), s.samples.Obs.Observation(index)
	copy(to.Features, from.Features)
	copy(to.Scalars, from.Scalars)
	copy(to.Mask, from.Mask)
	copy(s.samples.Actions[index*units:][:units], s.choices.Actions[int(row)*units:])
	copy(s.samples.LogProbs[index*units:][:units], s.choices.LogProbs[int(row)*units:])
	if s.ledger != nil {
		copy(s.ledger.row(s.ledger.values, index), s.unitValues(row))
	}
	s.steps = append(s.steps, step{row: row, value: s.choices.Values[row]})
}

func (s *shard) unitValues(row int32) []float32 { return s.ledger.row(s.choices.UnitValues, int(row)) }

// settle gives the steps of the last turn, from the first on, their rewards,
// labels and endings.
func (s *shard) settle(w *worker, r *round, first int) error {
	s.rows = s.rows[:0]
	for i := first; i < len(s.steps); i++ {
		taken := &s.steps[i]
		taken.reward = s.reward(taken.row, r.Shaping)
		taken.result = float32(s.settings.Reward[0].Weight) * s.live.RowTerms(int(taken.row))[0]
		s.noteUnits(i)
		switch {
		case s.live.Terminated[taken.row]:
			taken.end = terminated
		case s.live.Truncated[taken.row]:
			taken.end = truncated
			s.rows = append(s.rows, taken.row)
		}
	}
	if err := s.act(w, r.learner, s.rows); err != nil {
		return err
	}
	for i := first; i < len(s.steps); i++ {
		if taken := &s.steps[i]; taken.end == truncated {
			taken.finalValue = s.choices.Values[taken.row]
			if s.ledger != nil {
				s.ledger.final[i] = slices.Clone(s.unitValues(taken.row))
			}
		}
	}
	return nil
}

// reward is a row's, with all but the result faded.
func (s *shard) reward(row int32, shaping float32) float32 {
	if shaping == 1 {
		return s.live.Reward[row]
	}
	result := float32(float32(s.settings.Reward[0].Weight) * s.live.RowTerms(int(row))[0])
	return result + float32(shaping*(s.live.Reward[row]-result))
}

// noteUnits keeps the credit and the teacher's labels for a step just played.
func (s *shard) noteUnits(step int) {
	seats, units, row := s.tables[0].seats, s.live.Layout.Units, int(s.steps[step].row)
	game, seat := s.tables[row/seats].env, row%seats
	if l := s.ledger; l != nil {
		l.credits = game.Credit(l.credits, seat)
		l.ends = append(l.ends, len(l.credits))
	}
	if s.samples.Labels != nil {
		labels := s.samples.Labels[step*units:][:units]
		for unit := copy(labels, game.Advice(seat)); unit < units; unit++ {
			labels[unit] = -1
		}
	}
}

// weigh turns the rewards into advantages and value targets, and picks the steps
// to learn from. The network has just acted on s.rows, at the rollout's edge.
func (s *shard) weigh(r *round) {
	if s.ledger != nil {
		s.weighUnits(r)
		return
	}
	for _, row := range s.rows {
		s.next[row] = future{value: s.choices.Values[row]}
	}
	ppo, count := &s.settings.PPO, len(s.steps)
	advantages, returns := s.samples.Advantages[:count], s.samples.Returns[:count]
	estimate(s.steps, s.next, float32(ppo.Gamma), float32(ppo.Lambda), advantages, returns)
	s.advantages, s.returns = momentsOf(advantages), momentsOf(returns)
	standardise(advantages, s.advantages, ppo.SpreadFloor)
	s.order = thin(s.order[:0], s.steps, advantages, returns, float32(ppo.Keep), &s.random)
}

func (s *shard) weighUnits(r *round) {
	l, ppo, credit := s.ledger, &s.settings.PPO, &s.settings.Credit
	for _, row := range s.rows {
		l.after[row] = outlook{values: s.unitValues(row)}
	}
	advantages := s.samples.Advantages[:len(s.steps)*l.units]
	l.estimate(s.steps, discounts{float32(ppo.Gamma), float32(ppo.Lambda), r.Shaping, float32(credit.Team)}, advantages, s.samples.Returns)
	s.advantages, s.returns = l.moments(advantages), l.moments(s.samples.Returns)
	l.share(advantages, float32(credit.Neighbours))
	standardise(advantages, l.moments(advantages), ppo.SpreadFloor)
	s.order = s.order[:0]
	for i := range s.steps {
		s.order = append(s.order, int32(i))
	}
}
