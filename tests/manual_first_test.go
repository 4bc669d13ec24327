package tests

import (
	"slices"
	"strings"
	"testing"
)

// firstManual has the examples of release 0.1.0. Its Go is in manual_first_go_test.go, and
// python/tests runs its Python. Every setting is in the stored configs.
const firstManual = "testdata/manual-0.1.0"

func TestTheCommandsOfTheFirstManualRun(t *testing.T) {
	sections := strings.Split(read(t, firstManual+"/commands.md"), "\n## ")[1:]
	if len(sections) == 0 {
		t.Fatal("found no commands")
	}
	for _, section := range sections {
		title, _, _ := strings.Cut(section, "\n")
		t.Run(title, func(t *testing.T) {
			t.Chdir(t.TempDir())
			for _, words := range commandsIn(t, section) {
				t.Log("salvo", strings.Join(words, " "))
				if slices.Contains(words, "--help") {
					salvo(t, words...)
				} else {
					runSmall(t, bringFiles(t, words))
				}
			}
		})
	}
}
