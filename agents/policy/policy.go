// Package policy is the learned agent: an encoding and a gorgonia network.
//
// A [Policy] is what a policy file holds. [Policy.NewPlayer] plays it, and
// [Policy.NewNetwork] gives a trainer its actions and gradients in batches.
package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/settings"
)

// Architecture is the shape of a network.
type Architecture struct {
	Name      string `json:"name,omitempty" help:"A network that 'salvo list' shows, or empty for the standard one"`
	Width     int    `json:"width" help:"Units in each hidden layer, or channels in each convolution (rounded up to a multiple of 16)" range:"1..4096"`
	Depth     int    `json:"depth" help:"Hidden layers" range:"1..32"`
	UnitWidth int    `json:"unit_width,omitempty" help:"Where cells are units, the width of the two layers that run only at live ones; 0 for twice the width" range:"0..4096"`
	Attention int    `json:"attention,omitempty" help:"Width of an attention between a seat's units; 0 for none" range:"0..1024"`
	Memory    int    `json:"memory,omitempty" help:"Size of a recurrent state that each seat keeps from turn to turn; 0 for none" range:"0..1024"`
	Critic    int    `json:"critic,omitempty" help:"Width of a separate value network for training, which sees the true state if the encoding reveals it; 0 for none" range:"0..4096"`
}

// Policy is a network's weights with all that is needed to play them.
type Policy struct {
	Rules        env.Rules   // those it was trained under
	Variants     []env.Rules // others that it met in training
	Encoding     string
	Symmetry     bool
	Architecture Architecture
	// Weights holds layer after layer: a row for each input, then the biases.
	// Rows are padded to a multiple of 16 with zeros, whose gradient is zero.
	Weights []float32
	// Temperature divides the logits in play: below 1, likely actions become
	// likelier. Zero stands for 1.
	Temperature float64
	// Opponents are the agents that it met in training, besides itself.
	Opponents []string
	// Notes are kept in the file, and mean nothing to the policy.
	Notes map[string]string
}

// New returns an untrained policy, which plays all legal actions about equally.
func New(config env.Config, arch Architecture, seed uint64) (*Policy, error) {
	_, encoding, err := config.Resolve()
	if err != nil {
		return nil, err
	}
	p := &Policy{Rules: config.Rules, Encoding: encoding.Name, Symmetry: config.Symmetry, Architecture: arch}
	plan, err := p.plan()
	if err != nil {
		return nil, err
	}
	if err := plan.checkPrograms(); err != nil {
		return nil, fmt.Errorf("the network %q: %w", arch.Name, err)
	}
	p.Weights = plan.initialWeights(seed)
	return p, nil
}

// Check says whether the policy can play under these rules. The warning is
// empty unless they differ, clocks aside, from all that it was trained under.
func (p *Policy) Check(rules env.Rules) (warning string, err error) {
	encoder, err := p.NewEncoder(rules)
	if err != nil {
		return "", err
	}
	differences := strings.Join(ruleDifferences(rules, p.Rules), "; ")
	if _, err := p.planFor(encoder.Layout()); err != nil {
		if differences != "" {
			err = fmt.Errorf("%w (%s)", err, differences)
		}
		return "", err
	}
	if p.trainedUnder(rules) {
		return "", nil
	}
	return "the policy was trained under other rules: " + differences, nil
}

func ruleDifferences(a, b env.Rules) []string {
	return settings.Of("rules", a).WithoutClocks().Differences(settings.Of("rules", b).WithoutClocks())
}

func (p *Policy) trainedUnder(rules env.Rules) bool {
	same := func(own env.Rules) bool { return len(ruleDifferences(rules, own)) == 0 }
	return same(p.Rules) || slices.ContainsFunc(p.Variants, same)
}

// AddVariant notes rules that the policy has been trained under, if they are new to it.
func (p *Policy) AddVariant(rules env.Rules) {
	if !p.trainedUnder(rules) && len(p.Variants) < maxVariants {
		p.Variants = append(slices.Clip(p.Variants), rules)
	}
}

// Evened returns a copy that plays all legal actions equally, but has the same
// hidden layers and values.
func (p *Policy) Evened() (*Policy, error) {
	plan, err := p.plan()
	if err != nil {
		return nil, err
	}
	if err := plan.checkLength("the policy", p.Weights); err != nil {
		return nil, err
	}
	even := *p
	even.Weights = plan.sharpened(p.Weights, 0)
	return &even, nil
}

func (p *Policy) sharpness() float32 { return float32(1 / cmp.Or(p.Temperature, 1)) }

func (p *Policy) config(rules env.Rules) env.Config {
	return env.Config{Rules: rules, Encoding: p.Encoding, Symmetry: p.Symmetry}
}

// NewEncoder makes one seat's encoder, as the policy was trained with.
func (p *Policy) NewEncoder(rules env.Rules) (env.Encoder, error) {
	if rules != nil && p.Rules != nil && rules.Spec().Game != p.Rules.Spec().Game {
		return nil, fmt.Errorf("the policy is for %s, not for %s", p.Rules.Spec().Game, rules.Spec().Game)
	}
	_, encoding, err := p.config(rules).Resolve()
	if err != nil {
		return nil, err
	}
	return encoding.New(rules, env.EncoderOptions{Symmetry: p.Symmetry})
}

// plan lays out the network for the rules that it was trained under.
func (p *Policy) plan() (*plan, error) {
	encoder, err := p.NewEncoder(p.Rules)
	if err != nil {
		return nil, err
	}
	return newPlan(encoder.Layout(), p.Architecture)
}

// planFor lays out the network for any layout that its weights can read.
func (p *Policy) planFor(layout env.Layout) (*plan, error) {
	trained, err := p.plan()
	if err != nil {
		return nil, err
	}
	if err := trained.checkLength("the policy", p.Weights); err != nil {
		return nil, err
	}
	wanted, err := newPlan(layout, p.Architecture)
	if err != nil {
		return nil, err
	}
	if wanted.describe() != trained.describe() {
		return nil, fmt.Errorf("the policy's network is for %s, but these rules give %s", trained.describe(), wanted.describe())
	}
	if !slices.EqualFunc(wanted.layers, trained.layers, func(a, b layer) bool { return a.Layer == b.Layer }) {
		return nil, fmt.Errorf("the network %q has weights of other shapes under these rules", p.Architecture.Name)
	}
	return wanted, nil
}

// Clone returns a copy with weights of its own.
func (p *Policy) Clone() *Policy {
	clone := *p
	clone.Weights = slices.Clone(p.Weights)
	return &clone
}
