package bridge

import (
	"cmp"
	"sync"
	"sync/atomic"
)

const runsPerWorker = 16

// workers share out the slots of a batch. Each begins with its own part, so that
// they write far apart, and then takes runs from the others, so that one that
// starts late or meets slow games holds up nothing. They sleep between steps,
// when the parent may need every core.
type workers struct {
	taken []atomic.Int32 // runs, of each worker's own
	errs  []error        // for each run
}

func newWorkers(count int) *workers {
	return &workers{make([]atomic.Int32, count), make([]error, count*runsPerWorker)}
}

// each works on every slot, and returns the error of the first that failed.
func (w *workers) each(slots []*slot, work func(*slot) error) error {
	clear(w.taken)
	clear(w.errs)
	var helpers sync.WaitGroup
	for worker := 1; worker < len(w.taken); worker++ {
		helpers.Go(func() { w.drain(worker, slots, work) })
	}
	w.drain(0, slots, work)
	helpers.Wait()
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
