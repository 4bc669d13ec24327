package train

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/salvo/salvo/internal/peers"
	"github.com/salvo/salvo/internal/runfolder"
)

// killedResume goes on with a run until its disk fails after some updates, with no checkpoint of those.
func killedResume(t *testing.T, dir string, updates int) {
	t.Helper()
	disk := faulty(func(string, string) error { return map[bool]error{true: syscall.EIO}[updates <= 0] })
	if _, err := Resume(t.Context(), Options{Dir: dir, Steps: 1e6, fs: disk, OnUpdate: func(Update) error { updates--; return nil }}); err == nil {
		t.Fatal("the run outlived its disk")
	}
}

func TestEventFilesOnlyEverGrow(t *testing.T) {
	dir, before := t.TempDir(), map[string][]byte{}
	mustStart(t, tiny(t), Options{Dir: dir, Steps: 300})
	killedResume(t, dir, 5)
	paths, _ := filepath.Glob(filepath.Join(dir, "*tfevents*"))
	for _, path := range paths {
		before[path] = readFile(t, path)
	}
	mustResume(t, Options{Dir: dir, Steps: 900})
	after, _ := filepath.Glob(filepath.Join(dir, "*tfevents*"))
	if len(after) != 3 || !slices.Equal(after[:2], paths) {
		t.Fatalf("the files were %v, and are %v", paths, after)
	}
	for path, want := range before {
		if !bytes.Equal(readFile(t, path), want) {
			t.Errorf("%s has changed under any TensorBoard that reads it", path)
		}
	}
}

func TestTensorBoardReadsTheValuesOfTheMetrics(t *testing.T) {
	python, dir := peers.Python(t, "", "tensorboard")[0], t.TempDir()
	mustStart(t, tiny(t), Options{Dir: dir, Steps: 600})
	killedResume(t, dir, 20)
	mustResume(t, Options{Dir: dir, Steps: 1200})
	out, err := exec.CommandContext(t.Context(), python, "testdata/compare_events.py", dir).CombinedOutput()
	if err != nil || !strings.Contains(string(out), "value_loss") {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestWarningsAreKeptInTheFolder(t *testing.T) {
	dir, warning, underWay := t.TempDir(), "", false
	disk := faulty(func(_, path string) error {
		if underWay && strings.Contains(path, runfolder.Trajectories) {
			return syscall.ENOSPC
		}
		return nil
	})
	mustStart(t, tiny(t, "checkpoint_every=0s", "trajectories.keep=all"), Options{
		Dir: dir, Steps: 600, fs: disk,
		OnUpdate:  func(Update) error { underWay = true; return nil },
		OnWarning: func(message string) { warning = message },
	})
	notes, err := runfolder.ReadNotes(dir)
	if err != nil || len(notes) != 1 || notes[0].Steps == 0 || notes[0].Warning != warning {
		t.Errorf("got %+v, %v, want %q", notes, err, warning)
	}
}
