package train

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/salvo/salvo/internal/atomicfile"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/train/internal/store"
)

// faulty is a file system that asks fault before each operation, one at a time.
func faulty(fault func(operation, path string) error) atomicfile.FS {
	var mutex sync.Mutex
	return atomicfile.FS{Fault: func(operation, path string) error {
		mutex.Lock()
		defer mutex.Unlock()
		return fault(operation, path)
	}}
}

// eventful settings bring a short run growing batches, exploiters, a memory and a critic.
var eventful = []string{"ppo.games=1", "ppo.horizon=3", "ppo.growth_updates=30", "ppo.max_shards=12", "league.every=1", "league.exploit=0.8", "net.memory=4", "net.critic=4"}

func TestResumeChangesNothing(t *testing.T) {
	rival := filepath.Join(t.TempDir(), "rival.safetensors")
	for _, set := range [][]string{
		{"trajectories.keep=sample"},
		{"trajectories.keep=all", "rules.seats=3", "max_turns=7", "ppo.epochs=2", "ppo.keep=0.5"},
		{"league.opponents=sharp," + rival, "league.share=0.6", "trajectories.format=parquet"},
		{"teacher.agent=random", "teacher.updates=6", "teacher.weight=1", "anchor.weight=0.5", "warmup.rules=hp=2 seats=3", "warmup.updates=9"},
		{"teacher.agent=" + rival, "teacher.weight=1", "anchor.to=average", "anchor.weight=1", "temperature=0.5"},
		{"credit.units=true", "credit.team=0.5", "ppo.shaping_decay=1", "max_turns=5"},
		{"vary.rules=seats=4,seats=3", "vary.share=0.7", "league.opponents=sharp,random", "league.share=0.5", "trajectories.keep=all"},
		eventful,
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
		for steps := 300; steps <= total; steps += 300 {
			mustResume(t, Options{Dir: broken, Steps: steps, Workers: 1 + steps%3})
		}
		sameRun(t, fmt.Sprint(set), readRun(t, broken), readRun(t, straight))
		if slices.Equal(set, eventful) && !slices.ContainsFunc(readRun(t, straight).Metrics, func(u Update) bool { return u.Exploit != nil }) {
			t.Error("no exploiter was trained")
		}
	}
}

// A disk that fails one operation and all after it leaves what a crash at that
// point would. One that fails it alone must do no worse.
func TestEveryFailedWriteLeavesAWholeCheckpoint(t *testing.T) {
	settings := tiny(t, "checkpoint_every=0s", "trajectories.keep=all", "rules.hp=2")
	straight, operations := t.TempDir(), 0
	mustStart(t, settings, Options{Dir: straight, Steps: 150, fs: faulty(func(string, string) error { operations++; return nil })})
	want := readRun(t, straight)
	var tries errgroup.Group
	tries.SetLimit(16) // they mostly wait for the disk
	for try := 0; try < 2*operations; try += map[bool]int{false: 3, true: 7}[testing.Short()] {
		tries.Go(func() error {
			t.Run(fmt.Sprint(try), func(t *testing.T) { failAndResume(t, settings, try/2, try%2 == 1, want) })
			return nil
		})
	}
	_ = tries.Wait()
}

func failAndResume(t *testing.T, settings *Settings, failing int, alone bool, want contents) {
	dir, steps, count, what := t.TempDir(), want.Metrics[len(want.Metrics)-1].Steps, 0, ""
	disk := faulty(func(operation, path string) error {
		if count++; count <= failing || alone && what != "" {
			return nil
		}
		what = cmp.Or(what, operation+" "+path)
		return syscall.ENOSPC
	})
	_, err := Start(t.Context(), settings, Options{Dir: dir, Steps: steps, fs: disk})
	if alone && strings.Contains(what, runfolder.Trajectories) {
		got := readRun(t, dir)
		got.Episodes = want.Episodes // trajectories have stopped, and nothing else
		sameRun(t, what, got, want)
		return
	}
	if !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("%s failed, and the run returned %v", what, err)
	}
	options := Options{Dir: dir, Steps: steps, OnWarning: func(message string) {
		if !strings.Contains(message, "at its goal") {
			t.Errorf("%s: %s", what, message)
		}
	}}
	switch {
	case len(store.Checkpoints(dir)) > 0:
		mustResume(t, options)
	case failing <= 2: // the first checkpoint's write, sync or rename
		mustStart(t, settings, options)
	default:
		t.Fatalf("%s failed, and left no checkpoint", what)
	}
	sameRun(t, what, readRun(t, dir), want)
}

func TestAFullDiskStopsTrajectoriesAndNotTraining(t *testing.T) {
	settings := tiny(t, "checkpoint_every=0s", "trajectories.keep=all")
	straight, full := t.TempDir(), t.TempDir()
	mustStart(t, settings, Options{Dir: straight, Steps: 1000})
	var warnings []string
	update := 0
	disk := faulty(func(_, path string) error {
		if update >= 6 && strings.Contains(path, runfolder.Trajectories) {
			return syscall.ENOSPC
		}
		return nil
	})
	mustStart(t, settings, Options{
		Dir: full, fs: disk, Steps: 1000,
		OnUpdate:  func(u Update) error { update = u.Update; return nil },
		OnWarning: func(message string) { warnings = append(warnings, message) },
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
		paths := store.Checkpoints(dir)
		if len(paths) != 3 {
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

func TestLostCheckpointsDoNotCostTheNewerPolicy(t *testing.T) {
	dir, warning := t.TempDir(), ""
	mustStart(t, tiny(t, "checkpoint_every=0s"), Options{Dir: dir, Steps: 800})
	newer := readFile(t, dir, runfolder.Policy)
	for _, path := range store.Checkpoints(dir)[:2] {
		if err := os.Remove(path); err != nil {
			t.Fatal(err)
		}
	}
	mustResume(t, Options{Dir: dir, Steps: 1, OnWarning: func(message string) { warning += message }})
	kept, _ := filepath.Glob(filepath.Join(dir, "policy-*"))
	if len(kept) != 1 || !bytes.Equal(readFile(t, kept[0]), newer) || !strings.Contains(warning, kept[0]) {
		t.Errorf("it kept %v, and warned %q", kept, warning)
	}
}

func sealed(body []byte) []byte {
	sum := sha256.Sum256(body)
	return slices.Concat(body, sum[:])
}

func TestANewerCheckpointIsRefusedAndKept(t *testing.T) {
	dir := t.TempDir()
	mustStart(t, tiny(t), Options{Dir: dir, Steps: 1})
	path := store.Checkpoints(dir)[0]
	rewrite(t, path, func(file []byte) []byte {
		file[len("salvo checkpoint")]++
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
	rewrite(t, filepath.Join(dir, runfolder.Config), func(file []byte) []byte {
		return []byte(strings.Replace(string(file), "seed = 1", "seed = 7", 1))
	})
	mustResume(t, Options{Dir: dir, OnWarning: func(message string) { warning += message }})
	if !strings.Contains(warning, "edited") || !strings.Contains(string(readFile(t, dir, runfolder.Config)), "seed = 7") {
		t.Errorf("the warning is %q", warning)
	}
	readFile(t, dir, runfolder.Policy)
}

func TestWhatAUserDoesToTheFolderDoesNotStopAResume(t *testing.T) {
	settings := tiny(t, "checkpoint_every=0s", "trajectories.keep=all")
	straight, dir := t.TempDir(), t.TempDir()
	mustStart(t, settings, Options{Dir: straight, Steps: 1200})
	mustStart(t, settings, Options{Dir: dir, Steps: 400})
	if err := os.Link(store.Checkpoints(dir)[0], filepath.Join(dir, runfolder.Checkpoints, "backup.ckpt")); err != nil {
		t.Fatal(err)
	}
	mustResume(t, Options{Dir: dir, Steps: 800})
	mustResume(t, Options{Dir: dir, Steps: 1200, OnUpdate: func(u Update) error {
		if u.Steps < 800 {
			return errors.New("the run went back to the copy")
		}
		return nil
	}})
	sameRun(t, "a copied checkpoint", readRun(t, dir), readRun(t, straight))

	episodes, _ := filepath.Glob(filepath.Join(dir, runfolder.Trajectories, "episodes", "*"))
	rewrite(t, episodes[len(episodes)-1], func([]byte) []byte { return nil })
	rewrite(t, filepath.Join(dir, runfolder.Metrics), func(file []byte) []byte { return file[:len(file)-50] })
	warning := ""
	mustResume(t, Options{Dir: dir, Steps: 1400, OnWarning: func(message string) { warning = message }})
	if err := os.RemoveAll(filepath.Join(dir, runfolder.Trajectories)); err != nil || !strings.Contains(warning, "no trajectories") {
		t.Errorf("a damaged dataset gave the warning %q (%v)", warning, err)
	}
	readRun(t, dir) // fails on a torn line of metrics
}

func TestANewGoalSurvivesACrashBeforeTheNextCheckpoint(t *testing.T) {
	dir, crashed := t.TempDir(), false
	mustStart(t, tiny(t), Options{Dir: dir, Steps: 100})
	disk := faulty(func(string, string) error { return map[bool]error{true: syscall.EIO}[crashed] })
	_, err := Resume(t.Context(), Options{Dir: dir, Steps: 900, fs: disk, OnUpdate: func(Update) error { crashed = true; return nil }})
	if got := mustResume(t, Options{Dir: dir}).Steps; err == nil || got < 900 {
		t.Errorf("the run ended at %d steps, after the error %v", got, err)
	}
}

// The checksum is made right, so that the fuzzer gets past it.
func FuzzCheckpoint(f *testing.F) {
	dir := f.TempDir()
	mustStart(f, tiny(f, "net.width=2", "ppo.shards=1", "ppo.games=1"), Options{Dir: dir, Steps: 20})
	file := readFile(f, store.Checkpoints(dir)[0])
	f.Add(file[:len(file)-sha256.Size])
	f.Fuzz(func(t *testing.T, body []byte) {
		c, contents := &checkpoint{}, bytes.NewReader(sealed(body))
		if file := (store.Checkpoint{State: c}); file.Decode(contents, contents.Size()) == nil {
			c.policies = file.Policies
			if restored, err := c.trainer(Options{Workers: 1}); err == nil {
				_, _ = restored.iterate(t.Context(), 0, false) // an error is fine, and a panic is not
			}
		}
	})
}
