package rig

import (
	"syscall"
	"time"
)

// wait is exact below a millisecond, to which Go's timers round up on Linux.
func wait(length time.Duration) {
	for left := syscall.NsecToTimespec(int64(length)); length > 0 && syscall.Nanosleep(&left, &left) == syscall.EINTR; {
		continue
	}
}
