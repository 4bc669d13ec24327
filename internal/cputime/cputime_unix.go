//go:build unix

// Package cputime reads the processor time that this process has used. Unlike
// the wall clock, it hardly depends on what else the machine is doing.
package cputime

import (
	"time"

	"golang.org/x/sys/unix"
)

// Now returns the user and system time of all the process's threads so far,
// without that of its children.
func Now() time.Duration {
	var usage unix.Rusage
	if err := unix.Getrusage(unix.RUSAGE_SELF, &usage); err != nil {
		panic("cputime: " + err.Error()) // it fails only on bad arguments
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
