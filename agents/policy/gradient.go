package policy

import (
	"math"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/kernels"
)

// Samples is a rollout, indexed by the rows of Obs.
type Samples struct {
	Obs *env.Buffers // only Features, Scalars, Mask and a critic's Secrets are read
	// Actions and LogProbs are [rows, units]. A unit whose action is -1 adds
	// neither policy loss nor entropy, nor does any if Actions is nil.
	Actions  []int32
	LogProbs []float32
	// Advantages and Returns are [rows], or [rows, units] with ByUnit: each unit
	// then has a value of its own.
	Advantages, Returns []float32
	ByUnit              bool
	// Labels are the actions to imitate: nil, or [rows, units] with -1 for none.
	Labels []int32
	// Memory and Previous are as in a [Batch].
	Memory   []float32
	Previous []int32
}

// Loss weighs the terms of the loss: see [Network.Gradient].
type Loss struct {
	Clip, Entropy, Barrier, Value, Imitation float32
	// Anchor is nil, or another network for the same layout and number of seats.
	Anchor       *Network
	AnchorWeight float32
	Scale        float32
}

// Stats are plain sums, unweighted, so that those of several batches can be added.
type Stats struct {
	Seats  int
	Units  int // that had a choice and an action
	Values int // seats or, with Samples.ByUnit, units that had a choice
	Labels int // units that had a choice and a label
	Agreed int // labels that are their unit's likeliest action
	// KL is the estimate ratio - 1 - log(ratio), and Clipped counts the ratios that
	// are further than Loss.Clip from 1. All four are over Units.
	PolicyLoss, Entropy, KL, Clipped float64
	ValueLoss                        float64 // (value - return)² / 2, over Values
	ImitationLoss                    float64 // minus the log-probability, over Labels
	AnchorKL                         float64 // KL(anchor, network), over units that had a choice
}

// Add adds the sums of another batch.
func (s *Stats) Add(other Stats) {
	s.Seats += other.Seats
	s.Units += other.Units
	s.Values += other.Values
	s.Labels += other.Labels
	s.Agreed += other.Agreed
	s.PolicyLoss += other.PolicyLoss
	s.Entropy += other.Entropy
	s.KL += other.KL
	s.Clipped += other.Clipped
	s.ValueLoss += other.ValueLoss
	s.ImitationLoss += other.ImitationLoss
	s.AnchorKL += other.AnchorKL
}

// Gradient overwrites grad, which is laid out like [Policy.Weights], with the
// gradient of
//
//	Scale * (PolicyLoss - Entropy*entropy + Barrier*barrier + Value*ValueLoss + Imitation*ImitationLoss + AnchorWeight*AnchorKL)
//
// summed over the listed rows. PolicyLoss is PPO's clipped surrogate, with a
// ratio for each unit, and the barrier is minus the mean log-probability of its legal
// actions. The result depends on the order of the rows, but not on
// the network's capacity. For a loss of your own, see [Network.Backward].
//
// Imitation learns by it. Self-play has its own loss, in train/internal/ppo, and this is its oracle.
func (n *Network) Gradient(s Samples, rows []int32, loss Loss, grad []float32) (stats Stats, err error) {
	units := n.layout.Units
	batch := Batch{s.Obs, rows, s.Memory, s.Previous}
	if err := n.check(batch, s.room(units)); err != nil {
		return stats, err
	}
	valueSlope := func(miss float32) float32 {
		stats.Values, stats.ValueLoss = stats.Values+1, stats.ValueLoss+float64(float32(miss*miss/2))
		return loss.Scale * loss.Value * miss
	}
	err = n.Backward(batch, loss.Anchor, grad, func(seat *SeatOutput) {
		if stats.Seats++; !s.ByUnit {
			seat.ValueSlope = valueSlope(seat.Value - s.Returns[seat.Row])
		}
		for i := range seat.Units {
			unit := &seat.Units[i]
			place, outcome := seat.Row*units+unit.Index, seat.Row
			if s.ByUnit {
				outcome, unit.Slope.Value = place, valueSlope(unit.Value-s.Returns[place])
			}
			if s.Actions != nil && s.Actions[place] != -1 {
				loss.addSurrogate(unit, s.Actions[place], s.LogProbs[place], s.Advantages[outcome], &stats)
			}
			if s.Labels != nil && s.Labels[place] != -1 {
				stats.AddLabel(unit, s.Labels[place])
				unit.Slope.Label, unit.Slope.CrossEntropy = s.Labels[place], loss.Scale*loss.Imitation
			}
			if loss.Anchor != nil {
				stats.AnchorKL += float64(unit.Divergence())
				unit.Slope.Divergence = loss.Scale * loss.AnchorWeight
			}
		}
	})
	return stats, err
}

func (l Loss) addSurrogate(unit *UnitOutput, action int32, before, advantage float32, stats *Stats) {
	logRatio := min(unit.LogProb(action)-before, 20)
	ratio := kernels.Exp(max(logRatio, -20))
	held := min(max(ratio, 1-l.Clip), 1+l.Clip)
	term := max(float32(-advantage*ratio), float32(-advantage*held))
	stats.Add(Stats{Units: 1, PolicyLoss: float64(term), Entropy: float64(unit.Entropy()), KL: float64(ratio - 1 - logRatio)})
	if unit.Slope.Action, unit.Slope.Entropy = action, -l.Scale*l.Entropy; term == float32(-advantage*ratio) {
		unit.Slope.LogProb = l.Scale * term
	}
	unit.Slope.Barrier = l.Scale * l.Barrier
	if held != ratio {
		stats.Clipped++
	}
}

// AddLabel counts one action that a unit is to imitate.
func (s *Stats) AddLabel(unit *UnitOutput, label int32) {
	s.Labels++
	s.ImitationLoss -= float64(unit.LogProb(label))
	if unit.Likeliest() == label {
		s.Agreed++
	}
}

// room is the number of rows that all of the slices in use have.
func (s Samples) room(units int) int {
	room, perRow := math.MaxInt, 1
	if s.ByUnit {
		perRow = units
	}
	if s.Actions != nil {
		room = min(len(s.Actions)/units, len(s.LogProbs)/units, len(s.Advantages)/perRow)
	}
	if s.Labels != nil {
		room = min(room, len(s.Labels)/units)
	}
	return min(room, len(s.Returns)/perRow)
}
