package policy

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/nn"
)

// Samples is a rollout, indexed by the rows of Obs.
type Samples struct {
	Obs *env.Buffers // only Features, Scalars and Mask are read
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
}

// Loss weighs the terms of the loss: see [Network.Gradient].
type Loss struct {
	Clip, Entropy, Value, Imitation float32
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
//	Scale * (PolicyLoss - Entropy*entropy + Value*ValueLoss + Imitation*ImitationLoss + AnchorWeight*AnchorKL)
//
// summed over the listed rows. PolicyLoss is PPO's clipped surrogate, with a
// ratio for each unit. The result depends on the order of the rows, but not on
// the network's capacity. It takes no notice of the policy's temperature.
func (n *Network) Gradient(s Samples, rows []int32, loss Loss, grad []float32) (Stats, error) {
	if err := n.prepareGradient(s, rows, loss, grad); err != nil {
		return Stats{}, err
	}
	weights := nn.Weights{
		Policy: loss.Scale, Entropy: -loss.Scale * loss.Entropy, Value: loss.Scale * loss.Value,
		Imitation: loss.Scale * loss.Imitation, Anchor: loss.Scale * loss.AnchorWeight,
	}
	for chunk := range slices.Chunk(rows, n.seats) {
		if loss.Anchor != nil {
			if err := loss.Anchor.run(s.Obs, chunk); err != nil {
				return Stats{}, fmt.Errorf("the anchor: %w", err)
			}
		}
		if err := n.gather(s.Obs, chunk); err != nil {
			return Stats{}, err
		}
		if err := n.gatherTargets(s, chunk); err != nil {
			return Stats{}, err
		}
		if err := n.loss.Run(weights); err != nil {
			return Stats{}, err
		}
	}
	t := n.loss.Totals
	return Stats{
		Seats: len(rows), Units: t.Units, Values: t.Values, Labels: t.Labels, Agreed: t.Agreed,
		PolicyLoss: t.Policy, ValueLoss: t.Value, Entropy: t.Entropy, KL: t.KL, Clipped: t.Clipped,
		ImitationLoss: t.Imitation, AnchorKL: t.Anchor,
	}, nil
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

func (n *Network) prepareGradient(s Samples, rows []int32, loss Loss, grad []float32) (err error) {
	if err := n.checkRows(s.Obs, rows, s.room(n.layout.Units)); err != nil {
		return err
	}
	if err := n.checkLength("the gradient", grad); err != nil {
		return err
	}
	if n.loss == nil {
		if n.loss, err = n.head.Loss(); err != nil {
			return err
		}
	}
	n.loss.Totals, n.loss.Clip, n.loss.ByUnit, n.loss.Anchor = nn.Totals{}, loss.Clip, s.ByUnit, nil
	if anchor := loss.Anchor; anchor != nil {
		if anchor == n || anchor.seats < n.seats || anchor.checkRows(s.Obs, nil, 0) != nil {
			return errors.New("the anchor must be another network, for the same layout and as many seats")
		}
		n.loss.Anchor = anchor.head
	}
	n.graph.SetGradient(grad)
	return nil
}

func (n *Network) gatherTargets(s Samples, rows []int32) (err error) {
	units := n.layout.Units
	for seat := 0; !s.ByUnit && seat < len(rows); seat++ {
		n.loss.Returns[seat] = s.Returns[rows[seat]]
	}
	for i, unit := range n.graph.Units {
		target := &n.loss.Targets[i]
		*target = nn.Target{Col: nn.None, Label: nn.None, Live: n.only[unit.Seat*units+unit.Index] == hasChoice}
		if !target.Live {
			continue
		}
		row := int(rows[unit.Seat])
		place, outcome := row*units+unit.Index, row
		if s.ByUnit {
			outcome, target.Return = place, s.Returns[place]
		}
		if s.Actions != nil {
			target.LogProb, target.Advantage = s.LogProbs[place], s.Advantages[outcome]
			target.Col, err = n.column(i, int(s.Actions[place]))
		}
		if s.Labels != nil && err == nil {
			target.Label, err = n.column(i, int(s.Labels[place]))
		}
		if err != nil {
			return fmt.Errorf("row %d, unit %d: %w", row, unit.Index, err)
		}
	}
	return nil
}

// column is the head's column for an action of the unit in one of its rows.
func (n *Network) column(row, action int) (int, error) {
	col := n.firstCol(n.graph.Units[row]) + action
	switch {
	case action == -1:
		return nn.None, nil
	case action < 0 || action >= n.layout.Actions || !n.head.Legal(row)[col]:
		return 0, fmt.Errorf("action %d is not legal", action)
	}
	return col, nil
}
