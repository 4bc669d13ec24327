package ppo

import (
	"cmp"
	"slices"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// Envs is a vector of games, with a row in its buffers for each seat. Some seats are
// the learner's; who has the others is its own affair. In a run it is league.Games.
type Envs interface {
	Buffers() *env.Buffers
	// Memory is the state of each row's policy, if the learner has a memory.
	Memory() []float32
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
	open    []int32     // by row, the step that its rewards go to, or noStep
	taught  int         // steps that have labels
	kept    []int32     // the steps to learn from
	weights []float32   // of the advantages in the loss
	cut     []int32     // scratch
	memory  []float32   // scratch
}

// RolloutStats are sums over the steps of a rollout.
type RolloutStats struct {
	Steps, Kept, Taught int
	Ends, Choices       int     // of episodes, and by units
	Squares             float64 // of the rewards
	Advantages, Returns Moments
	Credited            Moments // the advantages once units have shared them
	NaN                 string  // names a number in it that is not finite, if there is one
}

// Add adds those of the next shard.
func (r *RolloutStats) Add(other RolloutStats) {
	r.Steps, r.Kept, r.Taught, r.NaN = r.Steps+other.Steps, r.Kept+other.Kept, r.Taught+other.Taught, cmp.Or(r.NaN, other.NaN)
	r.Advantages, r.Returns = r.Advantages.plus(other.Advantages), r.Returns.plus(other.Returns)
	r.Ends, r.Choices, r.Squares, r.Credited = r.Ends+other.Ends, r.Choices+other.Choices, r.Squares+other.Squares, r.Credited.plus(other.Credited)
}

const noStep = -1

// NewShard makes room for a rollout of some games, which may share its random stream.
func NewShard(config *Config, envs Envs, random *rng.Stream) *Shard {
	layout, rows := envs.Buffers().Layout, envs.Buffers().Rows()
	most, units := rows*config.PPO.Horizon, layout.Units
	s := &Shard{
		config: config, envs: envs, random: random, steps: make([]step, 0, most), next: make([]future, rows), open: make([]int32, rows),
		choices: policy.Choices{Actions: make([]int32, rows*units), LogProbs: make([]float32, rows*units), Values: make([]float32, rows)},
		samples: policy.Samples{Obs: env.NewBuffers(layout, 0, most), Actions: make([]int32, most*units), LogProbs: make([]float32, most*units)},
	}
	if size := len(envs.Memory()) / rows; size > 0 {
		s.choices.Memory, s.samples.Memory, s.samples.Previous = envs.Memory(), make([]float32, most*size), make([]int32, most)
	}
	outcomes := most
	if config.Credit.Units {
		s.credit, s.choices.UnitValues = newUnitCredit(layout, rows, most, config.Credit.Radius), make([]float32, rows*units)
		s.samples.ByUnit, outcomes = true, most*units
	}
	s.samples.Advantages, s.samples.Returns, s.weights = make([]float32, outcomes), make([]float32, outcomes), make([]float32, outcomes)
	if config.HasTeacher() {
		s.samples.Labels = make([]int32, most*units)
	}
	return s
}

// Rollout plays the turns of one update, and estimates their advantages.
func (s *Shard) Rollout(w *Worker, round *Round) (RolloutStats, error) {
	if s.steps, s.taught = s.steps[:0], 0; s.credit != nil {
		s.credit.reset()
	}
	for row := range s.open {
		s.open[row] = noStep
	}
	for range s.config.PPO.Horizon {
		if err := s.playTurn(w, round); err != nil {
			return RolloutStats{}, err
		}
	}
	// The games go on, so the values at the rollout's edge stand for what follows.
	edge := s.envs.Acting()
	if err := s.evaluate(w, round, edge); err != nil {
		return RolloutStats{}, err
	}
	for row, index := range s.open {
		if index != noStep && !s.envs.Buffers().Acting[row] {
			s.steps[index].end = waiting
		}
	}
	return s.summarise(s.computeAdvantages(edge, round)), nil
}

func (s *Shard) summarise(stats RolloutStats) RolloutStats {
	for _, taken := range s.steps {
		if stats.Squares += float64(float64(taken.reward) * float64(taken.reward)); taken.end == terminated || taken.end == truncated {
			stats.Ends++
		}
	}
	for _, logProb := range s.samples.LogProbs[:len(s.steps)*s.samples.Obs.Layout.Units] {
		if logProb < 0 {
			stats.Choices++
		}
	}
	if stats.Steps, stats.Kept, stats.Taught = len(s.steps), len(s.kept), s.taught; !isFinite(stats.Advantages.Squares) {
		stats.NaN = s.findNaN()
	}
	return stats
}

// evaluate sets the values of some rows, and leaves their memory as it is.
func (s *Shard) evaluate(w *Worker, round *Round, rows []int32) error {
	choices := s.choices
	if choices.Memory != nil && len(rows) > 0 {
		s.memory = append(s.memory[:0], choices.Memory...)
		choices.Memory = s.memory
	}
	return w.act(round.Policy, learning, s.envs.Buffers(), rows, s.random, choices)
}

func (s *Shard) playTurn(w *Worker, round *Round) error {
	if err := s.envs.Prepare(w, s.choices); err != nil {
		return err
	}
	rows, first := s.envs.Acting(), len(s.steps)
	for _, row := range rows {
		s.storeObservation(row)
	}
	if err := w.act(round.Policy, learning, s.envs.Buffers(), rows, s.random, s.choices); err != nil {
		return err
	}
	if err := s.envs.Step(s.choices); err != nil {
		return err
	}
	for i := first; i < len(s.steps); i++ {
		s.storeChoice(i)
	}
	return s.storeRewards(w, round)
}

// copyRow copies between two slices that have rows of one width.
func copyRow[T any](to []T, toRow int, from []T, fromRow int32, width int) {
	copy(to[toRow*width:][:width], from[int(fromRow)*width:])
}

// storeObservation begins a step.
func (s *Shard) storeObservation(row int32) {
	live, stored, index := s.envs.Buffers(), s.samples.Obs, len(s.steps)
	l := &live.Layout
	copyRow(stored.Features, index, live.Features, row, l.Features())
	copyRow(stored.Scalars, index, live.Scalars, row, l.Scalars())
	copyRow(stored.Mask, index, live.Mask, row, l.Units*l.Actions)
	copyRow(stored.Secrets, index, live.Secrets, row, l.Secrets)
	if s.samples.Memory != nil {
		copyRow(s.samples.Memory, index, s.choices.Memory, row, len(s.choices.Memory)/len(s.open))
		s.samples.Previous[index] = s.open[row]
	}
	s.steps, s.open[row] = append(s.steps, step{row: row}), int32(index)
}

// storeChoice adds to a step that has just been played what the policy and any teacher chose.
func (s *Shard) storeChoice(index int) {
	row, units := s.steps[index].row, s.samples.Obs.Layout.Units
	copyRow(s.samples.Actions, index, s.choices.Actions, row, units)
	copyRow(s.samples.LogProbs, index, s.choices.LogProbs, row, units)
	s.steps[index].value = s.choices.Values[row]
	if c := s.credit; c != nil {
		game, seat := s.envs.Seat(row)
		copyRow(c.values, index, s.choices.UnitValues, row, units)
		c.credits = game.Credit(c.credits, seat)
		c.ends = append(c.ends, len(c.credits))
	}
	if s.samples.Labels != nil {
		game, seat := s.envs.Seat(row)
		labels := s.samples.Labels[index*units:][:units]
		advised := copy(labels, game.Advice(seat))
		for unit := advised; unit < units; unit++ {
			labels[unit] = -1
		}
		s.taught += min(advised, 1)
	}
}

func (s *Shard) unitValues(row int32) []float32 { return s.credit.row(s.choices.UnitValues, int(row)) }

// storeRewards pays each seat's last step, which may be some turns back in a game of turns.
func (s *Shard) storeRewards(w *Worker, round *Round) error {
	live := s.envs.Buffers()
	s.cut = s.cut[:0]
	for row, index := range s.open {
		if index == noStep {
			continue
		}
		taken, result := &s.steps[index], float32(s.config.ResultWeight*live.RowTerms(row)[0])
		taken.reward, taken.result = taken.reward+(result+float32(round.Shaping*(live.Reward[row]-result))), taken.result+result
		switch {
		case live.Terminated[row]:
			taken.end, s.open[row] = terminated, noStep
		case live.Truncated[row]:
			taken.end, s.cut = truncated, append(s.cut, int32(row))
		}
	}
	// A game that was cut short is worth the value of its last observation.
	err := s.evaluate(w, round, s.cut)
	for _, row := range s.cut {
		index := s.open[row]
		if s.steps[index].finalValue, s.open[row] = s.choices.Values[row], noStep; s.credit != nil {
			s.credit.final[int(index)] = slices.Clone(s.unitValues(row))
		}
	}
	return err
}
