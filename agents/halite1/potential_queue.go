package halite1

import "slices"

type entry struct {
	priority float64
	tie      float32
	site     site
}

func (e entry) before(other entry) bool {
	return e.priority < other.priority || e.priority == other.priority && e.tie < other.tie
}

// queue is a binary heap that keeps only the best entry for each site. Unlike
// container/heap, it neither allocates nor calls through an interface.
type queue struct {
	entries []entry // from index 1
	index   []int32 // by site; 0 if it has never been offered
}

func (q *queue) reset(sites int) {
	q.entries, q.index = slices.Grow(q.entries[:0], sites+1)[:1], zeroed(q.index, sites)
}

func (q *queue) empty() bool { return len(q.entries) == 1 }

// mayImprove is false if offer is sure to refuse a priority.
func (q *queue) mayImprove(at site, priority float64) bool {
	return q.index[at] == 0 || priority <= q.entries[q.index[at]].priority
}

// offer reports whether the entry is now its site's. The site must not have
// been popped.
func (q *queue) offer(e entry) bool {
	hole := int(q.index[e.site])
	if hole == 0 {
		hole, q.entries = len(q.entries), append(q.entries, e)
	} else if !e.before(q.entries[hole]) {
		return false
	}
	q.raise(hole, e)
	return true
}

func (q *queue) pop() entry {
	first, size := q.entries[1], len(q.entries)-1
	last := q.entries[size]
	hole := 1
	for child := 2; child < size; child = 2 * hole {
		if child+1 < size && q.entries[child+1].before(q.entries[child]) {
			child++
		}
		q.put(hole, q.entries[child])
		hole = child
	}
	q.raise(hole, last)
	q.entries = q.entries[:size]
	return first
}

func (q *queue) raise(hole int, e entry) {
	for ; hole > 1 && e.before(q.entries[hole/2]); hole /= 2 {
		q.put(hole, q.entries[hole/2])
	}
	q.put(hole, e)
}

func (q *queue) put(index int, e entry) { q.entries[index], q.index[e.site] = e, int32(index) }
