package policy

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/nn"
)

// What soleAction returns in place of an action.
const (
	hasChoice = -1
	hasNone   = -2
)

// gather makes the listed rows the graph's batch. Where any unit has a choice,
// only those that do get a row in it.
func (n *Network) gather(obs *env.Buffers, rows []int32) error {
	l := &n.layout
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
	}
	return nil
}

func (n *Network) gatherSeat(seat int, obs env.Observation) error {
	l, before := &n.layout, len(n.graph.Units)
	mask := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(obs.Mask))), len(obs.Mask))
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
		n.features.SetBoard(seat, obs.Features)
		copy(n.scalars.Row(seat), obs.Scalars)
	}
	return nil
}

// gatherForValue gives a value to a position in which no unit has a choice. It comes
// from the units whose rows show anything, or else from unit 0.
func (n *Network) gatherForValue(seat int, obs env.Observation) {
	before, width := len(n.graph.Units), n.plan.features()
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
		input, width := n.features.Row(row), n.plan.features()
		copy(input, obs.Features[unit.Index*width:][:width])
		copy(input[width:], obs.Scalars)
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
