package cmd

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/replays"
	"github.com/salvo/salvo/internal/textfile"
)

// originalReplays lists the small recordings of a game's original engine.
func originalReplays(t *testing.T, game string) (paths []string) {
	t.Helper()
	for _, file := range replays.List([]string{filepath.Join("..", "env", game, "testdata")}) {
		if info, err := os.Stat(file.Path); err != nil || info.Size() > 6<<10 {
			continue
		}
		if _, err := replays.Read(file.Path); err == nil {
			paths = append(paths, file.Path)
		}
	}
	if len(paths) < 3 {
		t.Fatalf("%s has only the replays %q", game, paths)
	}
	return paths
}

// mixedReplays makes a folder with a broken, an altered and two sound Space
// Tyckiting logs, a Haunted Tiles game, and other JSON.
func mixedReplays(t *testing.T) string {
	t.Helper()
	read := func(path string) string {
		text, err := textfile.Read(path, replays.MaxBytes)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	dir, logs := t.TempDir(), originalReplays(t, "tyckiting")
	for name, text := range map[string]string{
		"1-short.json":      read(logs[0])[:300],
		"2-sound.json":      read(logs[0]),
		"3-altered.json":    strings.Replace(read(logs[1]), `"alive":true`, `"alive":false`, 1),
		"4-tiles.json":      read(originalReplays(t, "tiles")[0]),
		"5-notes.json":      `{"games": 3}`,
		"6-\u00e9 too.JSON": "\ufeff" + read(logs[2]),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func mentionsAll(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}

func TestVerifyReportsEveryBadFile(t *testing.T) {
	dir := mixedReplays(t)
	got := salvo(t, "replay", "verify", dir, "missing.json")
	if got.code != 1 || strings.Count(got.stdout, "ok ") != 3 {
		t.Errorf("exit %d with\n%s", got.code, got.stdout)
	}
	mentionsAll(t, got.stderr, "1-short.json: line 1", "3-altered.json: ", "alive", "passed over", "missing.json: ", "3 of 6 files failed")
	mentionsAll(t, succeeds(t, "replay", "verify", filepath.Join(dir, "[246]*")), "tyckiting, ", "tiles, ")
	fails(t, 1, "not a replay", "replay", "verify", filepath.Join(dir, "5-notes.json"))
	fails(t, 1, "the folder has no", "replay", "verify", t.TempDir())
	fails(t, 2, "at least one", "replay", "verify")
	fails(t, 2, "verify", "replay", "verfy")
	fails(t, 2, "say what to do", "replay")
}

func TestImportSkipsBadFiles(t *testing.T) {
	dir, out := mixedReplays(t), filepath.Join(t.TempDir(), "out")
	fails(t, 1, "no file could be imported", "replay", "import", filepath.Join(dir, "[13]*"), "--out", out)
	fails(t, 2, "tracks", "replay", "import", dir, "--out", out, "--encoding", "traks")
	got := salvo(t, "replay", "import", dir, "--out", out)
	mentionsAll(t, got.stderr, "1-short.json", "3-altered.json", "4-tiles.json: this is a game of tiles", "skipped 3 of 5 files")
	var sources []string
	for _, e := range episodesIn(t, out) {
		sources = append(sources, filepath.Base(e.Source))
	}
	if want := []string{"2-sound.json", "6-\u00e9 too.JSON"}; got.code != 0 || !slices.Equal(sources, want) {
		t.Errorf("exit %d with episodes from %q, want %q", got.code, sources, want)
	}
	fails(t, 1, "holds a dataset", "replay", "import", dir, "--out", out)
}

// finalViews also gives the number of turns and the scores.
func finalViews(t *testing.T, record *env.Record) string {
	t.Helper()
	state, err := record.Replay(nil)
	if err != nil {
		t.Fatal(err)
	}
	seen := []any{len(record.Turns)}
	for seat := range record.Rules.Spec().Seats {
		view, _ := json.Marshal(state.View(seat))
		seen = append(seen, json.RawMessage(view), state.Score(seat))
	}
	text, _ := json.Marshal(seen)
	return string(text)
}

func TestImportedGamesOfAllSizesReplay(t *testing.T) {
	for _, game := range []string{"tyckiting", "tiles", "halite1", "halite4"} {
		paths, out := originalReplays(t, game), t.TempDir()
		succeeds(t, append([]string{"replay", "import", "--out", out}, paths...)...)
		episodes := episodesIn(t, out)
		if len(episodes) != len(paths) {
			t.Fatalf("%s: %d of %d files were imported", game, len(episodes), len(paths))
		}
		for i, e := range episodes {
			original, _ := replays.Read(paths[i])
			stored, err := e.Record()
			if err != nil {
				t.Fatal(err)
			}
			if got, want := finalViews(t, stored), finalViews(t, original); got != want {
				t.Errorf("%s ends in\n%.600s\nnot\n%.600s", paths[i], got, want)
			}
		}
	}
}
