package policy

import (
	"fmt"
	"math"

	"github.com/salvo/salvo/env"
)

// Probabilities overwrites out[unit*actions+action] with the chance that Act
// takes that action in one row of obs, and returns the row's value.
func (n *Network) Probabilities(obs *env.Buffers, row int, out []float32) (value float32, err error) {
	return n.ProbabilitiesWith(nil, obs, row, out)
}

// ProbabilitiesWith is for a policy with a memory, which it reads and overwrites as
// [Network.Act] does.
func (n *Network) ProbabilitiesWith(memory []float32, obs *env.Buffers, row int, out []float32) (value float32, err error) {
	units, actions, batch := n.layout.Units, n.layout.Actions, Batch{Obs: obs, Rows: []int32{int32(row)}, Memory: memory}
	if len(out) != units*actions {
		return 0, fmt.Errorf("there is room for %d probabilities, and %d units of %d actions have %d", len(out), units, actions, units*actions)
	}
	if err := n.check(batch, row+1); err != nil {
		return 0, err
	}
	if err := n.run(batch); err != nil {
		return 0, err
	}
	n.remember(batch.Rows, memory)
	clear(out)
	for unit, action := range n.only[:units] {
		if action != hasChoice {
			out[unit*actions+int(action)] = 1
		}
	}
	for i, unit := range n.graph.Units {
		first := n.firstCol(unit)
		for action, legal := range n.head.Legal(i)[first:][:actions] {
			if legal && n.only[unit.Index] == hasChoice {
				out[unit.Index*actions+action] = float32(math.Exp(float64(n.head.LogProb(i, first+action))))
			}
		}
	}
	return n.head.Values[0], nil
}
