package policy

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/nn"
	"github.com/salvo/salvo/internal/raw"
)

// What soleAction returns in place of an action.
const (
	hasChoice = -1
	hasNone   = -2
)

// Batch is some rows of observations.
type Batch struct {
	Obs  *env.Buffers
	Rows []int32
	// The rest is for a policy with a memory, and is indexed like Obs. Memory is each row's state
	// before its turn. Previous, if it is not nil, is the row of the same seat's turn before, or
	// -1. Where Rows lists a row right after that one, the gradient goes back through both.
	Memory   []float32
	Previous []int32
}

func (b Batch) with(rows []int32) Batch {
	b.Rows = rows
	return b
}

// gather makes the listed rows the graph's batch. Where any unit has a choice,
// only those that do get a row in it.
func (n *Network) gather(batch Batch) error {
	l, obs, rows := &n.layout, batch.Obs, batch.Rows
	features, scalars, mask := l.Features(), l.Scalars(), l.Units*l.Actions
	n.graph.Seats, n.graph.Units = len(rows), n.graph.Units[:0]
	for seat, row := range rows {
		err := n.gatherSeat(seat, env.Observation{
			Features: obs.Features[int(row)*features:][:features],
			Scalars:  obs.Scalars[int(row)*scalars:][:scalars],
			Mask:     obs.Mask[int(row)*mask:][:mask],
		})
		if err != nil {
			return fmt.Errorf("row %d: %w", row, err)
		}
		if n.head.Critic != nil {
			copy(n.secrets.Row(seat), obs.Secrets[int(row)*l.Secrets:])
		}
	}
	n.recall(batch)
	return nil
}

func (n *Network) recall(batch Batch) {
	n.graph.Follows = n.graph.Follows[:0]
	for seat := 0; n.memory > 0 && seat < len(batch.Rows); seat++ {
		row := batch.Rows[seat]
		n.graph.Follows = append(n.graph.Follows, seat > 0 && batch.Previous != nil && batch.Previous[row] == batch.Rows[seat-1])
		for _, port := range n.memories {
			copy(port.before.Row(seat), batch.Memory[int(row)*n.memory+port.first:])
		}
	}
}

func (n *Network) gatherSeat(seat int, obs env.Observation) error {
	l, before := &n.layout, len(n.graph.Units)
	mask := raw.Bytes(obs.Mask)
	only := n.only[seat*l.Units:][:l.Units]
	for unit := range only {
		switch only[unit] = soleAction(mask[unit*l.Actions:], l.Actions); only[unit] {
		case hasChoice:
			n.gatherUnit(nn.Unit{Seat: seat, Index: unit}, obs)
		case hasNone:
			return fmt.Errorf("unit %d has no legal action: the mask must allow at least action 0", unit)
		}
	}
	if len(n.graph.Units) == before {
		n.gatherForValue(seat, obs)
	}
	if l.Form != env.Rows {
		n.observed.SetBoard(seat, obs.Features)
	}
	copy(n.scalars.Row(seat), obs.Scalars)
	return nil
}

// gatherForValue gives a value to a position in which no unit has a choice. It comes
// from the units whose rows show anything, or else from unit 0.
func (n *Network) gatherForValue(seat int, obs env.Observation) {
	before, width := len(n.graph.Units), n.features()
	for unit := 0; n.layout.Form == env.Rows && unit < n.layout.Units; unit++ {
		if slices.ContainsFunc(obs.Features[unit*width:][:width], func(feature float32) bool { return feature != 0 }) {
			n.gatherUnit(nn.Unit{Seat: seat, Index: unit}, obs)
		}
	}
	if len(n.graph.Units) == before {
		n.gatherUnit(nn.Unit{Seat: seat}, obs)
	}
}

func (n *Network) gatherUnit(unit nn.Unit, obs env.Observation) {
	row, actions := len(n.graph.Units), n.layout.Actions
	n.graph.Units = append(n.graph.Units, unit)
	legal := n.head.Legal(row)
	if n.slots > 1 {
		clear(legal)
	}
	copy(legal[n.firstCol(unit):], obs.Mask[unit.Index*actions:][:actions])
	if n.layout.Form == env.Rows {
		input, width := n.observed.Row(row), n.features()
		copy(input, obs.Features[unit.Index*width:][:width])
		copy(input[width:], obs.Scalars) // if the plan repeats them
	}
}

// firstCol is the head's column for a unit's action 0. Each slot of a cell has
// columns of its own.
func (n *Network) firstCol(unit nn.Unit) int {
	if n.slots == 1 {
		return 0
	}
	return unit.Index % n.slots * n.layout.Actions
}

// soleAction finds the one legal action among the first so many of a mask.
func soleAction(mask []byte, actions int) int32 {
	if actions <= 8 && len(mask) >= 8 { // boards have hundreds of such units, mostly absent
		word := binary.LittleEndian.Uint64(mask) & (^uint64(0) >> (64 - 8*actions))
		if word&(word-1) != 0 {
			return hasChoice
		} else if word != 0 {
			return int32(bits.TrailingZeros64(word) / 8)
		}
	}
	first := bytes.IndexByte(mask[:actions], 1)
	switch {
	case first < 0:
		return hasNone
	case bytes.IndexByte(mask[first+1:actions], 1) >= 0:
		return hasChoice
	}
	return int32(first)
}
