package examples

import (
	"os/exec"
	"testing"
)

// The library example is a module of its own, which "go test ./..." does not enter.
func TestTheLibraryExample(t *testing.T) {
	command := exec.CommandContext(t.Context(), "go", "test", "./...")
	command.Dir = "library"
	if out, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
