package policy

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/salvo/salvo/internal/kernels"
	"github.com/salvo/salvo/internal/nn"
)

// SeatOutput is what a network made of one row, for a loss to judge.
type SeatOutput struct {
	Row   int
	Value float32
	Units []UnitOutput // those that have a choice
	// Critic is the value from a training network's critic, if it HasCritic.
	Critic    float32
	HasCritic bool
	// These are for the loss to set: its derivatives by Value and Critic.
	ValueSlope, CriticSlope float32
}

// UnitOutput is a unit's distribution over its legal actions, and its own value.
type UnitOutput struct {
	Index int
	Value float32
	Slope Slope // for the loss to set

	pass       *backward
	row, first int // in the head; first is the column of action 0
}

// Slope is the derivative of a loss by each of the things that a [UnitOutput] tells.
type Slope struct {
	Action, Label int32
	LogProb       float32 // of Action
	CrossEntropy  float32 // minus the log-probability of Label
	Barrier       float32 // minus the mean log-probability of the legal actions

	Entropy, Divergence, Value float32
}

// LogProb is that of a legal action. Any other makes [Network.Backward] fail.
func (u *UnitOutput) LogProb(action int32) float32 { return u.pass.LogProb(u.row, u.column(action)) }

// Entropy is in nats.
func (u *UnitOutput) Entropy() float32 { return u.pass.Entropy(u.row) }

// Likeliest is the first of the legal actions that have the largest chance.
func (u *UnitOutput) Likeliest() int32 { return int32(u.pass.Likeliest(u.row) - u.first) }

// Divergence is KL(anchor, network). It needs an anchor.
func (u *UnitOutput) Divergence() float32 { return u.pass.Divergence(u.pass.Anchor.Softmax, u.row) }

func (u *UnitOutput) column(action int32) int {
	b := u.pass
	if action >= 0 && int(action) < b.network.layout.Actions && b.Legal(u.row)[u.first+int(action)] {
		return u.first + int(action)
	}
	b.illegal = cmp.Or(b.illegal, fmt.Errorf("row %d, unit %d: action %d is not legal", b.seat.Row, u.Index, action))
	return u.first
}

// backward stands between a loss, which speaks of rows, units and actions, and the graph.
type backward struct {
	*nn.Backward
	network *Network
	rows    []int32 // those in the graph
	loss    func(*SeatOutput)
	seat    SeatOutput
	illegal error
}

// Backward overwrites grad, which is laid out like [Policy.Weights], with the gradient
// of a sum over the listed rows. For each in turn, loss reads the outputs and sets their
// slopes. Anchor is nil, or another network for the same layout and as many seats. The
// policy's temperature has no part in this.
func (n *Network) Backward(batch Batch, anchor *Network, grad []float32, loss func(*SeatOutput)) (err error) {
	if err := cmp.Or(n.check(batch, math.MaxInt), n.checkLength("the gradient", grad)); err != nil {
		return err
	}
	if n.backward == nil {
		made := &backward{network: n}
		if made.Backward, err = n.head.Backward(made.judge); err != nil {
			return err
		}
		n.backward = made
	}
	b := n.backward
	b.loss, b.illegal, b.Anchor = loss, nil, nil
	if anchor != nil {
		if anchor == n || anchor.seats < n.seats || anchor.check(batch, math.MaxInt) != nil {
			return errors.New("the anchor must be another network, for the same layout and as many seats")
		}
		b.Anchor = anchor.head
	}
	n.graph.SetGradient(grad)
	for b.rows = range slices.Chunk(batch.Rows, n.seats) {
		if anchor != nil {
			if err := anchor.run(batch.with(b.rows)); err != nil {
				return fmt.Errorf("the anchor: %w", err)
			}
		}
		if err := n.gather(batch.with(b.rows)); err != nil {
			return err
		}
		if err := b.Run(); err != nil || b.illegal != nil {
			return cmp.Or(err, b.illegal)
		}
	}
	return nil
}

// judge shows the loss each seat in the graph, and passes its slopes on.
func (b *backward) judge() {
	n := b.network
	n.graph.EachSeat(func(seat, from, to int) {
		b.seat = SeatOutput{Row: int(b.rows[seat]), Value: b.Values[seat], Units: b.seat.Units[:0]}
		for row := from; row < to; row++ {
			if unit := n.graph.Units[row]; n.only[seat*n.layout.Units+unit.Index] == hasChoice {
				b.seat.Units = append(b.seat.Units, UnitOutput{Index: unit.Index, Value: b.UnitValue(row), pass: b, row: row, first: n.firstCol(unit)})
			}
		}
		if b.Critic != nil {
			b.seat.Critic, b.seat.HasCritic = b.Critic.Row(seat)[0], true
		}
		b.loss(&b.seat)
		b.CriticSlopes[seat] = b.seat.CriticSlope
		for i := range b.seat.Units {
			b.Slopes[b.seat.Units[i].row] = b.seat.Units[i].slope()
		}
		for row := from; row < to; row++ {
			b.Slopes[row].Value += b.seat.ValueSlope / float32(to-from)
		}
	})
}

func (u *UnitOutput) slope() nn.Slope {
	given := &u.Slope
	slope := nn.Slope{
		Slope:        kernels.Slope{LogProb: given.LogProb, Entropy: given.Entropy},
		CrossEntropy: given.CrossEntropy, Barrier: given.Barrier, Divergence: given.Divergence, Value: given.Value,
	}
	if given.LogProb != 0 {
		slope.Col = u.column(given.Action)
	}
	if given.CrossEntropy != 0 {
		slope.Label = u.column(given.Label)
	}
	return slope
}
