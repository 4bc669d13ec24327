// Package ordered runs jobs in parallel, and hands over their results in the
// order in which the jobs were started.
package ordered

import "runtime/debug"

// LargeJob is the memory, in bytes, above which jobs should run one at a time.
const LargeJob = 128 << 20

// Queue runs a bounded number of jobs at once. Its methods, and its deliver
// function, run on one goroutine.
type Queue[T any] struct {
	deliver       func(T) error
	slots         []chan T
	started, done int
	err           error
}

// New returns a queue with a number of slots. Once deliver fails, it is not
// called again.
func New[T any](slots int, deliver func(T) error) *Queue[T] {
	q := &Queue[T]{deliver: deliver, slots: make([]chan T, slots)}
	for i := range q.slots {
		q.slots[i] = make(chan T, 1)
	}
	return q
}

// Go starts a job, first delivering the oldest result if all slots are taken. No
// two jobs have the same slot at once, so it can index what a job reuses.
func (q *Queue[T]) Go(job func(slot int) T) error {
	if q.started-q.done == len(q.slots) {
		q.collect()
	}
	if q.err == nil {
		slot := q.started % len(q.slots)
		q.started++
		go func() { q.slots[slot] <- job(slot) }()
	}
	return q.err
}

// GoHolding is Go for a job that holds some bytes. It sees a large job through,
// so that the caller does not load the next beside it.
func (q *Queue[T]) GoHolding(bytes int64, job func(slot int) T) error {
	if bytes <= LargeJob {
		return q.Go(job)
	}
	debug.FreeOSMemory()       // what the last large job was given
	defer debug.FreeOSMemory() // what this one makes
	_ = q.Go(job)              // Wait returns the same error
	return q.Wait()
}

// Wait delivers all that is left, and returns the error of deliver, if any.
func (q *Queue[T]) Wait() error {
	for q.done < q.started {
		q.collect()
	}
	return q.err
}

func (q *Queue[T]) collect() {
	result := <-q.slots[q.done%len(q.slots)]
	if q.done++; q.err == nil {
		q.err = q.deliver(result)
	}
}
