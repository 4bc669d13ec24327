package examples

import (
	"io/fs"
	"os/exec"
	"path/filepath"
	"testing"
)

// The Go examples are a module of their own, which "go test ./..." does not enter.
func TestTheGoExamples(t *testing.T) {
	dependOnSources(t)
	command := exec.CommandContext(t.Context(), "go", "test", "./...")
	command.Dir = "go"
	if out, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

// dependOnSources lists the folders that the examples are built from, so that go
// test drops its cached result when a file in one of them changes.
func dependOnSources(t *testing.T) {
	for _, folder := range []string{"examples/go", "agents", "builtin", "cmd", "compare", "datasets", "env", "eval", "internal", "train", "tune"} {
		if err := filepath.WalkDir(filepath.Join("..", folder), func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			t.Fatal(err)
		}
	}
}
