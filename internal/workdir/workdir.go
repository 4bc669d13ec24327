// Package workdir guards the folders in which work is kept and resumed: one
// process writes to each at a time, and none takes over a stranger's files.
package workdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// LockFile stays in a folder once that has been locked.
const LockFile = ".lock"

// Lock takes a lock that the system releases however the process ends. Work says
// what the folder is for, such as "search".
func Lock(dir, work string) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(dir, LockFile))
	for range 5000 { // a call of InUse holds the lock for a moment, and is waited for
		if locked, err := lock.TryLock(); err != nil {
			return nil, fmt.Errorf("locking %s: %w", dir, err)
		} else if locked {
			return lock, nil
		}
		if used, err := InUse(dir); used || err != nil {
			break
		}
		time.Sleep(time.Millisecond)
	}
	return nil, fmt.Errorf("%s is in use by another %s: wait for that one, or choose another folder", dir, work)
}

// InUse reports whether a folder is locked. It writes nothing, and makes no Lock fail.
func InUse(dir string) (bool, error) {
	lock := flock.New(filepath.Join(dir, LockFile), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("cannot tell whether %s is in use: %w", dir, err)
	}
	return !free, lock.Unlock()
}

// Claim makes a folder if need be, and locks it. It refuses one that has files, hidden
// ones aside, unless the manifest is among them.
func Claim(dir, manifest, work string) (*flock.Flock, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(dir, 0o777)
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be used as a folder: %w", dir, err)
	}
	isManifest := func(e fs.DirEntry) bool { return e.Name() == manifest }
	isVisible := func(e fs.DirEntry) bool { return !IsHidden(e.Name()) }
	if !slices.ContainsFunc(entries, isManifest) && slices.ContainsFunc(entries, isVisible) {
		return nil, fmt.Errorf("%s already exists and holds no %s: choose a new or empty folder", dir, work)
	}
	return Lock(dir, work)
}

// IsHidden picks out files that are still being written, and those that a desktop leaves.
func IsHidden(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
