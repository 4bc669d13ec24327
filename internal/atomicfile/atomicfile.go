// Package atomicfile writes files so that a crash leaves the old contents or
// the new, never a mixture: write to a temporary name, sync, rename, and sync
// the folder.
package atomicfile

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
)

// TempSuffix ends the name of a file that is not complete yet.
const TempSuffix = ".tmp"

// FS is the file system. Its zero value is the real one; a test passes in one that fails.
type FS struct {
	// Fault is called before each "write", "sync" and "rename", and may fail it.
	Fault func(operation, path string) error
}

// Try returns the error that a test wants an operation to have, if any.
func (fs FS) Try(operation, path string) error {
	if fs.Fault == nil {
		return nil
	}
	if err := fs.Fault(operation, path); err != nil {
		return &os.PathError{Op: operation, Path: path, Err: err}
	}
	return nil
}

// Write is [FS.Write] on the real file system.
func Write(path string, data []byte) error { return FS{}.Write(path, data) }

// WriteJSON is [FS.WriteJSON] on the real file system.
func WriteJSON(path string, value any) error { return FS{}.WriteJSON(path, value) }

// Create is [FS.Create] on the real file system.
func Create(path string) (*File, error) { return FS{}.Create(path) }

// Write replaces a file's contents. After an error the file is as it was, or
// whole but perhaps not yet durable.
func (fs FS) Write(path string, data []byte) error {
	file, err := fs.Create(path)
	if err != nil {
		return err
	}
	if _, err := file.Write(data); err != nil {
		file.Discard()
		return err
	}
	return file.Commit()
}

// WriteJSON is Write for a value, indented for people to read.
func (fs FS) WriteJSON(path string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return fs.Write(path, append(text, '\n'))
}

// File is a file that appears under its name only when it is committed.
type File struct {
	fs   FS
	path string
	temp *os.File
}

// Create starts a file. The caller must Commit or Discard it.
func (fs FS) Create(path string) (*File, error) {
	hidden := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+TempSuffix)
	temp, err := os.Create(hidden)
	if err != nil {
		return nil, err
	}
	return &File{fs: fs, path: path, temp: temp}, nil
}

func (f *File) Write(data []byte) (int, error) {
	if err := f.fs.Try("write", f.path); err != nil {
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
	return f.fs.syncFolder(filepath.Dir(f.path))
}

func (f *File) rename() error {
	if err := errors.Join(f.fs.Try("sync", f.path), f.temp.Sync(), f.temp.Close()); err != nil {
		return err
	}
	if err := f.fs.Try("rename", f.path); err != nil {
		return err
	}
	return os.Rename(f.temp.Name(), f.path)
}

// Discard removes what was written. It does nothing after Commit.
func (f *File) Discard() {
	_ = f.temp.Close()
	_ = os.Remove(f.temp.Name())
}

func (fs FS) syncFolder(path string) error {
	if err := fs.Try("sync", path); err != nil {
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
