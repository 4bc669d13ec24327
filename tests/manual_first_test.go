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
	current := map[string]bool{}
	for _, path := range pages(t) {
		for _, words := range commandsIn(t, read(t, path)) {
			current[strings.Join(words, " ")] = true
		}
	}
	for _, section := range sections {
		title, _, _ := strings.Cut(section, "\n")
		t.Run(title, func(t *testing.T) {
			t.Chdir(t.TempDir())
			for _, words := range commandsIn(t, section) {
				line := strings.Join(words, " ")
				t.Log("salvo", line)
				switch {
				case slices.Contains(words, "--help"):
					salvo(t, words...)
				case current[line] && !slices.Contains(words, "--out"): // today's manual runs it, and no later command needs it
				default:
					runSmall(t, bringFiles(t, words))
				}
			}
		})
	}
}
