//go:build unix

package cputime

import (
	"time"

	"golang.org/x/sys/unix"
)

func now() time.Duration {
	var usage unix.Rusage
	if err := unix.Getrusage(unix.RUSAGE_SELF, &usage); err != nil {
		panic("cputime: " + err.Error()) // it fails only on bad arguments
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
