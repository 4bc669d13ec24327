package workdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// SetAside moves the entries that match the patterns, in their order, into a new
// folder earlier-N within dir, and returns its path. The manifest is copied, so that
// dir can still be claimed wherever the process is killed.
func SetAside(dir, manifest string, patterns ...string) (aside string, err error) {
	text, err := os.ReadFile(filepath.Join(dir, manifest))
	if err != nil {
		return "", err
	}
	for n := 1; ; n++ {
		aside = filepath.Join(dir, fmt.Sprint("earlier-", n))
		if err = os.Mkdir(aside, 0o777); !errors.Is(err, fs.ErrExist) {
			break
		}
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(aside, manifest), text, 0o666)
	}
	if err != nil {
		return "", err
	}
	for _, pattern := range patterns {
		names, err := fs.Glob(os.DirFS(dir), pattern)
		if err != nil {
			return "", err
		}
		for _, name := range names {
			if err := os.Rename(filepath.Join(dir, name), filepath.Join(aside, name)); err != nil {
				return "", err
			}
		}
	}
	return aside, nil
}
