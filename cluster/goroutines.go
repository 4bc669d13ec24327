package cluster

import (
	"context"
	"sync"
	"time"
)

// gate starts goroutines until it is shut.
type gate struct{ open sync.RWMutex }

func (g *gate) start(do func()) {
	if g.open.TryRLock() {
		go func() {
			defer g.open.RUnlock()
			do()
		}()
	}
}

// shut waits for those under way. It is for one call.
func (g *gate) shut() { g.open.Lock() }

// every calls a function at intervals, until it is stopped.
func every(interval time.Duration, do func()) (stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		for sleep(ctx, interval) {
			do()
		}
	}()
	return stop
}

// sleep reports false if the context ends first.
func sleep(ctx context.Context, length time.Duration) bool {
	timer := time.NewTimer(length)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
