package cputime

import (
	"time"

	"golang.org/x/sys/windows"
)

// Now is as on Unix, but moves in steps of up to 16 ms.
func Now() time.Duration {
	var created, exited, kernel, user windows.Filetime
	if err := windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &kernel, &user); err != nil {
		panic("cputime: " + err.Error()) // a process may always ask about itself
	}
	return span(kernel) + span(user)
}

// span reads a length of time. Filetime.Nanoseconds would take it for a date.
func span(t windows.Filetime) time.Duration {
	return time.Duration(int64(t.HighDateTime)<<32|int64(t.LowDateTime)) * 100 * time.Nanosecond
}
