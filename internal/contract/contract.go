// Package contract holds the tests of what spans the whole module: the direction
// of its imports, and what a release has promised to its users.
package contract

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// Hold compares the lines that describe an interface with a file of them. With
// SALVO_UPDATE=1 it adds new lines to the file. It never takes one out, since a
// line that is gone is a broken promise.
func Hold(t *testing.T, path string, lines []string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range promised {
		if !slices.Contains(lines, line) {
			t.Errorf("%s promises what is now gone or changed: %s", path, line)
		}
	}
	added := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(promised, line) })
	if len(added) == 0 {
		return
	}
	if os.Getenv("SALVO_UPDATE") != "1" {
		t.Fatalf("%s lacks these; if they are meant to last, run the test with SALVO_UPDATE=1:\n%s", path, strings.Join(added, "\n"))
	}
	all := slices.Compact(slices.Sorted(slices.Values(append(promised, added...))))
	if err := os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o666); err != nil {
		t.Fatal(err)
	}
}
