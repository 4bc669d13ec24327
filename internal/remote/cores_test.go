package remote

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// The clock here is synctest's, so a sleep takes exactly as long as it says, and no real time.
func TestNeitherShortStepsNorLongOnesStarve(t *testing.T) {
	const game, headStart, shared = time.Millisecond, time.Minute, 20 * time.Second
	// A step longer than a whole run of games gets more than half, as the core is free between runs.
	for shard, most := range map[time.Duration]float64{2 * game: 0.55, 100 * game: 0.55, 400 * game: 0.7} {
		synctest.Test(t, func(t *testing.T) {
			games, end := NewHost(1, nil), time.Now().Add(headStart+shared)
			training := &Host{cores: games.cores, account: &account{}}
			var running atomic.Int64
			spend := func(length time.Duration) {
				if running.Add(1) > 1 {
					t.Error("two steps are on one core")
				}
				time.Sleep(length)
				running.Add(-1)
			}
			var group sync.WaitGroup
			group.Go(func() {
				for time.Now().Before(end) {
					_ = games.EachOnCore(250, func(int) error { spend(game); return nil })
				}
			})
			var trained time.Duration
			for time.Sleep(headStart); time.Now().Before(end); trained += shard {
				_ = training.OnCore(func() error { spend(shard); return nil })
			}
			group.Wait()
			if share := float64(trained) / float64(shared); share < 0.45 || share > most {
				t.Errorf("steps of %v get %.2f of the core", shard, share)
			}
		})
	}
}

func TestAFailureEndsTheStepsAndFreesTheCore(t *testing.T) {
	host := NewHost(1, nil)
	for want, fail := range map[string]func() error{"no": func() error { return errors.New("no") }, "panic: no": func() error { panic("no") }} {
		done := 0
		err := host.EachOnCore(5, func(step int) error {
			if done++; step == 2 {
				return fail()
			}
			return nil
		})
		if fmt.Sprint(err) != want || done != 3 || host.cores.busy != 0 {
			t.Errorf("%v after %d steps, with %d cores busy", err, done, host.cores.busy)
		}
	}
}
