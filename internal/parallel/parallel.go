// Package parallel shares out a quick succession of short parallel loops.
//
// A loop of a millisecond loses a tenth of its time if its goroutines have to be
// woken for it. So a worker that runs out of work watches for the next loop for
// a moment, and only then ends. A pool thus needs no closing.
package parallel

import (
	"runtime"
	"sync/atomic"
	"time"
)

// patience is how long a worker watches before it ends or sleeps.
const patience = 500 * time.Microsecond

// Pool runs one loop at a time, for one caller.
type Pool struct {
	current atomic.Pointer[loop]
	running []atomic.Bool // for each worker; the caller is worker 0
}

type loop struct {
	workers  int
	body     func(worker, i int)
	taken    []atomic.Bool
	done     atomic.Int64
	finished chan struct{}
}

// New makes a pool of at least one worker, the caller included.
func New(workers int) *Pool { return &Pool{running: make([]atomic.Bool, workers)} }

// Do calls body for each i below size, and returns when all calls have. No two
// calls at one time have the same worker.
func (p *Pool) Do(size int, body func(worker, i int)) {
	l := &loop{workers: len(p.running), body: body, taken: make([]atomic.Bool, size), finished: make(chan struct{})}
	p.current.Store(l)
	for worker := 1; worker < len(p.running); worker++ {
		if p.running[worker].CompareAndSwap(false, true) {
			go p.serve(worker)
		}
	}
	l.work(0)
	if !watch(func() bool { return l.done.Load() == int64(size) }) {
		<-l.finished
	}
}

func (p *Pool) serve(worker int) {
	var served *loop
	isNew := func() bool { return p.current.Load() != served }
	for {
		for watch(isNew) {
			served = p.current.Load()
			served.work(worker)
		}
		// A loop that began just now took this worker to be running.
		if p.running[worker].Store(false); !isNew() || !p.running[worker].CompareAndSwap(false, true) {
			return
		}
	}
}

// work starts on the same share of every loop, whose data is then in this core's
// cache, and goes on to what the others have left.
func (l *loop) work(worker int) {
	size := len(l.taken)
	for step := range size {
		i := (worker*size/l.workers + step) % size
		if !l.taken[i].CompareAndSwap(false, true) {
			continue
		}
		if l.body(worker, i); l.done.Add(1) == int64(size) {
			close(l.finished)
		}
	}
}

// watch reports whether a condition comes true before patience runs out.
func watch(holds func() bool) bool {
	const checksPerYield = 256
	for began := time.Now(); time.Since(began) < patience; runtime.Gosched() {
		for range checksPerYield {
			if holds() {
				return true
			}
		}
	}
	return holds()
}
