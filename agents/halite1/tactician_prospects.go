package halite1

import (
	"math"
	"slices"
)

// prospects values each site of the border together with the ground that it
// opens. The cheapest ways out of the territory form a tree behind each such
// site, and its payback time is that of the best part of its tree. Rich ground
// thus counts for one tunnel only.
type prospects struct {
	tree []claim // parents before their children
	// index is a site's place in tree, from 1, or ceded.
	index []int32
	haste float32 // the discount for each unit of strength in the way
}

const ceded = -1 // to a rival that is nearer

type claim struct {
	parent, root int32 // places in the tree; a root is its own parent
	discount     float32
	own, total   yield
	payback      float32 // of a root
}

type yield struct{ strength, production float32 }

func (p *prospects) appraise(b *tactician) {
	p.haste = float32(b.Haste) / float32(b.stance.held[b.Player].Production+1)
	p.grow(b)
	// Dinkelbach's method: keep the branches that beat the root's payback time,
	// which shortens that time, and repeat.
	for range 3 {
		for i := len(p.tree) - 1; i >= 0; i-- {
			node := &p.tree[i]
			strength, production := node.total.strength+node.own.strength, node.total.production+node.own.production
			node.total = yield{}
			if int(node.parent) == i {
				node.payback = strength / production
			} else if parent := &p.tree[node.parent]; strength < p.tree[node.root].payback*production {
				parent.total.strength += float32(parent.discount * strength)
				parent.total.production += float32(parent.discount * production)
			}
		}
	}
}

// grow is Dijkstra's search from the territory and from the rivals' at once.
func (p *prospects) grow(b *tactician) {
	const grain = 4 // strength to a priority
	p.tree, p.index = slices.Grow(p.tree[:0], len(b.around)), zeroed(p.index, len(b.around))
	effort := func(at site) int {
		return 1 + max(0, b.strength(at)+b.Overhead-int(b.Trail*float64(b.production(at))))/grain
	}
	open := func(at site) bool { return b.neutral(at) && p.index[at] == 0 && !b.stance.wall[at] }
	b.queue.reset(len(b.around))
	for _, at := range b.stance.border {
		if open(at) {
			p.add(b, at, int32(len(p.tree)))
			b.queue.push(at, effort(at))
		}
	}
	for _, at := range b.stance.outposts {
		p.index[at] = ceded
		b.queue.push(at, b.Lead/grain)
	}
	for from, spent, ok := b.queue.pop(); ok && spent < b.Sight/grain; from, spent, ok = b.queue.pop() {
		for _, to := range b.around[from] {
			if !open(to) {
				continue
			}
			if p.index[to] = ceded; p.index[from] != ceded {
				p.add(b, to, p.index[from]-1)
			}
			b.queue.push(to, spent+effort(to))
		}
	}
}

func (p *prospects) add(b *tactician, at site, parent int32) {
	const barren, anySite = 0.05, 4 // productions
	own := yield{float32(b.strength(at) + b.Overhead), float32(b.production(at)) + barren}
	if b.stance.landGrab {
		own.production = anySite
	}
	root := parent
	if int(parent) < len(p.tree) {
		root = p.tree[parent].root
	}
	p.tree = p.tree[:len(p.tree)+1]
	c := &p.tree[len(p.tree)-1]
	c.parent, c.root, c.own, c.total = parent, root, own, yield{}
	c.discount, c.payback = 1/(1+float32(p.haste*own.strength)), own.strength/own.production
	p.index[at] = int32(len(p.tree))
}

// cost is that of a guarded site of the border which is no wall.
func (p *prospects) cost(b *tactician, at site) int {
	cost := paybackCost(p.tree[p.index[at]-1].payback)
	if b.touches(at, b.enemy) {
		return max(0, min(cost, b.Garrison)+b.Breach)
	}
	return cost
}

// paybackCost is about 100 * log2(16 * turns). A float's bits are a logarithm
// that is the same on every machine.
func paybackCost(turns float32) int {
	return max(0, int(math.Float32bits(turns)>>13)-int(math.Float32bits(1.0/16)>>13)) * 100 >> 10
}
