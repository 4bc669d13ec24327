// Package diskspace tells how much room a disk has left.
package diskspace

// Free returns the bytes that this user can still write below a folder, if the
// system says.
func Free(dir string) (bytes int64, known bool) {
	available, err := available(dir)
	return int64(min(available, 1<<62)), err == nil
}
