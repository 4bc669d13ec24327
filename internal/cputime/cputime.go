// Package cputime reads the processor time that this process has used. Unlike
// the wall clock, it hardly depends on what else the machine is doing.
package cputime

import "time"

// Now returns the user and system time of all the process's threads so far,
// without that of its children. It moves in steps of up to 16 ms on Windows.
func Now() time.Duration { return now() }
