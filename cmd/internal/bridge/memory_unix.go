//go:build unix

package bridge

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// mapShared takes the number of an inherited descriptor. Its file has no name,
// so nothing is left behind however the two processes end.
func mapShared(name string, size int) ([]byte, error) {
	descriptor, err := strconv.Atoi(name)
	if err != nil {
		return nil, err
	}
	defer unix.Close(descriptor) // the mapping holds the file
	if err := unix.Ftruncate(descriptor, int64(size)); err != nil {
		return nil, err
	}
	return unix.Mmap(descriptor, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
}
