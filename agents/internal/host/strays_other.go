//go:build unix && !linux

package host

// strays finds nothing without /proc: killing the process group must do.
func strays(int) []int { return nil }
