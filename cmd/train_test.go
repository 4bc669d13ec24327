package cmd

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/internal/rng"
)

var smallRun = []string{"--set", "net.width=16", "--set", "ppo.shards=3", "--set", "ppo.games=2", "--set", "ppo.horizon=16", "--set", "progress.share=0"}

func trainSmall(args ...string) []string {
	return slices.Concat([]string{"train", "tyckiting"}, smallRun, args)
}

// TestSalvoAsAProcess is the program that startSalvo runs.
func TestSalvoAsAProcess(t *testing.T) {
	args := os.Getenv("SALVO_TEST_ARGS")
	if args == "" {
		t.Skip("only runs as a child process")
	}
	os.Args = append([]string{"salvo"}, strings.Split(args, "\n")...)
	Main()
}

// startSalvo returns once the run in dir has made an update.
func startSalvo(t *testing.T, dir string, args []string) (*exec.Cmd, *strings.Builder) {
	t.Helper()
	metricsSize := func() int64 {
		if info, err := os.Stat(filepath.Join(dir, "metrics.jsonl")); err == nil {
			return info.Size()
		}
		return 0
	}
	before, output := metricsSize(), &strings.Builder{}
	process := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestSalvoAsAProcess$")
	process.Env, process.Stdout, process.Stderr = append(os.Environ(), "SALVO_TEST_ARGS="+strings.Join(args, "\n")), output, output
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); metricsSize() <= before; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			_, _ = process.Process.Kill(), process.Wait()
			t.Fatalf("salvo %q made no update:\n%s", args, output)
		}
	}
	return process, output
}

// runContents leaves out the times in the metrics.
func runContents(t *testing.T, dir string) (contents []any, steps int) {
	t.Helper()
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	contents = []any{read("policy.safetensors"), read("latest.safetensors"), read("league.json")}
	for line := range strings.Lines(read("metrics.jsonl")) {
		var update map[string]float64
		if err := json.Unmarshal([]byte(line), &update); err != nil {
			t.Fatal(err)
		}
		delete(update, "seconds")
		delete(update, "steps_per_second")
		contents, steps = append(contents, update), int(update["steps"])
	}
	reader, err := datasets.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	for episode, err := range reader.Episodes() {
		contents = append(contents, episode, err)
	}
	return contents, steps
}

func TestARunKilledAtRandomEndsAsOneLeftAlone(t *testing.T) {
	killed, alone, random := filepath.Join(t.TempDir(), "run"), filepath.Join(t.TempDir(), "run"), rng.New(1)
	settings := []string{"--set", "checkpoint_every=10ms", "--set", "league.every=3", "--set", "league.opponents=hunter", "--set", "rules.maxCount=30"}
	args := trainSmall(append(settings, "--out", killed, "--steps", "1e9")...)
	for kill := range 6 {
		process, _ := startSalvo(t, killed, append(args, "--workers", fmt.Sprint(1+kill%3)))
		time.Sleep(time.Duration(random.IntN(60)) * time.Millisecond)
		_, _ = process.Process.Kill(), process.Wait()
		args = []string{"train", "--resume", killed}
	}
	succeeds(t, "train", "--resume", killed, "--steps", "10k")
	got, steps := runContents(t, killed)
	succeeds(t, trainSmall(append(settings, "--out", alone, "--steps", fmt.Sprint(steps))...)...)
	if want, _ := runContents(t, alone); !reflect.DeepEqual(got, want) {
		t.Errorf("after %d steps the killed run differs", steps)
	}
}

func TestCtrlCSavesAndSaysHowToGoOn(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent an interrupt")
	}
	dir := filepath.Join(t.TempDir(), "my run")
	process, output := startSalvo(t, dir, trainSmall("--out", dir, "--for", "1h", "--set", "league.opponents=hunter:patrol=9"))
	if err := process.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := process.Wait(); err != nil || !strings.Contains(output.String(), "salvo train --resume '"+dir+"'") {
		t.Errorf("got %v with\n%s", err, output)
	}
	fails(t, 0, "met hunter in training", "eval", "tyckiting", dir, "hunter:probe=9", "--games", "2")
}

func TestRunsGetFreshFoldersAndTheirConfigRepeatsThem(t *testing.T) {
	t.Chdir(t.TempDir())
	succeeds(t, trainSmall("--steps", "2k", "--seed", "5", "--set", "rules.maxCount=20")...)
	succeeds(t, "train", "tyckiting", "--steps", "2k", "--config", "runs/tyckiting-1/config.toml")
	first, _ := runContents(t, "runs/tyckiting-1")
	if second, _ := runContents(t, "runs/tyckiting-2"); !reflect.DeepEqual(first, second) {
		t.Error("a run's config gave another run")
	}
	succeeds(t, "train", "tyckiting", "--init", "runs/tyckiting-1", "--steps", "1", "--set", "ppo.games=1")
	fails(t, 1, "already holds a run", trainSmall("--out", "runs/tyckiting-1")...)
	fails(t, 1, "policy for tyckiting, not for tiles", "train", "tiles", "--init", "runs/tyckiting-1")
}

func TestInitTakesARunsSettingsAndIsRecorded(t *testing.T) {
	t.Chdir(t.TempDir())
	succeeds(t, trainSmall("--steps", "2k", "--out", "first", "--set", "reward.damage=0.5", "--set", "league.opponents=dummy")...)
	succeeds(t, "train", "--init", "first", "--steps", "1k", "--out", "second", "--set", "ppo.games=1")
	config, _ := os.ReadFile("second/config.toml")
	for _, want := range []string{`init = "first"`, "damage = 0.5", `opponents = ["dummy"]`, "shards = 3", "games = 1"} {
		if !strings.Contains(string(config), want) {
			t.Errorf("config.toml lacks %s", want)
		}
	}
	succeeds(t, "train", "tyckiting", "--config", "second/config.toml", "--steps", "1k", "--out", "third")
	second, _ := os.ReadFile("second/policy.safetensors")
	if third, _ := os.ReadFile("third/policy.safetensors"); !slices.Equal(second, third) {
		t.Error("the config of a run with --init gave another run")
	}
	succeeds(t, "train", "--resume", "first", "--steps", "3k")
	fails(t, 0, "init first has changed", "train", "tyckiting", "--config", "second/config.toml", "--steps", "1")
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestALostResultIsAFailure(t *testing.T) {
	var stderr strings.Builder
	if code := Run(t.Context(), trainSmall("--steps", "1", "--out", t.TempDir()), nil, fullDisk{}, &stderr); code != 1 || !strings.Contains(stderr.String(), "no space") {
		t.Errorf("exit %d with %q", code, stderr.String())
	}
}

func TestAClosingTerminalSaves(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent a hang-up")
	}
	dir := filepath.Join(t.TempDir(), "run")
	process, output := startSalvo(t, dir, trainSmall("--out", dir, "--for", "1h"))
	for range 20 {
		_ = process.Process.Signal(syscall.SIGHUP) // it may have ended
		time.Sleep(time.Millisecond / 2)
	}
	if err := process.Wait(); err != nil || !strings.Contains(output.String(), "Saved") {
		t.Errorf("got %v with\n%s", err, output)
	}
}

func TestRulesMetInTrainingBringNoWarning(t *testing.T) {
	dir := t.TempDir()
	succeeds(t, trainSmall("--steps", "1", "--out", dir, "--set", "vary.rules=asteroids=7")...)
	for rules, want := range map[string]bool{"rules.asteroids=7": false, "rules.asteroids=8": true} {
		if got := salvo(t, "eval", "tyckiting", dir, "dummy", "--games", "2", "--set", rules); strings.Contains(got.stderr, "other rules") != want {
			t.Errorf("%s: %q", rules, got.stderr)
		}
	}
}

func TestWrongCallsOfTrain(t *testing.T) {
	t.Chdir(t.TempDir())
	fails(t, 2, "name a game", "train")
	fails(t, 2, `did you mean "tyckiting"`, "train", "tykiting")
	fails(t, 2, `did you mean "net.width"`, "train", "tyckiting", "--set", "width=3")
	fails(t, 2, `did you mean "hunter"`, "train", "tyckiting", "--set", "league.opponents=huntr")
	fails(t, 2, "has no weights", "train", "tyckiting", "--init", "hunter")
	fails(t, 2, "unknown tyckiting agent", "train", "tyckiting", "--init", "")
	fails(t, 2, "no turns", "train", "tyckiting", "--set", "vary.rules=maxCount=0")
	fails(t, 2, "--for", "train", "tyckiting", "--for", "-1s")
	fails(t, 2, "start a new run", "train", "--resume", "run", "--seed", "3")
	fails(t, 1, "no checkpoint", "train", "--resume", "run")
	fails(t, 1, "missing.toml", "train", "tyckiting", "--config", "missing.toml")
	if entries, _ := os.ReadDir("."); len(entries) > 0 {
		t.Errorf("wrong calls left %v", entries)
	}
}

func TestExploitReportsTheExploiterFirst(t *testing.T) {
	t.Chdir(t.TempDir())
	var result struct {
		Games  int
		Agents []struct{ Name string }
	}
	out := succeeds(t, "exploit", "tyckiting", "mastermind", "--steps", "1", "--set", "ppo.games=1", "--games", "6", "--json")
	if err := json.Unmarshal([]byte(out), &result); err != nil || result.Games != 6 || result.Agents[0].Name != "exploiter" || result.Agents[1].Name != "mastermind" {
		t.Errorf("got %s, %v", out, err)
	}
}

func TestListAndConfig(t *testing.T) {
	for command, wanted := range map[string][]string{
		"list": {"tyckiting", "tracks", "hunter", "exec:COMMAND"},
		"config tyckiting --set rules.asteroids=1e1": {"[rules]", "asteroids = 10", "[reward]", "# Discount"},
	} {
		out := succeeds(t, strings.Fields(command)...)
		for _, want := range wanted {
			if !strings.Contains(out, want) {
				t.Errorf("salvo %s lacks %q", command, want)
			}
		}
	}
}
