// Package search plays by a tree search that a policy guides. Seats move at once, so each unit
// chooses by its own PUCT bandit at every position, blind to the others' choices. The policy gives
// the priors, and its values stand in for playouts.
package search

import (
	"context"
	"fmt"
	"slices"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// The budget of a move is counted in positions rather than time, so that games repeat.
const (
	DefaultPositions = 25_000
	MostPositions    = 200_000
)

// With more units, no two visits to a position would choose alike, and the tree would never deepen.
const mostUnits = 16

const searchStream = 0x736561726368

type player struct {
	tree
	positions int
	first     bool
	seat      int
	actions   []int32
}

// Check says why a policy cannot guide a search under some rules, or is nil.
func Check(guide *policy.Policy, rules env.Rules) error {
	spec := rules.Spec()
	if _, searchable := rules.NewState().(env.Searchable); spec.Hidden {
		return fmt.Errorf("%s hides things from its players, so they cannot search it: name the policy alone", spec.Game)
	} else if !searchable {
		return fmt.Errorf("positions of %s cannot be copied, so they cannot be searched: name the policy alone", spec.Game)
	}
	encoder, err := guide.NewEncoder(rules)
	if err != nil {
		return err
	}
	if _, copies := encoder.(env.Copier); !copies {
		return fmt.Errorf("the encoding %s cannot be copied, so it cannot guide a search: name the policy alone", guide.Encoding)
	}
	if units := spec.Seats * encoder.Layout().Units; units > mostUnits {
		return fmt.Errorf("the game has %d units, and a search takes at most %d: name the policy alone", units, mostUnits)
	}
	return nil
}

// NewPlayer returns a player that visits so many positions for each move.
func NewPlayer(guide *policy.Policy, rules env.Rules, positions int) (env.Player, error) {
	if err := Check(guide, rules); err != nil {
		return nil, err
	}
	p := &player{positions: positions}
	if err := p.build(guide, rules); err != nil {
		return nil, err
	}
	p.actions = make([]int32, p.layout.Units)
	return p, nil
}

func (p *player) Reset(seed uint64) {
	root := p.nodes[0]
	p.random, p.first = rng.New(seed, searchStream), true
	root.state.Reset(p.random.Uint64())
	for _, encoder := range root.encoders {
		encoder.Reset(p.random.Uint64())
	}
	clear(root.memory)
}

func (p *player) Act(ctx context.Context, view env.View) (env.Orders, error) {
	root := p.nodes[0]
	seat := root.state.Follow(view, p.first)
	p.seat, p.first, p.used = seat, false, 1
	clear(p.children)
	if err := p.evaluate(root); err != nil {
		return nil, err
	}
	for i := 0; i == 0 || i < p.positions && p.hasChoice(root, seat); i++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if _, err := p.visit(root); err != nil {
			return nil, err
		}
	}
	for other, encoder := range root.encoders {
		if other != seat && env.ToMove(root.state, other) {
			encoder.Actions(nil, p.actions) // what the others really order is not known
		}
	}
	return root.encoders[seat].Orders(p.mostVisited(seat)), nil
}

// mostVisited takes a seat's actions together, since each unit's favourite may clash with another's.
func (p *player) mostVisited(seat int) []int32 {
	var best choice
	visits := map[choice]int{}
	for _, child := range p.nodes[1:p.used] {
		if child.parent != p.nodes[0] {
			continue
		}
		var own choice
		copy(own[:], child.choice[seat*p.layout.Units:][:p.layout.Units])
		if visits[own] += child.visits + 1; visits[own] > visits[best] {
			best = own
		}
	}
	return slices.Clone(best[:p.layout.Units])
}

func (p *player) Overrule(orders env.Orders) { p.nodes[0].encoders[p.seat].Actions(orders, p.actions) }
