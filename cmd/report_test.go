package cmd

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/train"
)

// shownRun is what a page is told of a run.
type shownRun struct {
	Name, Status string
	Steps        int
	Scores       []struct {
		train.Score
		Final bool
	}
	HeldOut *train.HeldOut `json:"held_out"`
}

// shownData is a page's main document.
type shownData struct {
	Runs     []shownRun
	Groups   []struct{ Runs []int }
	Problems []string
	Result   any
	Verdict  struct{ Remarks, Whole string }
}

func unpackShown(t *testing.T, packed io.Reader) (data shownData) {
	t.Helper()
	document, err := gzip.NewReader(packed)
	if err == nil {
		_, err = io.CopyN(io.Discard, document, 4) // the length of the JSON
	}
	if err == nil {
		err = json.NewDecoder(document).Decode(&data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func shownAt(t *testing.T, address string) shownData {
	t.Helper()
	response, err := http.Get(address + "document/main")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return unpackShown(t, response.Body)
}

func shownIn(t *testing.T, path string) shownData {
	t.Helper()
	page, err := os.ReadFile(path)
	found := regexp.MustCompile(`id="document-main">([^<]*)<`).FindSubmatch(page)
	if found == nil {
		t.Fatalf("%s has no main document (%v)", path, err)
	}
	return unpackShown(t, base64.NewDecoder(base64.StdEncoding, bytes.NewReader(found[1])))
}

func printedAs[T any](t *testing.T, args ...string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(succeeds(t, append(args, "--json")...)), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// showsResult demands a finished run, whose final scores are just those that were printed.
func showsResult(t *testing.T, run shownRun, steps int, printed []train.Score) {
	t.Helper()
	var final []train.Score
	for _, s := range run.Scores {
		if s.Final {
			final = append(final, s.Score)
		}
	}
	byName := func(a, b train.Score) int { return strings.Compare(a.Against, b.Against) }
	slices.SortFunc(final, byName)
	slices.SortFunc(printed, byName)
	if run.Status != "finished" || run.Steps != steps || len(final) == 0 || !slices.Equal(final, printed) {
		t.Errorf("%s is %s at step %d with %+v, and the terminal has step %d with %+v", run.Name, run.Status, run.Steps, final, steps, printed)
	}
}

// ratedRun is quick to train and to rate.
func ratedRun(args ...string) []string {
	return slices.Concat([]string{
		"train", "tyckiting", "--steps", "1", "--set", "net.width=16", "--set", "ppo.shards=1", "--set", "ppo.games=2", "--set", "ppo.horizon=8",
		"--set", "rules.maxCount=3", "--set", "rules.fieldRadius=4", "--set", "league.opponents=hunter", "--set", "progress.share=0.5",
	}, args)
}

func TestThePageOfAllSaysWhatEachCommandPrinted(t *testing.T) {
	t.Chdir(t.TempDir())
	trained := printedAs[train.Result](t, ratedRun("--out", "runs/a")...)
	address := startView(t, "runs")
	showsResult(t, shownAt(t, address).Runs[0], trained.Steps, trained.Scores)

	trained = printedAs[train.Result](t, "train", "--resume", "runs/a", "--steps", fmt.Sprint(trained.Steps+1))
	showsResult(t, shownAt(t, address).Runs[0], trained.Steps, trained.Scores)

	exploited := printedAs[struct{ Agents []train.Score }](t, "exploit", "tyckiting", "runs/a", "--steps", "1", "--set", "ppo.games=1", "--set", "ppo.horizon=8", "--games", "6", "--out", "runs/b")
	own, exploiter := exploited.Agents[0], shownAt(t, address).Runs[1]
	own.Against, own.Met = "runs/a", true
	showsResult(t, exploiter, exploiter.Steps, []train.Score{own})

	succeeds(t, "record", "tyckiting", "hunter", "hunter", "--games", "12", "--set", "rules.maxCount=3", "--set", "rules.fieldRadius=4", "--out", "data")
	imitated := printedAs[train.Imitation](t, "imitate", "data", "--epochs", "1", "--set", "net.width=16", "--set", "progress.share=0.5", "--out", "runs/c")
	if err := os.RemoveAll("runs/a"); err != nil {
		t.Fatal(err)
	}
	shown := shownAt(t, address)
	if len(shown.Runs) != 2 || len(shown.Problems) > 0 {
		t.Fatalf("with a run deleted, the page has %+v", shown)
	}
	showsResult(t, shown.Runs[1], imitated.Steps, imitated.Scores)
	if got := shown.Runs[1].HeldOut; got == nil || !reflect.DeepEqual(got, imitated.HeldOut) {
		t.Errorf("the page has %+v held out, and the terminal %+v", got, imitated.HeldOut)
	}
}

func TestAGroupsPageSaysWhatWasPrintedWhileItGainsSeeds(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "group")
	first := printedAs[[]train.Result](t, ratedRun("--seeds", "1", "--out", dir)...)
	address := startView(t, dir)
	showsResult(t, shownAt(t, address).Runs[0], first[0].Steps, first[0].Scores)

	var seen []string
	_, err := train.ResumeGroup(t.Context(), train.GroupOptions{Seeds: []uint64{2, 3}, Options: train.Options{Dir: dir, Workers: 1, OnUpdate: func(train.Update) error {
		var statuses []string
		for _, run := range shownAt(t, address).Runs {
			statuses = append(statuses, run.Status)
		}
		seen = append(seen, strings.Join(statuses, " "))
		return nil
	}}})
	if want := []string{"finished training waiting", "finished finished training"}; err != nil || !slices.Equal(seen, want) {
		t.Errorf("the seeds were %q (%v), want %q", seen, err, want)
	}

	results := printedAs[[]train.Result](t, "train", "--resume", dir, "--seeds", "4")
	shown := shownAt(t, address)
	if len(shown.Runs) != 4 || len(shown.Groups) != 1 || len(shown.Groups[0].Runs) != 4 {
		t.Fatalf("the page has %+v", shown)
	}
	for i, result := range results {
		showsResult(t, shown.Runs[i], result.Steps, result.Scores)
	}
}

func TestAKilledRunIsNotShownAsTraining(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "run")
	process, _ := startSalvo(t, dir, trainSmall("--out", dir, "--steps", "1e9", "--set", "checkpoint_every=1h"))
	address := startView(t, dir)
	alive := shownAt(t, address).Runs[0].Status
	_, _ = process.Process.Kill(), process.Wait()
	if dead := shownAt(t, address).Runs[0].Status; alive != "training" || dead != "killed" {
		t.Errorf("the run was %q and then %q", alive, dead)
	}
}

func TestAResultThatCannotBeKeptIsAnError(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "run")
	succeeds(t, trainSmall("--steps", "1", "--out", dir)...)
	path := filepath.Join(dir, "result.json")
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	if err := os.MkdirAll(filepath.Join(path, "in the way"), 0o777); err != nil {
		t.Fatal(err)
	}
	fails(t, 1, "result.json", "train", "--resume", dir)
}

func TestTheHintForChangingSettingsCanBeFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	succeeds(t, trainSmall("--steps", "1", "--seeds", "1", "--out", "group")...)
	for _, dir := range []string{"group", "group/seed-1"} {
		_, hint, _ := strings.Cut(salvo(t, "train", "--resume", dir, "--seed", "3").stderr, "as in: salvo ")
		hint, _, _ = strings.Cut(strings.ReplaceAll(hint, "'", ""), "\n")
		succeeds(t, append(strings.Fields(hint), "--steps", "1", "--set", "ppo.games=1", "--set", "progress.share=0")...)
	}
}

func TestATournamentsPageSaysWhatEvalPrinted(t *testing.T) {
	t.Chdir(t.TempDir())
	succeeds(t, ratedRun("--out", "run", "--set", "progress.share=0")...)
	args := []string{"eval", "tyckiting", "run", "hunter", "--sprt", "--games", "4", "--set", "rules.maxCount=4", "--set", "rules.fieldRadius=4"}
	printed := salvo(t, append(args, "--html", "page.html")...)
	shown := shownIn(t, "page.html")
	if want := printedAs[any](t, args...); !reflect.DeepEqual(shown.Result, want) || shown.Verdict.Whole != printed.stdout {
		t.Errorf("the page has %+v, and the terminal %+v and\n%s", shown, want, printed.stdout)
	}
	for line := range strings.Lines(strings.TrimSuffix(printed.stderr, "Wrote page.html\n")) {
		if !strings.Contains(shown.Verdict.Remarks, line) {
			t.Errorf("the page lacks %q", line)
		}
	}
	for _, want := range []string{"run met hunter in training", "other rules", "SPRT undecided"} {
		if !strings.Contains(shown.Verdict.Remarks, want) {
			t.Errorf("the remarks lack %q:\n%s", want, shown.Verdict.Remarks)
		}
	}
}
