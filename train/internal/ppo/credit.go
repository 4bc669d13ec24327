package ppo

import (
	"slices"

	"github.com/salvo/salvo/env"
)

// unitCredit is the part of a rollout that credits each unit apart from its seat.
type unitCredit struct {
	units   int
	credits []env.Credit
	ends    []int        // of each step's credits
	values  []float32    // [steps, units]
	after   []unitFuture // by row
	// final holds the units' values in the last observation of each truncated step.
	final map[int][]float32

	neighbours [][]int32 // by cell, itself included
	own        []float32 // scratch, by cell
	seen       []bool    // scratch, by unit
	byStep     []float32 // scratch, for two numbers a step
	results    []step    // scratch
	slots      []int     // scratch, for the units that have credit
	drawn      []float32 // likewise
}

// unitFuture is what follows a seat's step, by unit. Nil stands for zeros.
type unitFuture struct{ values, advantages []float32 }

func newUnitCredit(layout env.Layout, rows, steps, radius int) *unitCredit {
	c := &unitCredit{
		units: layout.Units, values: make([]float32, steps*layout.Units), after: make([]unitFuture, rows),
		final: map[int][]float32{}, seen: make([]bool, layout.Units), byStep: make([]float32, 2*steps),
	}
	if layout.Form == env.CellUnits {
		c.neighbours = cellsWithin(layout, radius)
		c.own = make([]float32, len(c.neighbours))
	}
	return c
}

// cellsWithin lists, for each cell, those within so many steps of it.
func cellsWithin(layout env.Layout, radius int) [][]int32 {
	height, width := layout.Shape[0], layout.Shape[1]
	near := make([][]int32, height*width)
	for cell := range near {
		for dy := -radius; dy <= radius; dy++ {
			reach := radius - max(dy, -dy)
			for dx := -reach; dx <= reach; dx++ {
				y, x := cell/width+dy, cell%width+dx
				if layout.Wraps {
					y, x = (y%height+height)%height, (x%width+width)%width
				}
				if other := int32(y*width + x); y >= 0 && y < height && x >= 0 && x < width && !slices.Contains(near[cell], other) {
					near[cell] = append(near[cell], other)
				}
			}
		}
	}
	return near
}

func (c *unitCredit) reset() {
	c.credits, c.ends = c.credits[:0], c.ends[:0]
	clear(c.after)
	clear(c.final)
}

func (c *unitCredit) row(all []float32, index int) []float32 { return all[index*c.units:][:c.units] }

func (c *unitCredit) creditsOf(step int) []env.Credit {
	if step == 0 {
		return c.credits[:c.ends[0]]
	}
	return c.credits[c.ends[step-1]:c.ends[step]]
}

// eachUnit visits the units of a step that have credit, once each.
func (c *unitCredit) eachUnit(step int, visit func(unit int32)) {
	for _, credit := range c.creditsOf(step) {
		if !c.seen[credit.Unit] {
			c.seen[credit.Unit] = true
			visit(credit.Unit)
		}
	}
	for _, credit := range c.creditsOf(step) {
		c.seen[credit.Unit] = false
	}
}

// computeUnitAdvantages is [Shard.computeAdvantages] for units that are credited apart.
func (s *Shard) computeUnitAdvantages(edge []int32, round *Round) RolloutStats {
	c, ppo, wanted := s.credit, &s.config.PPO, &s.config.Credit
	for _, row := range edge {
		c.after[row] = unitFuture{values: s.unitValues(row)}
	}
	advantages := s.samples.Advantages[:len(s.steps)*c.units]
	by := discounts{gamma: float32(ppo.Gamma), lambda: float32(ppo.Lambda), own: round.Shaping, team: float32(wanted.Team), result: 1}
	if s.config.Critic {
		by.own, by.result = 1, 0
	}
	c.gae(s.steps, by, advantages, s.samples.Returns)
	stats := RolloutStats{Advantages: c.moments(advantages), Returns: c.moments(s.samples.Returns)}
	if c.share(advantages, float32(wanted.Neighbours)); s.config.Critic {
		s.addResult(edge, round.Shaping, advantages)
	}
	stats.Credited = c.moments(advantages)
	s.keepUnits(advantages, s.keepShare(round.Policy))
	return stats
}

// addResult fades each unit's own advantage, and adds its seat's in the result alone. No line of heirs
// lasts until the game ends, so that takes a critic, which looks to the end with no discount.
func (s *Shard) addResult(edge []int32, shaping float32, advantages []float32) {
	c, count := s.credit, len(s.steps)
	c.results = append(c.results[:0], s.steps...)
	for i := range c.results {
		c.results[i].reward = c.results[i].result
	}
	gains, targets := c.byStep[:count], c.byStep[count:][:count]
	gae(c.results, s.futures(edge), 1, 1, gains, targets) // the longest returns, so that the result soon reaches the opening
	for i, target := range targets {
		s.steps[i].target = target
	}
	gae(c.results, s.futures(edge), 1, float32(s.config.PPO.Lambda), gains, targets)
	for step, gain := range gains {
		row := c.row(advantages, step)
		c.eachUnit(step, func(unit int32) { row[unit] = float32(shaping*row[unit]) + gain })
	}
}

// discounts are the factors of an estimate by unit.
type discounts struct {
	gamma, lambda     float32
	own, team, result float32 // on a unit's rewards, its seat's, and the result
}

// gae is the function of that name for units: it follows each one's line of heirs where
// that follows a seat. The result is split among the units that are there at the end.
func (c *unitCredit) gae(steps []step, by discounts, advantages, returns []float32) {
	for i := len(steps) - 1; i >= 0; i-- {
		s := steps[i]
		after := c.after[s.row]
		switch s.end {
		case terminated:
			after = unitFuture{}
		case truncated:
			after = unitFuture{values: c.final[i]}
		}
		values, advantage, target := c.row(c.values, i), c.row(advantages, i), c.row(returns, i)
		clear(advantage)
		for _, credit := range c.creditsOf(i) {
			advantage[credit.Unit] += float32(by.own*credit.Reward) + float32(by.gamma*credit.Share*after.of(credit.Heir, by.lambda))
		}
		var units float32
		c.eachUnit(i, func(int32) { units++ })
		shared := float32(by.team*s.reward) + float32(by.result*s.result)/units
		c.eachUnit(i, func(unit int32) {
			target[unit] = advantage[unit] + shared
			advantage[unit] = target[unit] - values[unit]
		})
		c.after[s.row] = unitFuture{values, advantage}
	}
}

// of is an heir's λ-return.
func (o unitFuture) of(heir int32, lambda float32) float32 {
	switch {
	case heir == env.NoHeir || o.values == nil:
		return 0
	case o.advantages == nil:
		return o.values[heir]
	}
	return o.values[heir] + float32(lambda*o.advantages[heir])
}

// share adds to each unit's advantage a part of its neighbours', so that it pays
// for what it costs them.
func (c *unitCredit) share(advantages []float32, weight float32) {
	if weight == 0 || c.neighbours == nil {
		return
	}
	slots := int32(c.units / len(c.own))
	for step := range c.ends {
		advantage := c.row(advantages, step)
		clear(c.own)
		c.eachUnit(step, func(unit int32) { c.own[unit/slots] += advantage[unit] })
		c.eachUnit(step, func(unit int32) {
			var near float32
			for _, cell := range c.neighbours[unit/slots] {
				near += c.own[cell]
			}
			advantage[unit] += float32(weight * (near - advantage[unit]))
		})
	}
}

// moments are those of the units that have credit.
func (c *unitCredit) moments(all []float32) (m Moments) {
	for step := range c.ends {
		row := c.row(all, step)
		c.eachUnit(step, func(unit int32) { m = m.plus(momentsOf(row[unit : unit+1])) })
	}
	return m
}
