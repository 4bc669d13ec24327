//go:build linux || darwin || freebsd

package diskspace

import "golang.org/x/sys/unix"

func available(dir string) (uint64, error) {
	var stats unix.Statfs_t
	err := unix.Statfs(dir, &stats)
	return uint64(stats.Bavail) * uint64(stats.Bsize), err //nolint:unconvert // the types differ between systems
}
