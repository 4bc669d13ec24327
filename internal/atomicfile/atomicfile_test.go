package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAFailureLeavesTheOldContentsOrTheNew(t *testing.T) {
	// The operations are write, sync, rename and sync; the fifth try has no failure.
	for failing, want := range []string{"old", "old", "old", "new", "new"} {
		dir := t.TempDir()
		path := filepath.Join(dir, "file")
		if err := Write(path, []byte("old")); err != nil {
			t.Fatal(err)
		}
		count := -1
		fs := FS{Fault: func(string, string) error {
			if count++; count == failing {
				return errors.New("full")
			}
			return nil
		}}
		err := fs.Write(path, []byte("new"))
		got, _ := os.ReadFile(path)
		entries, _ := os.ReadDir(dir)
		if string(got) != want || len(entries) != 1 || (err == nil) != (failing == 4) {
			t.Errorf("failing operation %d: the file holds %q among %d files, with error %v", failing, got, len(entries), err)
		}
	}
}
