package nn

import (
	"gorgonia.org/gorgonia"

	"github.com/salvo/salvo/internal/kernels"
)

// Slope is the derivative of a loss by each of the things that a head says of one unit.
type Slope struct {
	kernels.Slope
	Label        int     // the column that CrossEntropy is about
	CrossEntropy float32 // minus its log-probability
	Divergence   float32 // KL(anchor, head)
	Barrier      float32 // minus the mean log-probability of the legal columns
	Value        float32
}

// Backward is a head's backward pass, under a loss that the caller computes.
type Backward struct {
	// Slopes has an entry for each unit, which the loss fills in.
	Slopes []Slope
	// CriticSlopes has one for each seat, if there is a critic.
	CriticSlopes []float32
	Anchor       *Head // nil, or one that has just run on the same units

	*Head
	loss    func()
	softmax []kernels.Slope
	run     func() error
}

// Backward adds the loss to the graph as an op, and has gorgonia differentiate it.
// Each run calls loss once the head has its results.
func (h *Head) Backward(loss func()) (*Backward, error) {
	g := h.graph
	b := &Backward{Slopes: make([]Slope, g.units), CriticSlopes: make([]float32, g.seats), Head: h, loss: loss, softmax: make([]kernels.Slope, g.units)}
	var node *gorgonia.Node
	derive := func(seed *gorgonia.Node) gorgonia.Nodes {
		// The loss is an input so that it runs first.
		gradients := gorgonia.Nodes{g.apply("loss by outputs", g.tensorFor(h.x), b.byOutputs, seed, node)}
		if h.Critic != nil {
			gradients = append(gradients, g.apply("loss by critic", g.tensorFor(*h.Critic), b.byCritic, seed, node))
		}
		return gradients
	}
	judged := gorgonia.Nodes{h.x.node}
	if h.Critic != nil {
		judged = append(judged, h.Critic.node)
	}
	node = g.add("loss", &op{out: newTensor(1, 2), run: b.forward, derive: derive, learned: len(judged)}, judged...)
	var parameters gorgonia.Nodes
	for _, parameter := range g.parameters {
		parameters = append(parameters, parameter.node)
	}
	if _, err := gorgonia.Backpropagate(gorgonia.Nodes{node}, gorgonia.Nodes{g.input(1, 2, 2).node}, parameters); err != nil {
		return nil, err
	}
	b.run = g.compile()
	return b, nil
}

// Run takes the batch forward and back, and adds to the graph's gradient.
func (b *Backward) Run() error {
	if err := b.run(); err != nil {
		return err
	}
	b.graph.turned = true
	return b.err()
}

func (b *Backward) forward(_ []float32, in [][]float32) {
	b.evaluate(in[0])
	clear(b.Slopes[:len(b.graph.Units)])
	b.loss()
}

func (b *Backward) byCritic(dx []float32, _ [][]float32) {
	for seat, slope := range b.CriticSlopes[:b.graph.Seats] {
		dx[seat*b.Critic.stride] = slope
	}
}

func (b *Backward) byOutputs(dx []float32, _ [][]float32) {
	slopes := b.Slopes[:len(b.graph.Units)]
	for row := range slopes {
		b.softmax[row] = slopes[row].Slope
	}
	b.Gradient(dx, b.softmax)
	// A cross-entropy's gradient is the probabilities less those that are wanted.
	for row, slope := range slopes {
		if slope.CrossEntropy != 0 {
			b.AddProbabilities(dx, row, slope.CrossEntropy)
			dx[row*b.x.stride+slope.Label] -= slope.CrossEntropy
		}
		if slope.Divergence != 0 {
			b.AddProbabilities(dx, row, slope.Divergence)
			b.Anchor.AddProbabilities(dx, row, -slope.Divergence)
		}
		if slope.Barrier != 0 {
			b.AddProbabilities(dx, row, slope.Barrier)
			addEvenly(dx[row*b.x.stride:], b.Legal(row), -slope.Barrier)
		}
		dx[b.valueAt(row)] = slope.Value
	}
}

// addEvenly shares an amount among the legal entries.
func addEvenly(to []float32, legal []bool, amount float32) {
	shares := 0
	for _, is := range legal {
		shares += count(is)
	}
	for i, is := range legal {
		if is {
			to[i] += amount / float32(shares)
		}
	}
}
