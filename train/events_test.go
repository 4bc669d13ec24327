package train

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/salvo/salvo/internal/atomicfile"
	"github.com/salvo/salvo/internal/peers"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/internal/tfevents"
)

func eventFiles(t testing.TB, dir string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*tfevents*"))
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

// checkEvents demands one event for each line of the metrics, equal but for its time.
func checkEvents(t testing.TB, dir string) {
	t.Helper()
	const timeEnd, sumSize = 21, 4
	var events []byte
	for _, path := range eventFiles(t, dir) {
		events = append(events, readFile(t, path)[len(tfevents.Header(time.Now())):]...)
	}
	for line := range bytes.Lines(readFile(t, dir, runfolder.Metrics)) {
		var u Update
		if err := json.Unmarshal(line, &u); err != nil {
			t.Fatal(err)
		}
		want := tfevents.Scalars(time.Now(), u.Steps, u.scalars())
		if end := len(want) - sumSize; len(events) < len(want) || !bytes.Equal(events[timeEnd:end], want[timeEnd:end]) {
			t.Fatalf("%s: the event of update %d is missing or wrong", dir, u.Update)
		}
		events = events[len(want):]
	}
	if len(events) > 0 {
		t.Fatalf("%s: %d bytes of events follow the last update", dir, len(events))
	}
}

func TestLostEventsAreMadeAgainFromTheMetrics(t *testing.T) {
	for _, damage := range []func([]byte) []byte{
		func([]byte) []byte { return nil },
		func(file []byte) []byte { return file[:len(file)/2] },
		func(file []byte) []byte { file[len(file)/2] ^= 1; return file },
	} {
		dir := t.TempDir()
		mustStart(t, tiny(t), Options{Dir: dir, Steps: 300})
		mustResume(t, Options{Dir: dir, Steps: 600})
		rewrite(t, eventFiles(t, dir)[0], damage)
		mustResume(t, Options{Dir: dir, Steps: 900})
		checkEvents(t, dir)
	}
}

func TestTensorBoardReadsTheValuesOfTheMetrics(t *testing.T) {
	python := peers.Python(t, "", "tensorboard")[0]
	dir := t.TempDir()
	mustStart(t, tiny(t, "checkpoint_every=0s"), Options{Dir: dir, Steps: 600})
	// Scores come by the clock, so the first update is given one. A resume has to write its event.
	rewrite(t, filepath.Join(dir, runfolder.Metrics), func(file []byte) []byte {
		first, rest, _ := bytes.Cut(file, []byte("\n"))
		scored, _ := json.Marshal(Update{Version: 1, Steps: 1, Scores: []Score{{Against: "sharp", Score: 0.3, Low: 0.2, High: 0.45}}})
		return slices.Concat(scored, bytes.Repeat([]byte(" "), len(first)-len(scored)), []byte("\n"), rest)
	})
	if err := os.Remove(eventFiles(t, dir)[0]); err != nil {
		t.Fatal(err)
	}
	mustResume(t, Options{Dir: dir, Steps: 1200})
	if err := os.Remove((&folder{dir: dir}).checkpoints()[0]); err != nil { // as if killed before it
		t.Fatal(err)
	}
	mustResume(t, Options{Dir: dir, Steps: 1800})
	out, err := exec.CommandContext(t.Context(), python, "testdata/compare_events.py", dir).CombinedOutput()
	if err != nil || !strings.Contains(string(out), "score/sharp") {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestWarningsAreKeptInTheFolder(t *testing.T) {
	dir, warning, underWay := t.TempDir(), "", false
	defer atomicfile.Intercept(dir, func(_, path string) error {
		if underWay && strings.Contains(path, runfolder.Trajectories) {
			return syscall.ENOSPC
		}
		return nil
	})()
	mustStart(t, tiny(t, "checkpoint_every=0s", "trajectories.keep=all"), Options{
		Dir: dir, Steps: 600,
		OnUpdate:  func(Update) error { underWay = true; return nil },
		OnWarning: func(message string) { warning = message },
	})
	notes, err := runfolder.ReadNotes(dir)
	if err != nil || len(notes) != 1 || notes[0].Steps == 0 || notes[0].Warning != warning {
		t.Errorf("got %+v, %v, want %q", notes, err, warning)
	}
}
