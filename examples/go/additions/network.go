package additions

import (
	"gorgonia.org/gorgonia"

	"github.com/salvo/salvo/agents/policy"
)

func init() {
	policy.Register(policy.Design{
		Name: "gated", About: "the standard layers, then a learned gate on each of their outputs", Version: 1,
		Build: func(b *policy.Builder, x policy.Matrix) (policy.Matrix, error) {
			return b.Gorgonia(gate, b.Standard(x)), nil
		},
	})
	policy.Register(policy.Design{
		Name: "gated-fast", About: "the same, with the gate's product in a fused layer", Version: 1,
		Build: func(b *policy.Builder, x policy.Matrix) (policy.Matrix, error) {
			x = b.Standard(x)
			return b.Gorgonia(gateBy, x, b.Linear(x, x.Width())), nil
		},
	})
}

func gateBy(_ *policy.Weights, x ...*gorgonia.Node) (*gorgonia.Node, error) {
	return gorgonia.HadamardProd(x[0], gorgonia.Must(gorgonia.Sigmoid(x[1])))
}

// gate is x * sigmoid(x·weight + bias).
func gate(w *policy.Weights, inputs ...*gorgonia.Node) (*gorgonia.Node, error) {
	x, width := inputs[0], inputs[0].Shape()[1]
	product := gorgonia.Must(gorgonia.Mul(x, w.Random("weight", width, width)))
	sum := gorgonia.Must(gorgonia.BroadcastAdd(product, w.Filled("bias", 1, 1, width), nil, []byte{0}))
	return gateBy(w, x, sum)
}
