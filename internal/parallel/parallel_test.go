package parallel

import (
	"slices"
	"sync"
	"testing"
	"time"
)

func TestEveryIndexRunsOnceAndNoWorkerTwiceAtATime(t *testing.T) {
	for workers := 1; workers <= 4; workers++ {
		p, busy := New(workers), make([]sync.Mutex, workers)
		for round := range 200 {
			counts := make([]int, round%9)
			p.Do(len(counts), func(worker, i int) {
				if !busy[worker].TryLock() {
					t.Errorf("worker %d ran twice at once", worker)
					return
				}
				defer busy[worker].Unlock()
				if counts[i]++; round%50 == i {
					time.Sleep(2 * patience) // the others give up watching
				}
			})
			if slices.ContainsFunc(counts, func(count int) bool { return count != 1 }) {
				t.Fatalf("%d workers, round %d: calls for each index are %v", workers, round, counts)
			}
		}
	}
}

func TestWorkersComeBackAfterAPause(*testing.T) {
	p := New(3)
	for pause := range 20 {
		var together sync.WaitGroup
		together.Add(3)
		p.Do(3, func(int, int) { // this hangs unless all three take part
			together.Done()
			together.Wait()
		})
		time.Sleep(time.Duration(pause) * patience / 10)
	}
}
