package host

import (
	"sync/atomic"
	"time"
)

// Startup decides how long a command gets to come up. It is patient, for
// compilers and virtual machines, until the command has run out of time without
// ever having come up: a broken one must not cost that much in every game.
type Startup struct {
	Patient, Impatient time.Duration
	succeeded, hung    atomic.Bool
}

// NewStartup returns the usual limits.
func NewStartup() *Startup { return &Startup{Patient: 30 * time.Second, Impatient: 3 * time.Second} }

// Limit is the time that the next start gets.
func (s *Startup) Limit() time.Duration {
	if s.hung.Load() && !s.succeeded.Load() {
		return s.Impatient
	}
	return s.Patient
}

// Succeeded notes that the command came up.
func (s *Startup) Succeeded() { s.succeeded.Store(true) }

// Hung notes that the command ran out of time.
func (s *Startup) Hung() { s.hung.Store(true) }
