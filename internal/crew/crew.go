// Package crew shares out a quick succession of short parallel loops.
//
// A loop of a millisecond loses a tenth of its time if its goroutines have to be
// woken for it. So a member that runs out of work watches for the next loop for
// a moment, and only then ends. A crew thus needs no closing.
package crew

import (
	"runtime"
	"sync/atomic"
	"time"
)

// patience is how long a member watches before it ends or sleeps.
const patience = 500 * time.Microsecond

// Crew runs one loop at a time, for one caller.
type Crew struct {
	current atomic.Pointer[loop]
	running []atomic.Bool // for each member; the caller is member 0
}

type loop struct {
	members  int
	body     func(member, i int)
	taken    []atomic.Bool
	done     atomic.Int64
	finished chan struct{}
}

// New makes a crew of at least one member, the caller included.
func New(members int) *Crew { return &Crew{running: make([]atomic.Bool, members)} }

// Do calls body for each i below size, and returns when all calls have. No two
// calls at one time have the same member.
func (c *Crew) Do(size int, body func(member, i int)) {
	l := &loop{members: len(c.running), body: body, taken: make([]atomic.Bool, size), finished: make(chan struct{})}
	c.current.Store(l)
	for member := 1; member < len(c.running); member++ {
		if c.running[member].CompareAndSwap(false, true) {
			go c.serve(member)
		}
	}
	l.work(0)
	if !watch(func() bool { return l.done.Load() == int64(size) }) {
		<-l.finished
	}
}

func (c *Crew) serve(member int) {
	var served *loop
	isNew := func() bool { return c.current.Load() != served }
	for {
		for watch(isNew) {
			served = c.current.Load()
			served.work(member)
		}
		// A loop that began just now took this member to be running.
		if c.running[member].Store(false); !isNew() || !c.running[member].CompareAndSwap(false, true) {
			return
		}
	}
}

// work starts on the same share of every loop, whose data is then in this core's
// cache, and goes on to what the others have left.
func (l *loop) work(member int) {
	size := len(l.taken)
	for step := range size {
		i := (member*size/l.members + step) % size
		if !l.taken[i].CompareAndSwap(false, true) {
			continue
		}
		if l.body(member, i); l.done.Add(1) == int64(size) {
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
