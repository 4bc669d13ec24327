//go:build linux || darwin

package memory

import "golang.org/x/sys/unix"

// processLimit is what ulimit leaves of the address space, beside that which Go's runtime reserves.
func processLimit() uint64 {
	const reserved = 3 << 29
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &limit) != nil {
		return unlimited
	}
	return max(limit.Cur-min(limit.Cur, reserved), limit.Cur/8)
}
