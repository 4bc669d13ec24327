//go:build unix && !linux

package child

// strays finds nothing without /proc: killing the process group must do.
func strays(int) []int { return nil }
