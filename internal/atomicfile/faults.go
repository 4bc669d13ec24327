package atomicfile

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
)

// A Hook is called before each "write", "sync" and "rename", and may fail it.
type Hook func(operation, path string) error

var hooks sync.Map // by folder

// Intercept lets a test stand between salvo and the disk, for all that lies in a
// folder, until it calls restore.
func Intercept(dir string, hook Hook) (restore func()) {
	dir = filepath.Clean(dir) + string(filepath.Separator)
	hooks.Store(dir, hook)
	return func() { hooks.Delete(dir) }
}

// Fault returns the error that a test wants an operation to have, if any.
func Fault(operation, path string) error {
	for dir, hook := range hooks.Range {
		if strings.HasPrefix(path+string(filepath.Separator), dir.(string)) {
			if err := hook.(Hook)(operation, path); err != nil {
				return fmt.Errorf("%s %s: %w", operation, path, err)
			}
		}
	}
	return nil
}
