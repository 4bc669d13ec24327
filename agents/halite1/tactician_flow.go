package halite1

import (
	"math"
	"slices"

	game "github.com/salvo/salvo/env/halite1"
)

const unreached = math.MaxInt32

// flow gives each piece the cost of the best work in its reach, the way there
// included: a site to mine, a front, or a wall to guard.
type flow struct{ to []route }

type route struct {
	cost  int
	steps int32
	war   bool
}

func (f *flow) build(b *tactician) {
	f.to = slices.Grow(f.to[:0], len(b.around))[:len(b.around)]
	b.queue.reset(len(b.around))
	for at := range f.to {
		f.to[at] = route{cost: unreached}
	}
	for _, at := range b.stance.outposts {
		if b.touches(at, b.empty) {
			f.offer(b, at, b.front(at))
		}
	}
	for _, at := range b.stance.border {
		switch {
		case b.enemy(at):
		case b.empty(at):
			f.offer(b, at, route{cost: max(0, b.Front+b.Vacant-int(b.Loot*float64(b.production(at)))), war: true})
		case !b.stance.wall[at]:
			f.offer(b, at, route{cost: b.prospects.cost(b, at)})
		case !b.stance.landGrab:
			f.offer(b, at, route{cost: b.Garrison})
		}
	}
	for from, cost, ok := b.queue.pop(); ok; from, cost, ok = b.queue.pop() {
		if cost != f.to[from].cost {
			continue
		}
		for _, to := range b.around[from] {
			if f.to[to].cost > cost && (b.mine(to) || b.empty(to)) {
				f.offer(b, to, b.extend(f.to[from], to))
			}
		}
	}
}

// front is the route that ends at an enemy site. It is cheaper where more is at
// stake, and where the enemy is the stronger.
func (b *tactician) front(at site) route {
	own, other := b.stance.held[b.Player].Strength, b.stance.held[b.Owner[at]].Strength
	near := b.survey(at)
	urgency := float64(b.Loot*float64(b.production(at))) +
		float64(b.Stake*float64(near[0].Production+near[1].Production)) +
		b.Alarm*float64(other-own)/float64(other+own+1) +
		float64(b.Threat*float64(b.strength(at)+b.enemyStrengthBeside(at, full))) +
		float64(b.Outnumbered*float64(near[1].Strength-near[0].Strength))
	return route{cost: max(0, b.Front-int(urgency)), war: true}
}

// survey sums the bot's sites near one, and then the rivals'.
func (b *tactician) survey(centre site) (near [2]game.Holdings) {
	const radius = 3
	for range radius {
		centre = b.around[b.around[centre][0]][3]
	}
	for range 2*radius + 1 {
		at := centre
		for range 2*radius + 1 {
			if owner := b.Owner[at]; owner != 0 {
				sum := &near[min(owner^b.Player, 1)]
				sum.Strength, sum.Production = sum.Strength+b.strength(at), sum.Production+b.production(at)
			}
			at = b.around[at][1]
		}
		centre = b.around[centre][2]
	}
	return near
}

func (f *flow) offer(b *tactician, at site, r route) {
	if r.cost < f.to[at].cost {
		f.to[at] = r
		b.queue.push(at, r.cost)
	}
}

// extend returns the route that starts one step further back. Steps towards
// neutral ground grow dearer, because one site can use only so much strength.
// Those towards a front go round the strength that is queueing for it.
func (b *tactician) extend(r route, from site) route {
	const far = 20 // steps
	step, toll := b.WarStep, float64(b.Toll*float64(b.production(from)))
	if !r.war {
		step, toll = b.Step, toll+float64(b.Spread*float64(min(r.steps, far)))
	} else {
		toll += float64(b.Jam*float64(b.strength(from)*b.strength(from))) / (full * full)
	}
	return route{r.cost + step + int(toll), r.steps + 1, r.war}
}

// progress is 1 for each side that leads best to a piece's work, and down to -1
// for the others.
func (f *flow) progress(b *tactician, piece site) (bySide [4]float64) {
	n, here := &b.around[piece], f.to[piece].cost
	best := min(f.to[n[0]].cost, f.to[n[1]].cost, f.to[n[2]].cost, f.to[n[3]].cost)
	if best < here {
		perCost := 1 / float64(here-best)
		for way, to := range n {
			bySide[way] = max(-1, float64(here-f.to[to].cost)*perCost)
		}
	}
	return bySide
}
