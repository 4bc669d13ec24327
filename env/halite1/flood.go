package halite1

// unreached is the cost of a site that no source leads to.
const unreached = 1 << 24

// flood finds, for each own site, the source that is cheapest from there: one
// costs its own price, plus a toll for the square of the steps to it.
type flood struct {
	cost  []int32
	steps []int16

	wave, next []ripple
}

// ripple is a source's price on its way outwards.
type ripple struct{ site, price int32 }

func (f *flood) reset(whole size) {
	f.cost, f.steps = resized(f.cost, whole), resized(f.steps, whole)
	f.wave, f.next = resized(f.wave, whole)[:0], resized(f.next, whole)
	for site := range f.cost {
		f.cost[site], f.steps[site] = unreached, farthest
	}
}

// farthest is more steps than any way takes.
const farthest = MaxSide * MaxSide

func (f *flood) addSource(site int, price int32) {
	f.cost[site], f.steps[site] = price, 0
	f.wave = append(f.wave, ripple{int32(site), price})
}

// spread takes all the sources one step further at a time. One that comes later to
// a site and is no cheaper there cannot be cheaper beyond it, so it stops.
func (f *flood) spread(around [][4]int32, grounds []ground, toll int32) {
	for steps := int16(1); len(f.wave) > 0; steps++ {
		paid, next := int32(min(int64(toll)*int64(steps)*int64(steps), unreached)), f.next[:0]
		for _, from := range f.wave {
			for _, to := range &around[from.site] {
				if cost := from.price + paid; cost < f.cost[to] && grounds[to] == ownGround {
					if f.steps[to] != steps {
						next = append(next, ripple{site: to})
					}
					f.cost[to], f.steps[to] = cost, steps
				}
			}
		}
		for i := range next {
			next[i].price = f.cost[next[i].site] - paid
		}
		f.wave, f.next = next, f.wave
	}
}
