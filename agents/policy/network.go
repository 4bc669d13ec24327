package policy

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/kernels"
	"github.com/salvo/salvo/internal/nn"
)

// Network runs a policy's architecture on batches of seats, for one goroutine.
// A seat's results depend neither on the others in its batch nor, unless it has a
// [Builder.Gorgonia] layer, on the processor.
type Network struct {
	*plan
	ports
	seats     int // in one run of the graph
	graph     *nn.Graph
	backward  *backward // made by the first Backward
	sharpness float32
	// only has, for each unit of each seat in the graph, its one legal action, or
	// hasChoice.
	only []int32
}

// NewNetwork returns a network that reads p.Weights. Seats is the largest batch
// that it should make room for; longer ones are taken in pieces.
func (p *Policy) NewNetwork(layout env.Layout, seats int) (*Network, error) {
	return p.newNetwork(layout, seats, false)
}

// NewTrainingNetwork is a network for batches of any size whose values come from the critic, if
// the policy has one. That reads [env.Buffers.Secrets].
func (p *Policy) NewTrainingNetwork(layout env.Layout) (*Network, error) {
	return p.newNetwork(layout, math.MaxInt, true)
}

func (p *Policy) newNetwork(layout env.Layout, seats int, withCritic bool) (*Network, error) {
	if seats < 1 {
		return nil, fmt.Errorf("a network needs room for at least 1 seat, not %d", seats)
	}
	if err := kernels.Err(); err != nil {
		return nil, err
	}
	plan, err := p.planFor(layout)
	if err != nil {
		return nil, err
	}
	if seats > plan.chunk() || len(plan.programs) > 0 || plan.memory > 0 { // the gradients of those depend on where a batch is cut
		seats = plan.chunk()
	}
	n := &Network{plan: plan, seats: seats, sharpness: p.sharpness(), graph: nn.NewGraph(seats, seats*layout.Units), only: make([]int32, seats*layout.Units)}
	if n.ports, err = plan.build(n.graph, withCritic); err != nil {
		return nil, fmt.Errorf("the network %q: %w", p.Architecture.Name, err)
	}
	n.SetWeights(p.Weights)
	return n, nil
}

// SetWeights makes the network read w, which is laid out like [Policy.Weights],
// in place. Any number of networks may read one vector, as long as nothing
// writes to it while they run. It panics if the length is wrong.
func (n *Network) SetWeights(w []float32) {
	if err := n.checkLength("policy: the vector", w); err != nil {
		panic(err)
	}
	n.graph.SetWeights(w)
}

// MemorySize is [Policy.MemorySize].
func (n *Network) MemorySize() int { return n.memory }

// Choices receives what a network makes of rows of observations.
type Choices struct {
	Actions  []int32   // [rows, units]
	LogProbs []float32 // [rows, units]
	Values   []float32 // [rows]
	// UnitValues is nil, or [rows, units]. A unit that has no choice gets 0.
	UnitValues []float32
	// Memory is [rows, Policy.MemorySize]. Act reads each row's, and then overwrites it. A seat's
	// is all zeros as a game starts.
	Memory []float32
}

// Act samples an action for each unit of the listed rows of obs, and writes the
// same rows of out. It takes one number from random for each unit that has a
// choice; any other unit gets its one legal action, with a log-probability of 0.
// Logits that are NaN or infinite are an error.
func (n *Network) Act(obs *env.Buffers, rows []int32, random rand.Source, out Choices) error {
	units := n.layout.Units
	room := min(len(out.Actions)/units, len(out.LogProbs)/units, len(out.Values))
	if out.UnitValues != nil {
		room = min(room, len(out.UnitValues)/units)
	}
	all := Batch{Obs: obs, Rows: rows, Memory: out.Memory}
	if err := n.check(all, room); err != nil {
		return err
	}
	for chunk := range slices.Chunk(rows, n.seats) {
		if err := n.run(all.with(chunk)); err != nil {
			return err
		}
		n.remember(chunk, out.Memory)
		n.sample(chunk, random, out)
	}
	return nil
}

// run takes rows that fit in the graph forward.
func (n *Network) run(batch Batch) error {
	if err := n.gather(batch); err != nil {
		return err
	}
	return n.head.Run(n.sharpness)
}

func (n *Network) remember(rows []int32, memory []float32) {
	for _, port := range n.memories {
		for seat, row := range rows {
			copy(memory[int(row)*n.memory+port.first:], port.after.Row(seat))
		}
	}
}

func (n *Network) sample(rows []int32, random rand.Source, out Choices) {
	units := n.layout.Units
	for seat, row := range rows {
		copy(out.Actions[int(row)*units:], n.only[seat*units:][:units])
		clear(out.LogProbs[int(row)*units:][:units])
		if out.Values[row] = n.head.Values[seat]; n.head.Critic != nil {
			out.Values[row] = n.head.Critic.Row(seat)[0]
		}
		if out.UnitValues != nil {
			clear(out.UnitValues[int(row)*units:][:units])
		}
	}
	for i, unit := range n.graph.Units {
		if place := int(rows[unit.Seat])*units + unit.Index; out.Actions[place] == hasChoice {
			col := n.head.Sample(i, random.Uint64())
			out.Actions[place], out.LogProbs[place] = int32(col-n.firstCol(unit)), n.head.LogProb(i, col)
			if out.UnitValues != nil {
				out.UnitValues[place] = n.head.UnitValue(i)
			}
		}
	}
}

// check makes sure that the rows exist in the batch's slices, and in the caller's
// others, which have room for so many.
func (n *Network) check(batch Batch, room int) error {
	obs, l, given := batch.Obs, n.layout, batch.Obs.Layout
	if !slices.Equal(given.Shape, l.Shape) || given.Scalars() != l.Scalars() || given.Units != l.Units || given.Actions != l.Actions {
		return fmt.Errorf("observations of shape %v with %d scalars, %d units and %d actions do not fit a network made for %v, %d, %d and %d",
			given.Shape, given.Scalars(), given.Units, given.Actions, l.Shape, l.Scalars(), l.Units, l.Actions)
	}
	room = min(room, len(obs.Features)/l.Features(), len(obs.Mask)/(l.Units*l.Actions))
	if l.Scalars() > 0 {
		room = min(room, len(obs.Scalars)/l.Scalars())
	}
	if n.head.Critic != nil && l.Secrets > 0 {
		room = min(room, len(obs.Secrets)/l.Secrets)
	}
	if batch.Previous != nil {
		room = min(room, len(batch.Previous))
	}
	if n.memory > 0 {
		if room = min(room, len(batch.Memory)/n.memory); batch.Memory == nil && len(batch.Rows) > 0 {
			return fmt.Errorf("the policy has a memory: give it %d floats for each row", n.memory)
		}
	}
	for _, row := range batch.Rows {
		if row < 0 || int(row) >= room {
			return fmt.Errorf("row %d is outside the buffers, the shortest of which has %d rows", row, room)
		}
	}
	return nil
}
