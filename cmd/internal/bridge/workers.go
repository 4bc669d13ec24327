package bridge

import (
	"cmp"
	"sync"
	"sync/atomic"
	"time"
)

const runsPerWorker = 16

// worthWaking is the work in a step that pays for one more worker. With less, waking it and
// moving the games between caches cost about as much as it saves.
const worthWaking = 2 * time.Millisecond

// workers share out the slots of a batch. Each begins with its own part, so that
// they write far apart, and then takes runs from the others, so that one that
// starts late or meets slow games holds up nothing. They sleep between steps,
// when the parent may need every core.
type workers struct {
	taken []atomic.Int32 // runs, of each worker's own
	errs  []error        // for each run
	// A thrifty team wakes only as many as its usual work pays for.
	thrifty bool
	usual   time.Duration
}

func newWorkers(count int, thrifty bool) *workers {
	return &workers{taken: make([]atomic.Int32, count), errs: make([]error, count*runsPerWorker), thrifty: thrifty}
}

func (w *workers) wanted() int {
	if !w.thrifty {
		return len(w.taken)
	}
	return min(1+int(w.usual/worthWaking), len(w.taken))
}

// each works on every slot, and returns the error of the first that failed.
func (w *workers) each(slots []*slot, work func(*slot) error) error {
	clear(w.taken)
	clear(w.errs)
	var helpers sync.WaitGroup
	awake, began := w.wanted(), time.Now()
	for helper := 1; helper < awake; helper++ {
		helpers.Go(func() { w.drain(helper*len(w.taken)/awake, slots, work) })
	}
	w.drain(0, slots, work)
	helpers.Wait()
	w.usual += (time.Duration(awake)*time.Since(began) - w.usual) / 8
	return cmp.Or(w.errs...)
}

func (w *workers) drain(worker int, slots []*slot, work func(*slot) error) {
	runs := len(w.errs)
	for place := range w.taken {
		owner := (worker + place) % len(w.taken)
		for nth := w.take(owner); nth < runsPerWorker; nth = w.take(owner) {
			run := owner*runsPerWorker + nth
			for _, t := range slots[run*len(slots)/runs : (run+1)*len(slots)/runs] {
				if err := work(t); err != nil && w.errs[run] == nil {
					w.errs[run] = t.blame(err)
				}
			}
		}
	}
}

func (w *workers) take(owner int) int { return int(w.taken[owner].Add(1)) - 1 }
