package remote

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

// cores go to the waiting job that has had the least time on them. If they went by turns,
// a job of long steps would starve one of short steps.
type cores struct {
	count int

	mutex   sync.Mutex
	busy    int
	waiting []claim
	level   time.Duration // the most that a job had had when it was given a core
}

// account is one job's time on the cores.
type account struct{ had time.Duration }

type claim struct {
	*account
	granted chan struct{}
}

// mostCredit keeps a job that is new, or has been idle, from making up for all that time.
const mostCredit = time.Second

// claim returns a channel that is closed once the job has one more core.
func (c *cores) claim(job *account) <-chan struct{} {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	job.had = max(job.had, c.level-mostCredit)
	granted := make(chan struct{})
	c.waiting = append(c.waiting, claim{job, granted})
	c.grant()
	return granted
}

func (c *cores) release(job *account, spent time.Duration) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	job.had += spent
	c.busy--
	c.grant()
}

func (c *cores) grant() {
	if c.busy == c.count || len(c.waiting) == 0 {
		return
	}
	next := slices.MinFunc(c.waiting, func(a, b claim) int { return cmp.Compare(a.had, b.had) })
	c.waiting = slices.DeleteFunc(c.waiting, func(other claim) bool { return other == next })
	c.busy, c.level = c.busy+1, max(c.level, next.had)
	close(next.granted)
}
