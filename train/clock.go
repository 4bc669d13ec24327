package train

import (
	"sync"
	"time"
)

// awakeClock measures time, leaving out any in which the process was suspended.
// Systems differ on whether their monotonic clock runs during sleep, so it takes
// a long gap between its own heartbeats for sleep.
type awakeClock struct {
	mutex sync.Mutex
	last  time.Time
	total time.Duration
	done  chan struct{}
}

const (
	heartbeat  = 200 * time.Millisecond
	longestGap = 5 * heartbeat
)

func startAwakeClock() *awakeClock {
	c := &awakeClock{last: time.Now(), done: make(chan struct{})}
	go func() {
		ticker := time.NewTicker(heartbeat)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				c.now()
			case <-c.done:
				return
			}
		}
	}()
	return c
}

func (c *awakeClock) now() time.Duration {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.advance(time.Now())
}

func (c *awakeClock) advance(now time.Time) time.Duration {
	gap := now.Sub(c.last)
	if gap > longestGap {
		gap = heartbeat
	}
	c.last, c.total = now, c.total+gap
	return c.total
}

func (c *awakeClock) stop() { close(c.done) }
