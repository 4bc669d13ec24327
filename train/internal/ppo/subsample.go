package ppo

import (
	"math"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/rng"
)

// subsample draws about a share of some advantages, and gives the others a weight of 0. Most
// teach little, so each is drawn with a chance that grows with its size. Its weight is one
// over that chance, which keeps the gradient right on average. The slices may be the same.
func subsample(weights, advantages []float32, share float32, random *rng.Stream) {
	m := momentsOf(advantages)
	mean, floor := float32(m.mean()), float32(0.3*math.Sqrt(m.Variance()))
	interest := func(advantage float32) float32 { return floor + max(advantage-mean, mean-advantage) }
	var total float32
	for _, advantage := range advantages {
		total += interest(advantage)
	}
	scale := share * float32(len(advantages)) / total
	for i, advantage := range advantages {
		weights[i] = 1
		// A NaN fails the comparison and is kept, so that it shows in the gradient.
		if chance := scale * interest(advantage); share < 1 && chance < 1 {
			if weights[i] = 0; random.Float32() < chance {
				weights[i] = 1 / chance
			}
		}
	}
}

// KeepsAll reports whether ppo.keep is ignored, as a gap would change what the network makes of the rest.
func KeepsAll(memory, attention, unitCredit bool) bool { return memory || attention && unitCredit }

func (s *Shard) keepShare(p *policy.Policy) float32 {
	if KeepsAll(s.samples.Memory != nil, p.HasAttention(), s.credit != nil) {
		return 1
	}
	return float32(s.config.PPO.Keep)
}

// keepSteps picks the steps to learn from.
func (s *Shard) keepSteps(advantages []float32, share float32) {
	subsample(s.weights, advantages, share, s.random)
	s.kept = s.kept[:0]
	for i, taken := range s.steps {
		if s.weights[i] != 0 && taken.end != waiting {
			s.kept = append(s.kept, int32(i))
		}
	}
}

// keepUnits picks the units to learn from. The others are left with the one action that they
// took, since a unit that has no choice costs the network nothing.
func (s *Shard) keepUnits(advantages []float32, share float32) {
	c, actions := s.credit, s.samples.Obs.Layout.Actions
	c.slots, c.drawn, s.kept = c.slots[:0], c.drawn[:0], s.kept[:0]
	for i, taken := range s.steps {
		c.eachUnit(i, func(unit int32) {
			slot := i*c.units + int(unit)
			c.slots, c.drawn = append(c.slots, slot), append(c.drawn, advantages[slot])
		})
		if taken.end != waiting {
			s.kept = append(s.kept, int32(i))
		}
	}
	subsample(c.drawn, c.drawn, share, s.random)
	for i, slot := range c.slots {
		if s.weights[slot] = c.drawn[i]; c.drawn[i] == 0 {
			legal := s.samples.Obs.Mask[slot*actions:][:actions]
			clear(legal)
			legal[s.samples.Actions[slot]] = true
		}
	}
}
