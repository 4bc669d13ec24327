package policy

import (
	"fmt"
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/nn"
)

// Samples is a rollout, indexed by the rows of Obs.
type Samples struct {
	Obs *env.Buffers // only Features, Scalars and Mask are read
	// Actions and LogProbs are [rows, units]. A unit whose action is -1 adds
	// neither policy loss nor entropy.
	Actions             []int32
	LogProbs            []float32
	Advantages, Returns []float32 // [rows]
}

// Loss weighs the terms of the loss: see [Network.Gradient].
type Loss struct {
	Clip, Entropy, Value float32
	Scale                float32
}

// Stats are plain sums, unweighted, so that those of several batches can be added.
type Stats struct {
	Seats int
	Units int // that had a choice and an action
	// ValueLoss is (value - return)² / 2 over seats. The rest are over units: KL is
	// the estimate ratio - 1 - log(ratio), and Clipped counts the ratios that are
	// further than Loss.Clip from 1.
	PolicyLoss, ValueLoss, Entropy, KL, Clipped float64
}

// Gradient overwrites grad, which is laid out like [Policy.Weights], with the
// gradient of
//
//	Scale * (PolicyLoss - Entropy*entropy + Value*ValueLoss)
//
// summed over the listed rows. PolicyLoss is PPO's clipped surrogate, with a
// ratio for each unit and the advantage of its seat. The result depends on the
// order of the rows, but not on the network's capacity.
func (n *Network) Gradient(s Samples, rows []int32, loss Loss, grad []float32) (Stats, error) {
	if err := n.prepareGradient(s, rows, grad); err != nil {
		return Stats{}, err
	}
	for chunk := range slices.Chunk(rows, n.seats) {
		if err := n.gather(s.Obs, chunk); err != nil {
			return Stats{}, err
		}
		if err := n.gatherTargets(s, chunk); err != nil {
			return Stats{}, err
		}
		if err := n.ppo.Run(loss.Clip, loss.Scale, -loss.Scale*loss.Entropy, loss.Scale*loss.Value); err != nil {
			return Stats{}, err
		}
	}
	t := n.ppo.Totals
	return Stats{
		Seats: len(rows), Units: t.Units,
		PolicyLoss: t.Policy, ValueLoss: t.Value, Entropy: t.Entropy, KL: t.KL, Clipped: t.Clipped,
	}, nil
}

func (n *Network) prepareGradient(s Samples, rows []int32, grad []float32) (err error) {
	units := n.layout.Units
	if err := n.checkRows(s.Obs, rows, min(len(s.Actions)/units, len(s.LogProbs)/units, len(s.Advantages), len(s.Returns))); err != nil {
		return err
	}
	if err := n.checkLength("the gradient", grad); err != nil {
		return err
	}
	if n.ppo == nil {
		if n.ppo, err = n.head.PPO(); err != nil {
			return err
		}
	}
	n.ppo.Totals = nn.Totals{}
	n.graph.SetGradient(grad)
	return nil
}

func (n *Network) gatherTargets(s Samples, rows []int32) error {
	units := n.layout.Units
	for seat, row := range rows {
		n.ppo.Outcomes[seat] = nn.Outcome{Advantage: s.Advantages[row], Return: s.Returns[row]}
	}
	for i, unit := range n.graph.Units {
		place := int(rows[unit.Seat])*units + unit.Index
		action := int(s.Actions[place])
		switch col := n.firstCol(unit) + action; {
		case action == -1 || n.only[unit.Seat*units+unit.Index] != hasChoice:
			n.ppo.Choices[i] = nn.Choice{Col: -1}
		case action < 0 || action >= n.layout.Actions || !n.head.Legal(i)[col]:
			return fmt.Errorf("row %d, unit %d: action %d is not legal", rows[unit.Seat], unit.Index, action)
		default:
			n.ppo.Choices[i] = nn.Choice{Col: col, LogProb: s.LogProbs[place]}
		}
	}
	return nil
}
