package report

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/internal/workdir"
)

const finalResult = `{"version":1,"stop":"steps reached","updates":3,"steps":3000,"scores":[{"against":"hard","games":500,"score":0.78}]}`

// runAt makes a run of three updates, each with a score of 0.85 against hard and 1 against easy.
func runAt(t *testing.T, dir string, files map[string]string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Join(dir, runfolder.Checkpoints), 0o777); err != nil {
		t.Fatal(err)
	}
	write(t, dir, runfolder.Metrics, lines(1, 3, scored(20, func(int) float64 { return 0.85 })))
	for name, text := range files {
		write(t, dir, name, text)
	}
	return dir
}

func lockForTest(t *testing.T, dir string) {
	t.Helper()
	lock, err := workdir.Lock(dir, "trainer")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = lock.Unlock() })
}

func TestStatusAndScoresFollowFromTheFolder(t *testing.T) {
	interrupted := `{"version":1,"stop":"interrupted","updates":3,"steps":3000,"scores":[]}`
	for _, c := range []struct {
		what   string
		files  map[string]string
		locked bool
		want   status
		final  bool
	}{
		{"at its goal", map[string]string{runfolder.Result: finalResult}, false, finished, true},
		{"just resumed", map[string]string{runfolder.Result: finalResult}, true, training, true},
		{"under way", nil, true, training, false},
		{"interrupted", map[string]string{runfolder.Result: interrupted}, false, stopped, false},
		{"killed", map[string]string{"checkpoints/000000002.ckpt": ""}, false, killed, false},
		{"resumed and killed", map[string]string{runfolder.Result: finalResult, runfolder.Metrics: lines(1, 4, scored(20, func(int) float64 { return 0.85 }))}, false, killed, false},
		{"stored by 0.1.0", map[string]string{"checkpoints/000000002.ckpt": "", "checkpoints/000000003.ckpt": ""}, false, stopped, false},
	} {
		dir := runAt(t, t.TempDir(), c.files)
		if c.locked {
			lockForTest(t, dir)
		}
		r, want := mustReport(t, Follow(dir)), map[bool]float64{true: 0.78, false: 0.85}[c.final]
		if r.Status != c.want || len(r.Scores) != 2 || r.Scores[0].Final != c.final || r.Scores[0].Score.Score != want || r.Scores[1].Final {
			t.Errorf("%s: it is %q with %+v, want %q with %v", c.what, r.Status, r.Scores, c.want, want)
		}
	}
}

func TestAReaderNeverKeepsATrainerOut(t *testing.T) {
	dir := t.TempDir()
	if used, err := workdir.InUse(dir); used || err != nil {
		t.Fatalf("an empty folder is in use: %v, %v", used, err)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("a reader left %v", left)
	}
	reading, stop := context.WithCancel(t.Context())
	var reader sync.WaitGroup
	reader.Go(func() {
		for reading.Err() == nil {
			_, _ = workdir.InUse(dir)
		}
	})
	defer reader.Wait()
	defer stop()
	for range 2000 {
		lock, err := workdir.Lock(dir, "trainer")
		if err != nil {
			t.Fatal(err)
		}
		_ = lock.Unlock()
	}
}

func statusesOn(t *testing.T, all *Runs) (said []string, page Page) {
	t.Helper()
	page, err := all.Page()
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range page.Runs {
		said = append(said, filepath.Base(r.Name)+" "+string(r.Status))
	}
	return said, page
}

func TestAGroupsSeedsAreMeasuredAgainstItsGoal(t *testing.T) {
	dir := t.TempDir()
	runAt(t, runfolder.RunOfSeed(dir, 1), map[string]string{runfolder.Result: finalResult})
	all := FollowAll([]string{dir})
	expect := func(steps int, want ...string) {
		t.Helper()
		if err := (&runfolder.Group{Seeds: []uint64{1, 2}, Steps: steps}).Write(dir); err != nil {
			t.Fatal(err)
		}
		if got, page := statusesOn(t, all); !slices.Equal(got, want) || len(page.Groups) != 1 {
			t.Errorf("got %q in %d groups, want %q in one", got, len(page.Groups), want)
		}
	}
	expect(3000, "seed-1 finished", "seed-2 not started")
	expect(9000, "seed-1 stopped", "seed-2 not started")
	lockForTest(t, dir)
	expect(9000, "seed-1 waiting", "seed-2 waiting")
	expect(3000, "seed-1 finished", "seed-2 waiting")
}

func TestThePageOfAllOutlivesItsRuns(t *testing.T) {
	dir, done := t.TempDir(), map[string]string{runfolder.Result: finalResult}
	a, b := runAt(t, filepath.Join(dir, "a"), done), runAt(t, filepath.Join(dir, "b"), done)
	folder, pattern, named := FollowAll([]string{dir, b}), FollowAll([]string{filepath.Join(dir, "*")}), FollowAll([]string{a, b})
	expect := func(all *Runs, problem string, want ...string) {
		t.Helper()
		got, page := statusesOn(t, all)
		if said := strings.Join(page.Problems, "\n"); !slices.Equal(got, want) || !strings.Contains(said, problem) || problem == "" && said != "" {
			t.Errorf("got %q and the problems %q, want %q and %q", got, said, want, problem)
		}
	}
	for _, all := range []*Runs{folder, pattern, named} {
		expect(all, "", "a finished", "b finished")
	}
	if err := os.RemoveAll(a); err != nil {
		t.Fatal(err)
	}
	c := runAt(t, filepath.Join(dir, "c"), done)
	expect(folder, "", "b finished", "c finished")
	expect(pattern, "", "b finished", "c finished")
	expect(named, a, "b finished")
	write(t, c, runfolder.Metrics, "nonsense\n")
	expect(folder, filepath.Join(c, runfolder.Metrics), "b finished")
	if _, err := FollowAll([]string{c}).Page(); err == nil {
		t.Error("a page was made of no runs")
	}
}
