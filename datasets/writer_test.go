package datasets

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/salvo/salvo/env/envtest/toygame"
	"github.com/salvo/salvo/internal/atomicfile"
)

func filesIn(dir string) (paths []string, size int64) {
	paths = must(filepath.Glob(filepath.Join(dir, "*", "*")))
	for _, path := range paths {
		size += must(os.Stat(path)).Size()
	}
	return paths, size
}

// addFrom writes the rest of the episodes, and notes each position that it reaches.
func addFrom(w *Writer, episodes []*Episode, position *Position) error {
	for n := position.Episodes; n < len(episodes); n++ {
		if err := w.Add(episodes[n]); err != nil {
			return err
		}
		if n%3 == 2 {
			reached, err := w.flush()
			if *position = reached; err != nil {
				return err
			}
		}
	}
	return w.Close()
}

func TestEveryFailedWriteLeavesTheTablesInStep(t *testing.T) {
	episodes, full := encodeSome(6), errors.New("the disk is full")
	for _, format := range formats {
		for failing := 0; ; failing++ {
			dir, operations, position := t.TempDir(), 0, Position{}
			disk := atomicfile.FS{Fault: func(string, string) error {
				if operations++; operations-1 == failing {
					return full
				}
				return nil
			}}
			w := must(Create(dir, Options{Env: toyConfig(), Format: format, FS: disk, allocator: checked(t)}))
			err := addFrom(w, episodes, &position)
			if operations <= failing {
				if succeed(t, err); failing < 16 {
					t.Fatalf("only %d operations went through the disk", failing)
				}
				break
			}
			if !errors.Is(err, full) || !errors.Is(w.Add(episodes[0]), full) {
				t.Fatalf("%s: operation %d failed, and the writer says %v", format, failing, err)
			}
			holds(t, dir, episodes[:position.Episodes])
			if paths, size := filesIn(dir); len(paths) != 2*position.Episodes/3 || size != w.size() {
				t.Fatalf("%s: after operation %d failed, there are %q of %d bytes, and the writer says %d", format, failing, paths, size, w.size())
			}
			refused(t, w.Close(), "full")
		}
	}
}

// A copy of the folder before each operation is what a kill would leave.
func TestResumeAfterAKillLosesAndRepeatsNothing(t *testing.T) {
	type kill struct {
		dir      string
		position Position
	}
	episodes, dir := encodeSome(6), t.TempDir()
	var kills []kill
	var position Position
	disk := atomicfile.FS{Fault: func(string, string) error {
		older := Position{max(0, position.Episodes-3*(len(kills)%2))}
		kills = append(kills, kill{t.TempDir(), older})
		return os.CopyFS(kills[len(kills)-1].dir, os.DirFS(dir))
	}}
	w := must(Create(dir, Options{Env: toyConfig(), FS: disk}))
	succeed(t, addFrom(w, episodes, &position))
	wantPaths, wantSize := filesIn(dir)
	for _, k := range kills {
		if left := must(readAll(k.dir)); len(left) < k.position.Episodes {
			t.Fatalf("%d episodes are left of the %d that were flushed", len(left), k.position.Episodes)
		}
		w := must(resume(k.dir, Options{Env: toyConfig()}, k.position))
		holds(t, k.dir, episodes[:k.position.Episodes])
		succeed(t, addFrom(w, episodes, &k.position))
		holds(t, k.dir, episodes)
		if paths, size := filesIn(k.dir); len(paths) != len(wantPaths) || size != wantSize || size != w.size() {
			t.Fatalf("got %q of %d bytes, and the writer says %d; want %d files of %d", paths, size, w.size(), len(wantPaths), wantSize)
		}
	}
}

func TestResumeRefusesWhatDoesNotFitAndRemovesNothing(t *testing.T) {
	episodes := encodeSome(6)
	dir := write(t, Arrow, episodes, 3)
	for message, try := range map[string]struct {
		options  Options
		episodes int
	}{
		"ends with episode 2":     {Options{Env: toyConfig()}, 2},
		"ends with episode 5":     {Options{Env: toyConfig()}, 9},
		"cannot go on as parquet": {Options{Env: toyConfig(), Format: Parquet}, 3},
		"symmetry false":          {Options{Env: toygame.Config(2)}, 3},
		"after -1 episodes":       {Options{Env: toyConfig()}, -1},
		"unknown format":          {Options{Env: toyConfig(), Format: "csv"}, 3},
	} {
		_, err := resume(dir, try.options, Position{try.episodes})
		refused(t, err, message)
	}
	holds(t, dir, episodes)
}

func TestResumeGoesOnAfterTheFolderWasDeleted(t *testing.T) {
	episodes, dir, position := encodeSome(6), filepath.Join(t.TempDir(), "gone"), Position{3}
	succeed(t, addFrom(must(resume(dir, Options{Env: toyConfig()}, position)), episodes, &position))
	holds(t, dir, episodes[3:])
}

func TestADatasetIsNeverOverwritten(t *testing.T) {
	episodes := encodeSome(1)
	dir := write(t, Arrow, episodes, 1)
	if _, err := Create(dir, Options{Env: toyConfig(), Format: Parquet}); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v, want fs.ErrExist", err)
	}
	holds(t, dir, episodes)
	succeed(t, must(Create(write(t, Arrow, nil, 1), Options{Env: toyConfig()})).Close())
}

func TestAnEpisodeThatDoesNotFitIsRefused(t *testing.T) {
	dir := t.TempDir()
	w := must(Create(dir, Options{Env: toyConfig()}))
	for message, spoil := range map[string]func(*Episode){
		"symmetry false":  func(e *Episode) { e.Symmetry = false },
		"reward terms":    func(e *Episode) { e.Steps.Terms = nil },
		"column features": func(e *Episode) { e.Steps.Features = e.Steps.Features[1:] },
		"each of the 1":   func(e *Episode) { e.Agents = e.Agents[1:] },
	} {
		e := encodeSome(1)[0]
		spoil(e)
		refused(t, w.Add(e), message)
	}
	sound := encodeSome(1)
	succeed(t, errors.Join(w.Add(sound[0]), w.Close(), w.Close()))
	refused(t, w.Add(sound[0]), "closed")
	holds(t, dir, sound)
}
