package halite1

import "slices"

// buckets is a queue of sites by small whole priorities, for searches in which
// no site is pushed with a lower priority than the last one popped.
type buckets struct {
	heads  []int32 // by priority: the newest link, counted from 1
	links  []link
	lowest int
}

type link struct {
	site site
	next int32
}

func (q *buckets) reset(sites int) {
	const usual = 1 << 13 // priorities
	q.heads, q.links, q.lowest = slices.Grow(q.heads[:0], usual), slices.Grow(q.links[:0], 5*sites), 0
}

func (q *buckets) push(at site, priority int) {
	for priority >= len(q.heads) {
		q.heads = append(q.heads, make([]int32, 256)...)
	}
	q.links = append(q.links, link{at, q.heads[priority]})
	q.heads[priority] = int32(len(q.links))
}

func (q *buckets) pop() (at site, priority int, ok bool) {
	for priority = q.lowest; priority < len(q.heads); priority++ {
		if head := q.heads[priority]; head != 0 {
			q.heads[priority], q.lowest = q.links[head-1].next, priority
			return q.links[head-1].site, priority, true
		}
	}
	return 0, 0, false
}
