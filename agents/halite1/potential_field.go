package halite1

// field is the potential of each site: lower is better. It spreads from the
// sites of others, best first, as in Dijkstra's search.
type field struct {
	value    []float64
	distance []uint16 // steps through own ground from the source of the value
	base     []float64
	settled  []bool
	queue    queue
}

// build stops once it has settled all that a piece can stand on next turn.
func (f *field) build(p *potential) {
	sites := len(p.around)
	f.value, f.distance = zeroed(f.value, sites), zeroed(f.distance, sites)
	f.base, f.settled = zeroed(f.base, sites), zeroed(f.settled, sites)
	f.queue.reset(sites)
	for at := range site(sites) {
		if !p.mine(at) {
			f.base[at] = p.startingScore(at)
			f.queue.offer(entry{f.base[at], p.random.Float32(), at})
		}
	}
	for wanted := len(p.pieces) + len(p.border); wanted > 0 && !f.queue.empty(); {
		next := f.queue.pop()
		f.settled[next.site], f.value[next.site] = true, p.penalised(f.base[next.site], f.distance[next.site])
		if p.mine(next.site) || p.touches(next.site, p.mine) {
			wanted--
		}
		f.spread(p, next.site)
	}
}

func (f *field) spread(p *potential, from site) {
	for _, to := range p.around[from] {
		if f.settled[to] || p.wall[to] {
			continue
		}
		base, distance, priority := f.base[from], f.distance[from], 0.0
		switch {
		case p.mine(to):
			distance++
			priority = p.penalised(base, distance)
		case p.neutral(to) && p.production(to) > 0:
			base = float64((1-p.Smoothing)*base) + float64(p.Smoothing*p.payback(to))
			priority = base
		default:
			continue
		}
		if f.queue.mayImprove(to, priority) && f.queue.offer(entry{priority, p.tieBreak(to), to}) {
			f.base[to], f.distance[to] = base, distance
		}
	}
}

func (p *potential) payback(at site) float64 {
	return float64(p.strength(at)) / float64(p.production(at))
}

func (p *potential) penalised(base float64, distance uint16) float64 {
	return base + float64(p.DistancePenalty*float64(int(distance)*int(distance)))
}

// tieBreak prefers to cross poor ground and to take rich ground.
func (p *potential) tieBreak(at site) float32 {
	if p.mine(at) {
		return p.random.Float32() + float32(p.production(at))
	}
	return p.random.Float32() - float32(p.production(at))
}

func (p *potential) startingScore(at site) float64 {
	if p.empty(at) {
		enemies := 0
		for _, neighbour := range p.around[at] {
			if p.enemy(neighbour) {
				enemies++
			}
		}
		if enemies > 0 {
			return p.FrontScore * float64(enemies)
		}
	}
	switch {
	case p.enemy(at), p.production(at) == 0:
		return p.Worthless
	case p.wall[at]:
		return p.WallFactor * p.payback(at)
	}
	return p.payback(at)
}
