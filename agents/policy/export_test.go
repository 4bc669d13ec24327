package policy

import (
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// Outputs returns the raw logits of each unit of a row that has a choice, and the
// row's value.
func (n *Network) Outputs(obs *env.Buffers, row int, memory []float32) (map[int][]float32, float32, error) {
	random, out := rng.New(1), newChoices(n.layout, obs.Rows())
	out.Memory = memory
	if err := n.Act(obs, []int32{int32(row)}, &random, out); err != nil {
		return nil, 0, err
	}
	logits := map[int][]float32{}
	for i, unit := range n.graph.Units {
		if n.only[unit.Index] == hasChoice {
			logits[unit.Index] = slices.Clone(n.head.Logits(i)[n.firstCol(unit):][:n.layout.Actions])
		}
	}
	return logits, out.Values[row], nil
}
