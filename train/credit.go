package train

import (
	"slices"

	"github.com/salvo/salvo/env"
)

// ledger is the part of a rollout that credits each unit apart from its seat.
type ledger struct {
	units   int
	credits []env.Credit
	ends    []int     // of each step's credits
	values  []float32 // [steps, units]
	after   []outlook // by row
	// final holds the units' values in the last observation of each truncated step.
	final map[int][]float32

	neighbours [][]int32 // by cell, itself included
	own        []float32 // scratch, by cell
	seen       []bool    // scratch, by unit
}

// outlook is what follows a seat's step, by unit. Nil stands for zeros.
type outlook struct{ values, advantages []float32 }

func newLedger(layout env.Layout, rows, steps, radius int) *ledger {
	l := &ledger{
		units: layout.Units, values: make([]float32, steps*layout.Units), after: make([]outlook, rows),
		final: map[int][]float32{}, seen: make([]bool, layout.Units),
	}
	if layout.Form == env.CellUnits {
		l.neighbours = cellsWithin(layout, radius)
		l.own = make([]float32, len(l.neighbours))
	}
	return l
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

func (l *ledger) reset() {
	l.credits, l.ends = l.credits[:0], l.ends[:0]
	clear(l.after)
	clear(l.final)
}

func (l *ledger) row(all []float32, index int) []float32 { return all[index*l.units:][:l.units] }

func (l *ledger) creditsOf(step int) []env.Credit {
	if step == 0 {
		return l.credits[:l.ends[0]]
	}
	return l.credits[l.ends[step-1]:l.ends[step]]
}

// eachUnit visits the units of a step that have credit, once each.
func (l *ledger) eachUnit(step int, visit func(unit int32)) {
	for _, credit := range l.creditsOf(step) {
		if !l.seen[credit.Unit] {
			l.seen[credit.Unit] = true
			visit(credit.Unit)
		}
	}
	for _, credit := range l.creditsOf(step) {
		l.seen[credit.Unit] = false
	}
}

// discounts are the factors of an estimate by unit.
type discounts struct {
	gamma, lambda float32
	own, team     float32 // on a unit's rewards, and on its seat's
}

// estimate is the function of that name for units: it follows each one's line of
// heirs where that follows a seat.
func (l *ledger) estimate(steps []step, by discounts, advantages, returns []float32) {
	for i := len(steps) - 1; i >= 0; i-- {
		s := steps[i]
		after := l.after[s.row]
		switch s.end {
		case terminated:
			after = outlook{}
		case truncated:
			after = outlook{values: l.final[i]}
		}
		values, advantage, target := l.row(l.values, i), l.row(advantages, i), l.row(returns, i)
		clear(advantage)
		for _, credit := range l.creditsOf(i) {
			advantage[credit.Unit] += float32(by.own*credit.Reward) + float32(by.gamma*credit.Share*after.of(credit.Heir, by.lambda))
		}
		var units float32
		l.eachUnit(i, func(int32) { units++ })
		shared := float32(by.team*s.reward) + s.result/units
		l.eachUnit(i, func(unit int32) {
			target[unit] = advantage[unit] + shared
			advantage[unit] = target[unit] - values[unit]
		})
		l.after[s.row] = outlook{values, advantage}
	}
}

// of is an heir's λ-return.
func (o outlook) of(heir int32, lambda float32) float32 {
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
func (l *ledger) share(advantages []float32, weight float32) {
	if weight == 0 || l.neighbours == nil {
		return
	}
	slots := int32(l.units / len(l.own))
	for step := range l.ends {
		advantage := l.row(advantages, step)
		clear(l.own)
		l.eachUnit(step, func(unit int32) { l.own[unit/slots] += advantage[unit] })
		l.eachUnit(step, func(unit int32) {
			var near float32
			for _, cell := range l.neighbours[unit/slots] {
				near += l.own[cell]
			}
			advantage[unit] += float32(weight * (near - advantage[unit]))
		})
	}
}

// moments are those of the units that have credit.
func (l *ledger) moments(all []float32) (m moments) {
	for step := range l.ends {
		row := l.row(all, step)
		l.eachUnit(step, func(unit int32) { m = m.plus(momentsOf(row[unit : unit+1])) })
	}
	return m
}
