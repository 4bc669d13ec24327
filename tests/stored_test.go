package tests

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/release"
)

// stored has a folder for each release, with what its users may have kept. Those
// are never changed. SALVO_UPDATE=1 makes the folder of this release if it is missing.
const stored = "testdata/stored"

// smallRules keep the files small.
var smallRules = map[string][]string{
	"tyckiting": {"rules.fieldRadius=6", "rules.maxCount=12"},
	"tiles":     {},
	"halite1":   {"rules.width=6", "rules.height=6"},
	"halite4":   {"rules.players=2", "rules.size=7", "rules.episodeSteps=12"},
}

func set(settings ...string) (flags []string) {
	for _, setting := range settings {
		flags = append(flags, "--set", setting)
	}
	return flags
}

// store works in the current folder. Each game has a run of its default encoding,
// and a config, a policy and a dataset of every encoding.
func store(t *testing.T) {
	for name, rules := range smallRules {
		game, err := env.Lookup(name)
		if err != nil {
			t.Fatal(err)
		}
		for i, encoding := range game.Encodings() {
			id, run := name+"."+encoding.Name, filepath.Join(t.TempDir(), "run")
			settings := set(append(rules, "encoding.name="+encoding.Name)...)
			if i == 0 {
				run = id + ".run"
			}
			salvo(t, slices.Concat([]string{"train", name, "--steps", "40", "--out", run}, settings, tinyRun,
				set("net.width=1", "net.depth=1", "net.unit_width=1", "warmup.updates=0", "trajectories.keep=none"))...)
			for from, to := range map[string]string{"policy.safetensors": id + ".safetensors", "config.toml": id + ".toml"} {
				file, err := os.ReadFile(filepath.Join(run, from))
				if err != nil {
					t.Fatal(err)
				}
				write(t, to, string(file))
			}
			recordItself(t, id, id+".dataset", "--format", []string{"arrow", "parquet"}[i%2])
		}
	}
	salvo(t, append([]string{"imitate", "tiles.monsters.dataset", "--epochs", "1", "--out", "clone"}, set("net.width=1", "net.depth=1", "progress.share=0")...)...)
	salvo(t, "eval", "tiles", "greedy", "random", "--games", "2", "--out", "match")
	salvo(t, "tune", "tiles", "spurious", "--param", "room=0..30", "--against", "greedy", "--out", "search", "--generations", "1", "--population", "4", "--games", "2", "--check-games", "2")
	salvo(t, slices.Concat([]string{"train", "tiles", "--seeds", "1,2", "--steps", "1", "--out", "group"}, tinyRun, set("net.width=1", "net.depth=1", "trajectories.keep=none"))...)
}

func recordItself(t *testing.T, id, out string, flags ...string) {
	t.Helper()
	game, _, _ := strings.Cut(id, ".")
	salvo(t, append([]string{"record", game, id + ".safetensors", id + ".safetensors", "--config", id + ".toml", "--games", "1", "--out", out}, flags...)...)
}

func firstGame(t *testing.T, dir string) []any {
	t.Helper()
	reader, err := datasets.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	episode, err := reader.Episode(0)
	if err != nil {
		t.Fatal(err)
	}
	steps := episode.Steps
	for row := range steps.Value { // 0.1.0 had no value where no unit had a choice
		if slices.Min(steps.LogProb[row*episode.Units:][:episode.Units]) == 0 {
			steps.Value[row] = 0
		}
	}
	return []any{steps.Features, steps.Action, steps.LogProb, steps.Value}
}

func TestWhatAnyReleaseStoredStillOpens(t *testing.T) {
	current := filepath.Join(stored, release.Version)
	if _, err := os.Stat(current); err != nil {
		if os.Getenv("SALVO_UPDATE") != "1" {
			t.Fatalf("%v: make it with SALVO_UPDATE=1", err)
		}
		made := t.TempDir()
		t.Run("store", func(t *testing.T) { t.Chdir(made); store(t) })
		if t.Failed() || os.CopyFS(current, os.DirFS(made)) != nil {
			t.Fatal("the files were not stored")
		}
	}
	releases, _ := filepath.Glob(filepath.Join(stored, "*"))
	for _, dir := range releases {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			copied := t.TempDir()
			if err := os.CopyFS(copied, os.DirFS(dir)); err != nil {
				t.Fatal(err)
			}
			t.Chdir(copied)
			openPolicies(t)
			openFolders(t)
		})
	}
}

// openPolicies has each play its stored game again, which must come out the same.
func openPolicies(t *testing.T) {
	files, _ := filepath.Glob("*.safetensors")
	if len(files) < len(smallRules) {
		t.Fatalf("there are only the policies %q", files)
	}
	for _, file := range files {
		id := strings.TrimSuffix(file, ".safetensors")
		salvo(t, "dataset", "verify", id+".dataset")
		if recordItself(t, id, id+".again"); !reflect.DeepEqual(firstGame(t, id+".dataset"), firstGame(t, id+".again")) {
			t.Errorf("%s no longer plays as it did", file)
		}
	}
}

func openFolders(t *testing.T) {
	runs, _ := filepath.Glob("*.run")
	for _, run := range append(runs, filepath.Join("group", "seed-1")) {
		metrics := filepath.Join(run, "metrics.jsonl")
		before := read(t, metrics)
		salvo(t, "view", run, "--out", filepath.Base(run)+".html")
		salvo(t, "train", "--resume", run, "--steps", "200")
		if after := read(t, metrics); !strings.HasPrefix(after, before) || after == before {
			t.Errorf("%s did not go on from where it was", run)
		}
	}
	salvo(t, "view", "clone", "--out", "clone.html")
	salvo(t, "imitate", "tiles.monsters.dataset", "--init", "clone", "--config", filepath.Join("clone", "config.toml"), "--out", "again")
	salvo(t, "train", "--resume", "group", "--steps", "200")
	salvo(t, "tune", "--resume", "search", "--generations", "2")
	salvo(t, "eval", "tiles", "greedy", "random", "--games", "4", "--out", "match")
}
