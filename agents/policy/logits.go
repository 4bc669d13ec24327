package policy

import (
	"fmt"
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/kernels"
	"github.com/salvo/salvo/internal/nn"
	"github.com/salvo/salvo/internal/raw"
	"github.com/salvo/salvo/internal/rng"
)

// maskedLogit has no weight in a softmax, and unlike minus infinity it gives no
// NaN in an entropy.
const maskedLogit = -1e9

// Logits overwrites those of a batch's rows, over the temperature, with their values and memories.
// They are indexed like the masks, and are -1e9 for a masked action and 0 for a unit's only one.
func (n *Network) Logits(batch Batch, logits, values []float32) error {
	units, actions := n.layout.Units, n.layout.Actions
	if err := n.check(batch, min(len(logits)/(units*actions), len(values))); err != nil {
		return err
	}
	for chunk := range slices.Chunk(batch.Rows, n.seats) {
		if err := n.run(batch.with(chunk)); err != nil {
			return err
		}
		n.remember(chunk, batch.Memory)
		for seat, row := range chunk {
			values[row] = n.head.Values[seat]
			clear(logits[int(row)*units*actions:][:units*actions])
		}
		for i, unit := range n.graph.Units {
			if n.only[unit.Seat*units+unit.Index] == hasChoice {
				copy(logits[(int(chunk[unit.Seat])*units+unit.Index)*actions:][:actions], n.head.Logits(i)[n.firstCol(unit):])
			}
		}
		for _, row := range chunk {
			own := logits[int(row)*units*actions:]
			for at, legal := range batch.Obs.Observation(int(row)).Mask {
				if !legal {
					own[at] = maskedLogit
				}
			}
		}
	}
	return nil
}

// Sampler draws one seat's actions from logits that come from elsewhere. Given a policy's logits
// and its player's seed, it draws what that player would.
type Sampler struct {
	actions, slots int
	softmax        *kernels.Softmax
	logits         []float32
	legal          []bool
	random         rng.Stream
}

// NewSampler needs a Reset before use.
func NewSampler(layout env.Layout) *Sampler {
	s := &Sampler{actions: layout.Actions, slots: 1}
	if layout.Form == env.CellUnits {
		s.slots = layout.Units / (layout.Shape[0] * layout.Shape[1])
	}
	cols := kernels.Pad(s.slots * s.actions)
	s.softmax, s.logits, s.legal = kernels.NewSoftmax(1, cols), make([]float32, cols), make([]bool, cols)
	return s
}

// Reset begins a game.
func (s *Sampler) Reset(seed uint64) { s.random = rng.New(seed, samplingStream) }

// Sample takes logits in the shape of the mask.
func (s *Sampler) Sample(logits []float32, mask []bool, actions []int32) error {
	for unit := range actions {
		if actions[unit] = soleAction(raw.Bytes(mask[unit*s.actions:]), s.actions); actions[unit] >= 0 {
			continue
		}
		first := unit % s.slots * s.actions
		clear(s.legal)
		copy(s.legal[first:], mask[unit*s.actions:][:s.actions])
		copy(s.logits[first:], logits[unit*s.actions:][:s.actions])
		if !s.softmax.Set(s.logits, s.legal) {
			return fmt.Errorf("unit %d: %w", unit, nn.ErrNotFinite)
		}
		actions[unit] = int32(s.softmax.Sample(0, s.random.Uint64()) - first)
	}
	return nil
}
