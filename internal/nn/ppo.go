package nn

import (
	"gorgonia.org/gorgonia"

	"github.com/salvo/salvo/internal/kernels"
)

// Choice is what a unit did. Col is negative to leave it out of the loss.
type Choice struct {
	Col     int
	LogProb float32
}

// Outcome is what came of a seat's choices.
type Outcome struct{ Advantage, Return float32 }

// Totals are sums over the units that count or, for Value, over seats.
type Totals struct {
	Units                               int
	Policy, Entropy, Value, KL, Clipped float64
}

// The terms of the loss, which are the columns of its node.
const (
	policyTerm = iota
	entropyTerm
	valueTerm
	terms
)

// maxLogRatio keeps a ratio, and so its gradient, finite.
const maxLogRatio = 20

// PPO is the clipped surrogate loss on a head, with its backward pass. The caller
// fills Choices by unit and Outcomes by seat, and each run adds to Totals.
type PPO struct {
	Choices  []Choice
	Outcomes []Outcome
	Totals   Totals

	*Head
	clip     float32
	weights  []float32 // of the terms: the gradient that gorgonia starts from
	byChoice []float32 // the surrogate's derivative by each unit's log-probability
	slopes   []kernels.Slope
	backward func() error
}

// PPO adds the loss to the graph, and has gorgonia differentiate it.
func (h *Head) PPO() (*PPO, error) {
	g := h.graph
	weights := g.input(1, terms, terms)
	p := &PPO{
		Choices: make([]Choice, g.units), Outcomes: make([]Outcome, g.seats), Head: h,
		weights: weights.data, byChoice: make([]float32, g.units), slopes: make([]kernels.Slope, g.units),
	}
	var loss *gorgonia.Node
	derive := func(weights *gorgonia.Node) gorgonia.Nodes {
		// The loss is an input so that it runs first, and leaves its working.
		return gorgonia.Nodes{g.apply("loss by logits", newTensor(g.units, h.x.stride), p.byInput, weights, loss)}
	}
	loss = g.add("loss", &op{out: newTensor(1, terms), run: p.loss, derive: derive, learned: 1}, h.x.node)
	var parameters gorgonia.Nodes
	for _, parameter := range g.parameters {
		parameters = append(parameters, parameter.node)
	}
	if _, err := gorgonia.Backpropagate(gorgonia.Nodes{loss}, gorgonia.Nodes{weights.node}, parameters); err != nil {
		return nil, err
	}
	p.backward = g.compile()
	return p, nil
}

// Run adds to the graph's gradient that of the weighted sum of the three terms.
func (p *PPO) Run(clip, policy, entropy, value float32) error {
	p.clip, p.weights[policyTerm], p.weights[entropyTerm], p.weights[valueTerm] = clip, policy, entropy, value
	if err := p.backward(); err != nil {
		return err
	}
	p.graph.turned = true
	return p.err()
}

func (p *PPO) loss(out []float32, in [][]float32) {
	p.evaluate(in[0])
	before := p.Totals
	for row, unit := range p.graph.Units {
		if p.Choices[row].Col >= 0 {
			p.byChoice[row] = p.surrogate(row, p.Outcomes[unit.Seat].Advantage)
		}
	}
	for seat := range p.graph.Seats {
		miss := p.Values[seat] - p.Outcomes[seat].Return
		p.Totals.Value += float64(float32(miss * miss / 2))
	}
	out[policyTerm] = float32(p.Totals.Policy - before.Policy)
	out[entropyTerm] = float32(p.Totals.Entropy - before.Entropy)
	out[valueTerm] = float32(p.Totals.Value - before.Value)
}

// surrogate adds a unit to the totals, and returns the derivative of its policy
// loss by its log-probability.
func (p *PPO) surrogate(row int, advantage float32) float32 {
	logRatio := min(p.LogProb(row, p.Choices[row].Col)-p.Choices[row].LogProb, maxLogRatio)
	ratio := kernels.Exp(max(logRatio, -maxLogRatio))
	held := min(max(ratio, 1-p.clip), 1+p.clip)
	free, clipped := float32(-advantage*ratio), float32(-advantage*held)
	p.Totals.Units++
	p.Totals.Policy += float64(max(free, clipped))
	p.Totals.Entropy += float64(p.Entropy(row))
	p.Totals.KL += float64(ratio - 1 - logRatio)
	p.Totals.Clipped += float64(count(held != ratio))
	if clipped > free {
		return 0
	}
	return free
}

func (p *PPO) byInput(dx []float32, in [][]float32) {
	weights := in[0]
	for row := range p.graph.Units {
		p.slopes[row] = kernels.Slope{}
		if col := p.Choices[row].Col; col >= 0 {
			p.slopes[row] = kernels.Slope{Col: col, LogProb: weights[policyTerm] * p.byChoice[row], Entropy: weights[entropyTerm]}
		}
	}
	p.Gradient(dx, p.slopes)
	p.graph.eachSeat(func(seat, from, to int) {
		share := weights[valueTerm] * (p.Values[seat] - p.Outcomes[seat].Return) / float32(to-from)
		for row := from; row < to; row++ {
			dx[p.valueAt(row)] = share
		}
	})
}
