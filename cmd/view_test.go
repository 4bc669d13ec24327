package cmd

import (
	"bufio"
	"context"
	"errors"
	"image/gif"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/cmd/internal/viewer/report"
	"github.com/salvo/salvo/env/replays"
)

var viewedReplays = map[string]string{
	"tiles":   "../env/tiles/testdata/default-spurious-vs-spurious.json.gz",
	"halite1": "../env/halite1/testdata/tiny_2p_10x10_combat_overkill.hlt.gz",
	"halite4": "../env/halite4/testdata/4p-size7-collisions.json.gz",
}

// startView serves until the test ends, and returns the address.
func startView(t *testing.T, args ...string) string {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	fromStdout, stdout := io.Pipe()
	done := make(chan int, 1)
	var stderr strings.Builder
	go func() {
		done <- Run(ctx, append([]string{"view", "--no-browser"}, args...), nil, stdout, &stderr)
		stdout.Close()
	}()
	t.Cleanup(func() {
		if stop(); <-done != 0 {
			t.Errorf("salvo view %q: %s", args, &stderr)
		}
	})
	line, _ := bufio.NewReader(fromStdout).ReadString('\n')
	if !strings.HasPrefix(line, "http://127.0.0.1:") {
		t.Fatalf("salvo view %q said %q", args, line)
	}
	return strings.TrimSpace(line)
}

// statusOf asks our own server for a path, under a host's name if one is given.
func statusOf(t *testing.T, url, host string) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Host, request.Close = host, true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	return response.StatusCode
}

func copyForView(t *testing.T, from, to string) {
	t.Helper()
	data, err := os.ReadFile(from)
	if err == nil {
		err = os.WriteFile(to, data, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestViewGivesOutOnlyWhatItWasAskedToShow(t *testing.T) {
	shown, outside := t.TempDir(), filepath.Join(t.TempDir(), "secret.json.gz")
	for _, path := range []string{outside, filepath.Join(shown, "a.json.gz"), filepath.Join(shown, "b.json.gz")} {
		copyForView(t, viewedReplays["tiles"], path)
	}
	_ = os.Symlink(outside, filepath.Join(shown, "c.json.gz")) // Windows may not allow it
	address := startView(t, shown)
	beside := filepath.Base(filepath.Dir(outside)) + "/secret.json.gz"
	for path, want := range map[string]int{
		"": 200, "document/main": 200, "document/1": 200, "document/2": 404, "document/-1": 404, "a.json.gz": 404,
		"../" + beside: 404, "document/..%2f" + strings.ReplaceAll(beside, "/", "%2f"): 404, filepath.ToSlash(outside): 404,
	} {
		if got := statusOf(t, address+path, ""); got != want {
			t.Errorf("/%s: status %d, want %d", path, got, want)
		}
	}
}

func TestPagesAreRefusedToAForeignHost(t *testing.T) {
	for _, address := range []string{startView(t, viewedReplays["tiles"]), "http://127.0.0.1:" + startServe(t).port + "/"} {
		for host, want := range map[string]int{"localhost:1": 200, "[::1]:80": 200, "evil.example": 403, "localhost.evil.example:80": 403, "127.0.0.1.evil.example": 403} {
			if got, document := statusOf(t, address, host), statusOf(t, address+"document/main", host); got != want || document != want {
				t.Errorf("%s as %s: status %d and %d, want %d", address, host, got, document, want)
			}
		}
	}
}

func TestViewAnimatesEveryTurn(t *testing.T) {
	frames := func(args ...string) int {
		path := filepath.Join(t.TempDir(), "new", "game.GIF")
		succeeds(t, append([]string{"view", "--out", path}, args...)...)
		file, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		animation, err := gif.DecodeAll(file)
		if err != nil {
			t.Fatal(err)
		}
		if strings.Trim(string(animation.Image[1].Pix[len(animation.Image[1].Pix)/5:]), "\x00") == "" {
			t.Errorf("%q: the first turn changed nothing on the board", args)
		}
		return len(animation.Image)
	}
	for _, path := range viewedReplays {
		if record, err := replays.Read(path); err != nil || frames(path) != len(record.Turns)+1 {
			t.Errorf("%s: the frames are not its turns (%v)", path, err)
		}
	}
	if got := frames("tyckiting", "hunter", "dummy", "--set", "rules.maxCount=3"); got != 4 {
		t.Errorf("rounds 0 to 3 gave %d frames", got)
	}
}

func TestViewReplacesOnlyItsOwnPages(t *testing.T) {
	page := filepath.Join(t.TempDir(), "game.html")
	copyForView(t, viewedReplays["tiles"], page)
	fails(t, 1, "--force", "view", viewedReplays["tiles"], "--out", page)
	fails(t, 1, "is there already", "eval", "tiles", "random", "random", "--html", page)
	succeeds(t, "view", viewedReplays["tiles"], "--out", page, "--force")
	succeeds(t, "view", viewedReplays["halite1"], "--out", page)
}

func TestAPersonCanMeetAnOutsideProgram(t *testing.T) {
	bot := filepath.Join(t.TempDir(), "bot.js")
	if err := os.WriteFile(bot, []byte(`function main() { return ["none", "none", "none"] }`), 0o666); err != nil {
		t.Fatal(err)
	}
	if got := statusOf(t, startView(t, "tiles", "human", "js:"+bot)+"play", ""); got != http.StatusOK {
		t.Errorf("status %d", got)
	}
}

func TestViewRefusesBadCalls(t *testing.T) {
	replay := viewedReplays["tiles"]
	fails(t, 2, "name a replay", "view")
	fails(t, 2, "tyckiting", "view", "tykiting", "hunter", "hunter")
	fails(t, 2, "2 seats", "view", "tyckiting", "hunter")
	fails(t, 2, ".html or .gif", "view", replay, "--out", "game.png")
	fails(t, 2, "--seed is for", "view", replay, "--seed", "3")
	fails(t, 2, "no weights", "view", replay, "--policy", "random")
	fails(t, 2, "only one seat", "view", "tiles", "human", "human")
	fails(t, 2, "save the game there", "view", "tiles", "human", "random", "--out", "game.html")
	fails(t, 2, "no weights", "view", "tiles", "human", "random", "--policy", "random")
	fails(t, 2, "only in the browser", "eval", "tiles", "human", "random")
	fails(t, 1, "at most 32", "view", "halite4", "random", "human")
	fails(t, 1, "missing.json", "view", "missing.json")
	fails(t, 1, "view_test.go", "view", "view_test.go")
	fails(t, 1, "neither a dataset nor a run", "view", t.TempDir())
}

func TestViewSaysWhatIsWrongWithAPath(t *testing.T) {
	dir, replay := t.TempDir(), viewedReplays["tiles"]
	for _, name := range []string{"run/metrics.jsonl", "eval/games.jsonl", "page.html/file"} {
		touchForView(t, filepath.Join(dir, name))
	}
	page := filepath.Join(t.TempDir(), "page.html")
	fails(t, 1, `"missing.json": no such`, "view", replay, "missing.json", "--out", page)
	fails(t, 1, `"missing": no such`, "view", filepath.Join(dir, "run"), "missing", "--out", page)
	fails(t, 1, "name its folder", "view", filepath.Join(dir, "run", "metrics.jsonl"), "--out", page)
	fails(t, 1, "kept no replays", "view", filepath.Join(dir, "eval"), "--out", page)
	fails(t, 1, "is a folder", "view", replay, "--force", "--out", filepath.Join(dir, "page.html"))
	fails(t, 2, "no weights", "view", replay, viewedReplays["halite1"], "--policy", "random", "--no-browser")
}

func touchForView(t *testing.T, path string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, nil, 0o666)); err != nil {
		t.Fatal(err)
	}
}

func TestAFolderOrAPatternStandsForItsRuns(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	want := []string{filepath.Join(dir, "run1"), filepath.Join(dir, "run2")}
	for _, run := range append(want, outside) {
		touchForView(t, filepath.Join(run, "metrics.jsonl"))
	}
	touchForView(t, filepath.Join(dir, "notes.json"))
	_ = os.Symlink(outside, filepath.Join(dir, "link")) // Windows may not allow it
	for _, arg := range []string{dir, filepath.Join(dir, "run*")} {
		if got, err := pathsToView([]string{arg}); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s stands for %q (%v), want %q", arg, got, err, want)
		}
	}
}

func TestAnExploitersScoreReachesTheRunsReport(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "run")
	succeeds(t, trainSmall("--steps", "1", "--out", dir)...)
	exploit := []string{"exploit", "tyckiting", dir, "--steps", "1", "--set", "ppo.games=1", "--games", "2", "--out"}
	exploiter := t.TempDir()
	succeeds(t, append(exploit, exploiter)...)
	if own, err := report.Follow(exploiter).Report(); err != nil || own.Target != dir {
		t.Errorf("the exploiter's report is %+v (%v), and should name %s", own, err, dir)
	}
	succeeds(t, append(exploit, t.TempDir(), "--set", "rules.maxCount=5")...)
	run, err := report.Follow(dir).Report()
	if err != nil {
		t.Fatal(err)
	}
	if run.Target != "" || len(run.Exploits) != 1 || run.Exploits[0].Exploit.Games != 2 || float64(run.Exploits[0].Steps) != run.Steps {
		t.Errorf("the run of %v steps has %+v", run.Steps, run.Exploits)
	}
}
