package cmd

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// saveAsPowerShellDoes rewrites a file in UTF-16 with CRLF, and returns what it held.
func saveAsPowerShellDoes(t *testing.T, path string) []byte {
	t.Helper()
	plain, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(bytes.ReplaceAll(plain, []byte("\n"), []byte("\r\n")))
	if err := os.WriteFile(path, wide, 0o666); err != nil {
		t.Fatal(err)
	}
	return plain
}

func TestALogThatWasSavedAgainLosesNoLine(t *testing.T) {
	for log, commands := range map[string][2]string{
		"games.jsonl": {"eval tiles greedy random --games 4 --out .", "eval tiles greedy random --games 6 --out ."},
		"metrics.jsonl": {
			"train tiles --set ppo.shards=1 --set ppo.games=2 --set ppo.minibatches=1 --set net.width=8 --set progress.share=0 --steps 300 --out .",
			"train --resume . --steps 600",
		},
	} {
		t.Chdir(t.TempDir())
		succeeds(t, strings.Fields(commands[0])...)
		before := saveAsPowerShellDoes(t, log)
		if log == "metrics.jsonl" {
			succeeds(t, "view", ".", "--out", filepath.Join(t.TempDir(), "run.html"))
		}
		succeeds(t, strings.Fields(commands[1])...)
		if after, _ := os.ReadFile(log); len(after) <= len(before) || !bytes.HasPrefix(after, before) {
			t.Errorf("%s went from\n%s\nto\n%s", log, before, after)
		}
	}
}

func TestASeedIsWrittenAsACountIs(t *testing.T) {
	for text, want := range map[string]seedValue{"010": 10, "1e3": 1000, "2k": 2000, "18446744073709551615": 1<<64 - 1} {
		var got seedValue
		if err := got.Set(text); err != nil || got != want {
			t.Errorf("%s: got %d and %v", text, got, err)
		}
	}
	fails(t, 2, "give a whole number", "eval", "tiles", "greedy", "random", "--seed", "-1")
}
