package train

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/datasets"
)

func TestResumeChangesNothing(t *testing.T) {
	rival := filepath.Join(t.TempDir(), "rival.safetensors")
	for _, set := range [][]string{
		{"trajectories.keep=sample"},
		{"trajectories.keep=all", "rules.seats=3", "max_turns=7", "ppo.epochs=2", "ppo.keep=0.5"},
		{"league.opponents=sharp," + rival, "league.share=0.6", "trajectories.format=parquet"},
	} {
		if err := mustStart(t, tiny(t, "net.width=8"), Options{Steps: 1}).Policy.Save(rival); err != nil {
			t.Fatal(err)
		}
		const total = 2400
		straight, broken := t.TempDir(), t.TempDir()
		mustStart(t, tiny(t, set...), Options{Dir: straight, Steps: total})
		mustStart(t, tiny(t, set...), Options{Dir: broken, Steps: 1})
		if err := os.Remove(rival); err != nil { // the checkpoint has its own copy
			t.Fatal(err)
		}
		for steps := 200; steps <= total; steps += 200 {
			mustResume(t, Options{Dir: broken, Steps: steps, Workers: 1 + steps%3})
		}
		sameRun(t, fmt.Sprint(set), readRun(t, broken), readRun(t, straight))
	}
}

// A disk that fails one operation and all after it leaves what a crash at that
// point would.
func TestEveryFailedWriteLeavesAWholeCheckpoint(t *testing.T) {
	const steps = 200
	settings := tiny(t, "checkpoint_every=0s", "trajectories.keep=all", "rules.hp=2")
	straight, operations := t.TempDir(), 0
	mustStart(t, settings, Options{Dir: straight, Steps: steps, disk: func(string, string) error { operations++; return nil }})
	want := readRun(t, straight)
	for failing := range operations {
		dir, count, what := t.TempDir(), 0, ""
		_, err := Start(t.Context(), settings, Options{Dir: dir, Steps: steps, disk: func(operation, path string) error {
			if count++; count <= failing {
				return nil
			}
			if what == "" {
				what = operation + " " + path
			}
			return syscall.ENOSPC
		}})
		if !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("%s failed, and the run returned %v", what, err)
		}
		options := Options{Dir: dir, Steps: steps, OnWarning: func(message string) { t.Errorf("%s: %s", what, message) }}
		if len((&folder{dir: dir}).checkpoints()) == 0 {
			if failing > 2 {
				t.Fatalf("%s failed, and left no checkpoint", what)
			}
			mustStart(t, settings, options)
		} else {
			mustResume(t, options)
		}
		sameRun(t, what, readRun(t, dir), want)
	}
}

func TestAFullDiskStopsTrajectoriesAndNotTraining(t *testing.T) {
	settings := tiny(t, "checkpoint_every=0s", "trajectories.keep=all")
	straight, full := t.TempDir(), t.TempDir()
	mustStart(t, settings, Options{Dir: straight, Steps: 1000})
	var warnings []string
	update := 0
	mustStart(t, settings, Options{
		Dir: full, Steps: 1000,
		OnUpdate:  func(u Update) error { update = u.Update; return nil },
		OnWarning: func(message string) { warnings = append(warnings, message) },
		disk: func(_, path string) error {
			if update >= 6 && strings.Contains(path, datasets.RunFolder) {
				return syscall.ENOSPC
			}
			return nil
		},
	})
	got, want := readRun(t, full), readRun(t, straight)
	if len(warnings) != 1 || len(got.Episodes) == 0 || len(got.Episodes) >= len(want.Episodes) {
		t.Fatalf("%d of %d episodes, with warnings %q", len(got.Episodes), len(want.Episodes), warnings)
	}
	want.Episodes = want.Episodes[:len(got.Episodes)]
	sameRun(t, "full disk", got, want)
}

func rewrite(t *testing.T, path string, change func([]byte) []byte) {
	t.Helper()
	if err := os.WriteFile(path, change(readFile(t, path)), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestADamagedCheckpointFallsBackToTheOneBefore(t *testing.T) {
	settings := tiny(t, "checkpoint_every=0s", "trajectories.keep=all")
	straight := t.TempDir()
	mustStart(t, settings, Options{Dir: straight, Steps: 1200})
	for name, damage := range map[string]func([]byte) []byte{
		"emptied":     func([]byte) []byte { return nil },
		"cut":         func(file []byte) []byte { return file[:len(file)/2] },
		"flipped bit": func(file []byte) []byte { file[len(file)/2] ^= 1; return file },
	} {
		dir, warned := t.TempDir(), false
		mustStart(t, settings, Options{Dir: dir, Steps: 800})
		paths := (&folder{dir: dir}).checkpoints()
		if len(paths) != keptCheckpoints {
			t.Fatalf("the run kept %v", paths)
		}
		rewrite(t, paths[0], damage)
		mustResume(t, Options{Dir: dir, Steps: 1200, OnWarning: func(message string) { warned = warned || strings.Contains(message, paths[0]) }})
		if !warned {
			t.Errorf("%s: no warning named the file", name)
		}
		sameRun(t, name, readRun(t, dir), readRun(t, straight))
	}
}

func sealed(body []byte) []byte {
	sum := sha256.Sum256(body)
	return slices.Concat(body, sum[:])
}

func TestANewerCheckpointIsRefusedAndKept(t *testing.T) {
	dir := t.TempDir()
	mustStart(t, tiny(t), Options{Dir: dir, Steps: 1})
	path := (&folder{dir: dir}).checkpoints()[0]
	rewrite(t, path, func(file []byte) []byte {
		file[len(checkpointMagic)]++
		return sealed(file[:len(file)-sha256.Size])
	})
	if _, err := Resume(t.Context(), Options{Dir: dir}); err == nil || !strings.Contains(err.Error(), "version 2") {
		t.Errorf("got %v", err)
	}
	readFile(t, path)
}

func TestAnEditedConfigIsReportedAndKept(t *testing.T) {
	dir, warning := t.TempDir(), ""
	mustStart(t, tiny(t), Options{Dir: dir, Steps: 1})
	rewrite(t, filepath.Join(dir, configFile), func(file []byte) []byte {
		return []byte(strings.Replace(string(file), "seed = 1", "seed = 7", 1))
	})
	mustResume(t, Options{Dir: dir, OnWarning: func(message string) { warning = message }})
	if !strings.Contains(warning, "edited") || !strings.Contains(string(readFile(t, dir, configFile)), "seed = 7") {
		t.Errorf("the warning is %q", warning)
	}
	readFile(t, dir, agents.RunPolicy)
}

// The checksum is made right, so that the fuzzer gets past it.
func FuzzDecodeCheckpoint(f *testing.F) {
	dir := f.TempDir()
	mustStart(f, tiny(f, "net.width=2", "ppo.shards=1", "ppo.games=1"), Options{Dir: dir, Steps: 20})
	file := readFile(f, (&folder{dir: dir}).checkpoints()[0])
	f.Add(file[:len(file)-sha256.Size])
	f.Fuzz(func(t *testing.T, body []byte) {
		if c, err := decodeCheckpoint(sealed(body)); (c == nil) == (err == nil) {
			t.Errorf("got %v and %v", c, err)
		}
	})
}
