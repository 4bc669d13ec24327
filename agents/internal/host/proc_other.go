//go:build !linux

package host

import "time"

// meter sees nothing without /proc.
type meter struct{ leader int }

func (*meter) read() (cpu time.Duration, runnable bool) { return 0, false }

// familyOf finds nothing: killing the process group must do.
func familyOf(int) []int { return nil }
