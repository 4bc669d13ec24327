// Package atomicfile writes files so that a crash leaves the old contents or
// the new, never a mixture: write to a temporary name, sync, rename, and sync
// the folder.
package atomicfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// TempSuffix ends the name of a file that is not complete yet.
const TempSuffix = ".tmp"

// Disk is the file system. The nil Disk is the real one; a test's Disk is
// called before each "write", "sync" and "rename", and may fail it.
type Disk func(operation, path string) error

// Write replaces a file's contents on the real disk.
func Write(path string, data []byte) error { return Disk(nil).Write(path, data) }

// Write replaces a file's contents. After an error the file is as it was, or
// whole but perhaps not yet durable.
func (d Disk) Write(path string, data []byte) error {
	file, err := d.Create(path)
	if err != nil {
		return err
	}
	if _, err := file.Write(data); err != nil {
		file.Discard()
		return err
	}
	return file.Commit()
}

// Fault returns the error that a test wants an operation to have, if any.
func (d Disk) Fault(operation, path string) error {
	if d == nil {
		return nil
	}
	if err := d(operation, path); err != nil {
		return fmt.Errorf("%s %s: %w", operation, path, err)
	}
	return nil
}

// File is a file that appears under its name only when it is committed.
type File struct {
	disk Disk
	path string
	temp *os.File
}

// Create starts a file. The caller must Commit or Discard it.
func (d Disk) Create(path string) (*File, error) {
	hidden := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+TempSuffix)
	temp, err := os.Create(hidden)
	if err != nil {
		return nil, err
	}
	return &File{disk: d, path: path, temp: temp}, nil
}

func (f *File) Write(data []byte) (int, error) {
	if err := f.disk.Fault("write", f.path); err != nil {
		return 0, err
	}
	return f.temp.Write(data)
}

// Commit makes the file durable under its name, or discards it.
func (f *File) Commit() error {
	if err := f.rename(); err != nil {
		f.Discard()
		return err
	}
	return f.disk.syncFolder(filepath.Dir(f.path))
}

func (f *File) rename() error {
	if err := errors.Join(f.disk.Fault("sync", f.path), f.temp.Sync(), f.temp.Close()); err != nil {
		return err
	}
	if err := f.disk.Fault("rename", f.path); err != nil {
		return err
	}
	return os.Rename(f.temp.Name(), f.path)
}

// Discard removes what was written. It does nothing after Commit.
func (f *File) Discard() {
	_ = f.temp.Close()
	_ = os.Remove(f.temp.Name())
}

func (d Disk) syncFolder(path string) error {
	if err := d.Fault("sync", path); err != nil {
		return err
	}
	if runtime.GOOS == "windows" { // folders cannot be synced there
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
