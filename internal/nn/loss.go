package nn

import (
	"gorgonia.org/gorgonia"

	"github.com/salvo/salvo/internal/kernels"
)

// None is the column of a choice or label that is left out of the loss.
const None = -1

// Target is what the loss knows of one unit.
type Target struct {
	// Col is what the unit did, with the log-probability that it then had.
	Col                int
	LogProb, Advantage float32
	Label              int     // what a teacher would have done
	Return             float32 // read only if the loss goes by unit
	Live               bool    // it had a choice
}

// Totals are sums over the units that count for each term.
type Totals struct {
	Units, Values, Labels, Agreed                          int
	Policy, Entropy, Value, KL, Clipped, Imitation, Anchor float64
}

// Weights are those of the loss's terms, and the gradient that gorgonia starts from.
type Weights struct{ Policy, Entropy, Value, Imitation, Anchor float32 }

// The columns of the loss's node.
const (
	policyTerm = iota
	entropyTerm
	valueTerm
	imitationTerm
	anchorTerm
	terms
)

// maxLogRatio keeps a ratio, and so its gradient, finite.
const maxLogRatio = 20

// Loss is PPO's clipped surrogate on a head, with terms that pull towards a
// teacher's labels and towards another head, and its backward pass. The caller
// fills Targets by unit and Returns by seat, and each run adds to Totals.
type Loss struct {
	Targets []Target
	Returns []float32
	Clip    float32
	ByUnit  bool  // each unit's own value is held to its Return
	Anchor  *Head // nil, or one that has just run on the same units
	Totals  Totals

	*Head
	weights  []float32
	byChoice []float32 // the surrogate's derivative by each unit's log-probability
	slopes   []kernels.Slope
	backward func() error
}

// Loss adds the loss to the graph, and has gorgonia differentiate it.
func (h *Head) Loss() (*Loss, error) {
	g := h.graph
	weights := g.input(1, terms, terms)
	l := &Loss{
		Targets: make([]Target, g.units), Returns: make([]float32, g.seats), Head: h,
		weights: weights.data, byChoice: make([]float32, g.units), slopes: make([]kernels.Slope, g.units),
	}
	var loss *gorgonia.Node
	derive := func(weights *gorgonia.Node) gorgonia.Nodes {
		// The loss is an input so that it runs first, and leaves its working.
		return gorgonia.Nodes{g.apply("loss by logits", newTensor(g.units, h.x.stride), l.byInput, weights, loss)}
	}
	loss = g.add("loss", &op{out: newTensor(1, terms), run: l.forward, derive: derive, learned: 1}, h.x.node)
	var parameters gorgonia.Nodes
	for _, parameter := range g.parameters {
		parameters = append(parameters, parameter.node)
	}
	if _, err := gorgonia.Backpropagate(gorgonia.Nodes{loss}, gorgonia.Nodes{weights.node}, parameters); err != nil {
		return nil, err
	}
	l.backward = g.compile()
	return l, nil
}

// Run adds to the graph's gradient that of the weighted sum of the terms.
func (l *Loss) Run(w Weights) error {
	copy(l.weights, []float32{policyTerm: w.Policy, entropyTerm: w.Entropy, valueTerm: w.Value, imitationTerm: w.Imitation, anchorTerm: w.Anchor})
	if err := l.backward(); err != nil {
		return err
	}
	l.graph.turned = true
	return l.err()
}

func (l *Loss) forward(out []float32, in [][]float32) {
	l.evaluate(in[0])
	before := l.Totals
	for row, target := range l.Targets[:len(l.graph.Units)] {
		if target.Col != None {
			l.byChoice[row] = l.surrogate(row, target)
		}
		if target.Label != None {
			l.imitate(row, target.Label)
		}
		if target.Live && l.Anchor != nil {
			l.Totals.Anchor += float64(l.Divergence(l.Anchor.Softmax, row))
		}
		if target.Live && l.ByUnit {
			l.addMiss(l.UnitValue(row) - target.Return)
		}
	}
	for seat := 0; !l.ByUnit && seat < l.graph.Seats; seat++ {
		l.addMiss(l.Values[seat] - l.Returns[seat])
	}
	out[policyTerm] = float32(l.Totals.Policy - before.Policy)
	out[entropyTerm] = float32(l.Totals.Entropy - before.Entropy)
	out[valueTerm] = float32(l.Totals.Value - before.Value)
	out[imitationTerm] = float32(l.Totals.Imitation - before.Imitation)
	out[anchorTerm] = float32(l.Totals.Anchor - before.Anchor)
}

func (l *Loss) addMiss(miss float32) {
	l.Totals.Values++
	l.Totals.Value += float64(float32(miss * miss / 2))
}

func (l *Loss) imitate(row, label int) {
	l.Totals.Labels++
	l.Totals.Agreed += count(l.Likeliest(row) == label)
	l.Totals.Imitation -= float64(l.LogProb(row, label))
}

// surrogate adds a unit to the totals, and returns the derivative of its policy
// loss by its log-probability.
func (l *Loss) surrogate(row int, target Target) float32 {
	logRatio := min(l.LogProb(row, target.Col)-target.LogProb, maxLogRatio)
	ratio := kernels.Exp(max(logRatio, -maxLogRatio))
	held := min(max(ratio, 1-l.Clip), 1+l.Clip)
	free, clipped := float32(-target.Advantage*ratio), float32(-target.Advantage*held)
	l.Totals.Units++
	l.Totals.Policy += float64(max(free, clipped))
	l.Totals.Entropy += float64(l.Entropy(row))
	l.Totals.KL += float64(ratio - 1 - logRatio)
	l.Totals.Clipped += float64(count(held != ratio))
	if clipped > free {
		return 0
	}
	return free
}

func (l *Loss) byInput(dx []float32, in [][]float32) {
	weights, targets := in[0], l.Targets[:len(l.graph.Units)]
	for row, target := range targets {
		l.slopes[row] = kernels.Slope{}
		if target.Col != None {
			l.slopes[row] = kernels.Slope{Col: target.Col, LogProb: weights[policyTerm] * l.byChoice[row], Entropy: weights[entropyTerm]}
		}
	}
	l.Gradient(dx, l.slopes)
	// A cross-entropy's gradient is the probabilities less those that are wanted.
	for row, target := range targets {
		if target.Label != None {
			l.AddProbabilities(dx, row, weights[imitationTerm])
			dx[row*l.x.stride+target.Label] -= weights[imitationTerm]
		}
		if target.Live && l.Anchor != nil {
			l.AddProbabilities(dx, row, weights[anchorTerm])
			l.Anchor.AddProbabilities(dx, row, -weights[anchorTerm])
		}
		if target.Live && l.ByUnit {
			dx[l.valueAt(row)] = weights[valueTerm] * (l.UnitValue(row) - target.Return)
		}
	}
	if l.ByUnit {
		return
	}
	l.graph.eachSeat(func(seat, from, to int) {
		share := weights[valueTerm] * (l.Values[seat] - l.Returns[seat]) / float32(to-from)
		for row := from; row < to; row++ {
			dx[l.valueAt(row)] = share
		}
	})
}
