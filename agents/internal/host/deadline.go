package host

import "time"

// stallTime is how late a timer must be to show that salvo was not running.
const stallTime = 250 * time.Millisecond

// Deadline is a time limit that does not blame a program for time in which salvo
// itself stood still, as after Ctrl-Z. Whoever receives from C asks Passed.
type Deadline struct {
	C       <-chan time.Time
	limit   time.Duration
	due     time.Time
	renewed bool
}

// NewDeadline starts the clock.
func NewDeadline(limit time.Duration) *Deadline {
	return &Deadline{C: time.After(limit), limit: limit, due: time.Now().Add(limit)}
}

// Passed reports whether the time is really up. If it ran out during a stall, an
// answer may be waiting unread, so the clock starts again, once.
func (d *Deadline) Passed() bool {
	if d.renewed || d.limit <= 0 || time.Since(d.due) < stallTime {
		return true
	}
	d.C, d.renewed = time.After(d.limit), true
	return false
}

func (d *Deadline) String() string { return d.limit.Round(time.Millisecond).String() }
