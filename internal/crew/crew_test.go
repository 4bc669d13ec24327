package crew

import (
	"slices"
	"sync"
	"testing"
	"time"
)

func TestEveryIndexRunsOnceAndNoMemberTwiceAtATime(t *testing.T) {
	for members := 1; members <= 4; members++ {
		c, busy := New(members), make([]sync.Mutex, members)
		for round := range 200 {
			counts := make([]int, round%9)
			c.Do(len(counts), func(member, i int) {
				if !busy[member].TryLock() {
					t.Errorf("member %d ran twice at once", member)
					return
				}
				defer busy[member].Unlock()
				if counts[i]++; round%50 == i {
					time.Sleep(2 * patience) // the others give up watching
				}
			})
			if slices.ContainsFunc(counts, func(count int) bool { return count != 1 }) {
				t.Fatalf("%d members, round %d: calls for each index are %v", members, round, counts)
			}
		}
	}
}

func TestMembersComeBackAfterAPause(*testing.T) {
	c := New(3)
	for pause := range 20 {
		var together sync.WaitGroup
		together.Add(3)
		c.Do(3, func(int, int) { // this hangs unless all three take part
			together.Done()
			together.Wait()
		})
		time.Sleep(time.Duration(pause) * patience / 10)
	}
}
