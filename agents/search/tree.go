package search

import (
	"cmp"
	"math"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/kernels"
	"github.com/salvo/salvo/internal/rng"
)

const (
	// exploration weighs an action's prior against its mean value, which is from -1 to 1.
	exploration = 2
	// flattening multiplies the logits. A policy is sure of its mistakes too.
	flattening = 0.25
	// strayShare of a unit's choices are drawn from its prior. Without them the units' bandits
	// fall into step, and each learns the value of an action against one answer only.
	strayShare = 0.03
)

// choice is an action for each unit, seat after seat.
type choice [mostUnits]int32

// arm is one action of one unit. Its prior is 0 if it is illegal.
type arm struct{ prior, visits, total float32 }

// node is a position, with each seat's encoder and memory as they are once it has been observed.
type node struct {
	parent   *node
	choice   choice // that led here
	state    env.Searchable
	encoders []env.Encoder
	memory   []float32
	values   []float32 // by seat: the network's, or the result
	arms     []arm     // by seat, unit and action
	visits   int
}

type edge struct {
	parent *node
	choice choice
}

type tree struct {
	guide   *policy.Policy
	rules   env.Rules
	layout  env.Layout
	network *policy.Network
	random  rng.Stream

	nodes    []*node // the root first; those past used wait to be used again
	used     int
	children map[edge]*node

	obs    *env.Buffers
	logits []float32
	rows   []int32
	orders []env.Orders
}

func (t *tree) build(guide *policy.Policy, rules env.Rules) error {
	encoder, err := guide.NewEncoder(rules)
	if err != nil {
		return err
	}
	seats := rules.Spec().Seats
	t.guide, t.rules, t.layout, t.children = guide, rules, encoder.Layout(), map[edge]*node{}
	t.obs, t.orders = env.NewBuffers(t.layout, 0, seats), make([]env.Orders, seats)
	t.logits = make([]float32, len(t.obs.Mask))
	if t.network, err = guide.NewNetwork(t.layout, seats); err != nil {
		return err
	}
	_, err = t.newNode()
	return err
}

func (t *tree) newNode() (*node, error) {
	if t.used++; t.used <= len(t.nodes) {
		return t.nodes[t.used-1], nil
	}
	seats := len(t.orders)
	n := &node{
		state: t.rules.NewState().(env.Searchable), memory: make([]float32, seats*t.network.MemorySize()),
		values: make([]float32, seats), arms: make([]arm, len(t.logits)),
	}
	for range seats {
		encoder, err := t.guide.NewEncoder(t.rules)
		if err != nil {
			return nil, err
		}
		n.encoders = append(n.encoders, encoder)
	}
	t.nodes = append(t.nodes, n)
	return n, nil
}

// visit descends to a position that is new or over, and returns its values.
func (t *tree) visit(n *node) (values []float32, err error) {
	if n.visits++; n.state.Over() {
		return n.values, nil
	}
	var chosen choice
	for unit := range len(n.values) * t.layout.Units {
		chosen[unit] = t.choose(t.armsOf(n, unit), n.values[unit/t.layout.Units], n.visits)
	}
	if child, known := t.children[edge{n, chosen}]; known {
		values, err = t.visit(child)
	} else {
		values, err = t.expand(n, chosen)
	}
	if err != nil {
		return nil, err
	}
	for unit := range len(values) * t.layout.Units {
		taken := &t.armsOf(n, unit)[chosen[unit]]
		taken.visits, taken.total = taken.visits+1, taken.total+values[unit/t.layout.Units]
	}
	return values, nil
}

func (t *tree) armsOf(n *node, unit int) []arm {
	return n.arms[unit*t.layout.Actions:][:t.layout.Actions]
}

// choose counts the position's own value as one visit of each action.
func (t *tree) choose(arms []arm, value float32, visits int) (best int32) {
	if left := t.random.Float32() / strayShare; left < 1 {
		for action, a := range arms {
			if left -= a.prior; left < 0 {
				return int32(action)
			}
		}
	}
	bonus, highest := float32(exploration*float32(math.Sqrt(float64(visits)))), float32(math.Inf(-1))
	for action, a := range arms {
		if score := (a.total + value + float32(bonus*a.prior)) / (a.visits + 1); a.prior > 0 && score > highest {
			best, highest = int32(action), score
		}
	}
	return best
}

func (t *tree) hasChoice(n *node, seat int) bool {
	legal := 0
	for _, a := range n.arms[seat*t.layout.Units*t.layout.Actions:][:t.layout.Units*t.layout.Actions] {
		if a.prior > 0 {
			legal++
		}
	}
	return legal > t.layout.Units
}

func (t *tree) expand(parent *node, chosen choice) ([]float32, error) {
	n, err := t.newNode()
	if err != nil {
		return nil, err
	}
	n.parent, n.choice, t.children[edge{parent, chosen}] = parent, chosen, n
	n.state.CopyFrom(parent.state)
	copy(n.memory, parent.memory)
	for seat, encoder := range n.encoders {
		encoder.(env.Copier).CopyFrom(parent.encoders[seat])
		if t.orders[seat] = nil; env.ToMove(n.state, seat) {
			t.orders[seat] = encoder.Orders(n.choice[seat*t.layout.Units:][:t.layout.Units])
		}
	}
	n.state.Step(t.orders)
	return n.values, t.evaluate(n)
}

// evaluate gives a new position its values and priors.
func (t *tree) evaluate(n *node) error {
	n.visits, t.rows = 0, t.rows[:0]
	clear(n.arms)
	for seat, encoder := range n.encoders {
		if n.values[seat] = 0; !n.state.Active(seat) {
			n.values[seat] = float32(2*n.state.Score(seat)) - 1
		} else if env.ToMove(n.state, seat) {
			encoder.Observe(n.state.View(seat), t.obs.Observation(seat))
			t.rows = append(t.rows, int32(seat))
		}
	}
	if len(t.rows) == 0 {
		return nil
	}
	if err := t.network.Logits(policy.Batch{Obs: t.obs, Rows: t.rows, Memory: n.memory}, t.logits, n.values); err != nil {
		return err
	}
	scale := flattening * float32(cmp.Or(t.guide.Temperature, 1)) // that undoes the temperature, which is for play without a search
	for _, seat := range t.rows {
		n.values[seat] = min(max(n.values[seat], -1), 1) // shaped rewards must not outbid a win
		for unit := int(seat) * t.layout.Units; unit < int(seat+1)*t.layout.Units; unit++ {
			setPriors(t.armsOf(n, unit), t.logits[unit*t.layout.Actions:], t.obs.Mask[unit*t.layout.Actions:], scale)
		}
	}
	balance(n)
	return nil
}

func setPriors(arms []arm, logits []float32, legal []bool, scale float32) {
	const leastLogit = -20 // so that no legal action has a prior of 0
	top, sum := float32(math.Inf(-1)), float32(0)
	for action := range arms {
		top = max(top, logits[action])
	}
	for action := range arms {
		if legal[action] {
			arms[action].prior = kernels.Exp(max(scale*(logits[action]-top), leastLogit))
			sum += arms[action].prior
		}
	}
	for action := range arms {
		arms[action].prior /= sum
	}
}

// balance makes the values of rivals add up to 0, as their results will. Seats that wait share what
// is missing. If none waits, those that move share it, which cancels some of the network's error.
func balance(n *node) {
	var sum, waiting, moving float32
	for seat, value := range n.values {
		if sum += value; env.ToMove(n.state, seat) {
			moving++
		} else if n.state.Active(seat) {
			waiting++
		}
	}
	for seat := 0; seat < len(n.values) && len(n.values) > 1; seat++ {
		if moves := env.ToMove(n.state, seat); waiting == 0 && moves {
			n.values[seat] -= sum / moving
		} else if !moves && n.state.Active(seat) {
			n.values[seat] -= sum / waiting
		}
	}
}
