// Package store writes the files of a run, so that a kill at any moment loses nothing but
// the time since the last checkpoint. Package runfolder names them for their readers.
package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/atomicfile"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/internal/workdir"
)

// Folder is a run's files, held by one trainer at a time.
type Folder struct {
	Dir string
	atomicfile.FS

	lock           *flock.Flock
	checkpointSize int64
}

// Create refuses a folder that holds anything.
func Create(dir string, fs atomicfile.FS) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	// The first look keeps a lock file out of a stranger's folder. The second catches a
	// trainer that came and went in between.
	if err := checkUnused(dir); err != nil {
		return nil, err
	}
	f, err := Open(dir, fs)
	if err != nil {
		return nil, err
	}
	if err := checkUnused(dir); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// checkUnused allows only what a run leaves if it dies before its first checkpoint.
func checkUnused(dir string) error {
	if len(Checkpoints(dir)) > 0 {
		return fmt.Errorf("%s already holds a run: go on with --resume, or choose another folder", dir)
	}
	entries, err := os.ReadDir(dir)
	if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return !workdir.IsHidden(e.Name()) && e.Name() != runfolder.Checkpoints }) {
		return fmt.Errorf("%s is not empty, and a run overwrites nothing: choose another folder", dir)
	}
	return err
}

// Open locks a folder, and clears away the temporary files of a trainer that was killed.
func Open(dir string, fs atomicfile.FS) (f *Folder, err error) {
	f = &Folder{Dir: dir, FS: fs}
	if f.lock, err = workdir.Lock(dir, "trainer"); err != nil {
		return nil, err
	}
	for _, sub := range []string{"", runfolder.Checkpoints, runfolder.Snapshots} {
		entries, _ := os.ReadDir(f.Path(sub)) // the folder need not exist yet
		for _, entry := range entries {
			if name := entry.Name(); workdir.IsHidden(name) && strings.HasSuffix(name, atomicfile.TempSuffix) {
				_ = os.Remove(f.Path(sub, name)) // a leftover only wastes space
			}
		}
	}
	return f, nil
}

// Path is that of a file in the folder.
func (f *Folder) Path(names ...string) string {
	return filepath.Join(append([]string{f.Dir}, names...)...)
}

// Has reports whether a file is in the folder.
func (f *Folder) Has(name string) bool {
	_, err := os.Stat(f.Path(name))
	return err == nil
}

// WritePolicy replaces a policy file.
func (f *Folder) WritePolicy(p *policy.Policy, names ...string) error {
	file, err := p.Encode()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(f.Path(names...)), 0o777)
	}
	if err != nil {
		return err
	}
	return f.Write(f.Path(names...), file)
}

// Close lets go of the folder.
func (f *Folder) Close() error { return f.lock.Unlock() }
