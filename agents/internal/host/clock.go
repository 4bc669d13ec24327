package host

import (
	"context"
	"errors"
	"io"
	"time"
)

// ErrTimeUp says that a program has used up a [Clock].
var ErrTimeUp = errors.New("time is up")

// Clock is a time limit that charges a program for its own time only: the CPU
// time of its processes, and the time in which all of them slept, but never more
// than has passed. Waiting for a core is free, and so is time in which salvo
// itself stood still, as after Ctrl-Z.
//
// It samples the processes, so an answer within the first interval costs no
// system call. Where they cannot be sampled they count as asleep.
type Clock struct {
	process         *Process
	limit, interval time.Duration
	began, sampled  time.Time
	charged         time.Duration
	cpu             time.Duration // at the last sample, and negative before the first
	exited          <-chan struct{}
}

// Clock starts a time limit.
func (p *Process) Clock(limit time.Duration) *Clock {
	now := time.Now()
	interval := min(max(limit/16, 2*time.Millisecond), 25*time.Millisecond)
	return &Clock{process: p, limit: limit, interval: interval, began: now, sampled: now, cpu: -1}
}

// UntilExit makes [Await] give io.EOF when the program ends.
func (c *Clock) UntilExit() *Clock {
	c.exited = c.process.exited
	return c
}

func (c *Clock) String() string { return c.limit.Round(time.Millisecond).String() }

// unsampled is the time since the last sample, less any in which salvo was late.
func (c *Clock) unsampled() time.Duration { return min(time.Since(c.sampled), 2*c.interval) }

func (c *Clock) used() time.Duration { return min(c.charged+c.unsampled(), time.Since(c.began)) }

func (c *Clock) sample() {
	cpu, runnable := c.process.meter.read()
	switch {
	case c.cpu < 0:
		c.charged += c.unsampled()
	case runnable:
		c.charged += max(cpu-c.cpu, 0) // the sum falls when an orphan exits
	default:
		c.charged += max(cpu-c.cpu, c.unsampled())
	}
	c.cpu, c.sampled = cpu, time.Now()
}

// Await receives from a channel on the program's time. Its error is [ErrTimeUp],
// io.EOF for a closed channel, or the context's.
func Await[T any](ctx context.Context, clock *Clock, from <-chan T) (value T, err error) {
	before := clock.used()
	defer func() { clock.process.spent += clock.used() - before }()
	timer := time.NewTimer(clock.interval - time.Since(clock.sampled))
	defer timer.Stop()
	for open := false; ; timer.Reset(clock.interval) {
		select {
		case value, open = <-from:
		case <-clock.exited:
		case <-ctx.Done():
			return value, ctx.Err()
		case <-timer.C:
			if clock.sample(); clock.used() < clock.limit {
				continue
			}
			select {
			case value, open = <-from: // what has come counts, even if salvo is late to see it
			default:
				return value, ErrTimeUp
			}
		}
		if !open {
			err = io.EOF
		}
		return value, err
	}
}
