package compare

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env/envtest/toygame"
	"github.com/salvo/salvo/train"
)

func init() {
	toygame.Config(2)
	agents.Register(agents.Bot{Game: toygame.Name, Name: "random", New: toygame.NewRandom})
}

func trained(t *testing.T, seeds []uint64, steps int, set ...string) *Group {
	t.Helper()
	small := []string{"net.width=16", "net.depth=1", "ppo.shards=1", "ppo.games=8", "ppo.horizon=8", "ppo.minibatches=2", "ppo.learning_rate=0.01", "progress.share=0", "trajectories.keep=none"}
	settings, err := train.NewSettings(toygame.Name, append(small, set...)...)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if _, err := train.StartGroup(t.Context(), settings, train.GroupOptions{Options: train.Options{Dir: dir, Steps: steps}, Seeds: seeds}); err != nil {
		t.Fatal(err)
	}
	group, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return group
}

func compared(t *testing.T, first, second *Group, workers int) *Result {
	t.Helper()
	result, err := Groups(t.Context(), first, second, Options{Workers: workers})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestRealRuns(t *testing.T) {
	t.Parallel()
	usual := trained(t, []uint64{1, 2, 3}, 14_000)
	t.Run("a planted difference", func(t *testing.T) {
		frozen := trained(t, []uint64{1, 2, 3}, 14_000, "ppo.learning_rate=0")
		r := compared(t, usual, frozen, 1)
		if r.Verdict != Different || r.Tests[0].Low <= 0 || len(r.Scores) != 2 || len(r.Notes) > 0 || len(r.Settings) != 1 || r.Settings[0].Key != "ppo.learning_rate" {
			t.Errorf("got %+v", r)
		}
		if !reflect.DeepEqual(compared(t, usual, frozen, 3), r) {
			t.Error("the result depends on the workers")
		}
	})
	t.Run("other seeds, and longer", func(t *testing.T) {
		r := compared(t, usual, trained(t, []uint64{4, 5, 6}, 21_000), 0)
		if r.Verdict != Noise || len(r.Settings) > 0 || len(r.Scores) != 1 || r.Scores[0].Steps[1] > 11_000 || !strings.Contains(r.Notes[0], "unequal length") {
			t.Errorf("got %+v", r)
		}
	})
	t.Run("one run, with other rules and an opponent", func(t *testing.T) {
		r := compared(t, usual, trained(t, []uint64{1}, 14_000, "rules.hp=6", "ppo.learning_rate=0", "league.opponents=random"), 0)
		for _, want := range []string{"single run", "rules differ", "met random"} {
			if r.Verdict != TooFew || !strings.Contains(strings.Join(r.Notes, "\n"), want) {
				t.Errorf("got %s with %q, want %q in them", r.Verdict, r.Notes, want)
			}
		}
	})
	t.Run("groups that cannot be compared", func(t *testing.T) {
		for want, other := range map[string]*Group{
			"no snapshots at equal steps": trained(t, []uint64{1}, 2000),
			"different rules":             trained(t, []uint64{1}, 10_000, "rules.lanes=5"),
			"plays chess":                 {Game: "chess"},
		} {
			if _, err := Groups(t.Context(), usual, other, Options{}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q in it", err, want)
			}
		}
	})
}

func TestAFolderMustHoldOneGroup(t *testing.T) {
	for want, stranger := range map[string]*Group{
		"both have seed 1": trained(t, []uint64{1}, 1), "net.width is": trained(t, []uint64{2}, 1, "net.width=32"),
	} {
		dir := trained(t, []uint64{1}, 1).Name
		if err := os.Rename(stranger.Runs[0].Dir, filepath.Join(dir, "stranger")); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}

// rewritten reads a group again, after replacing text in the config of one of its runs.
func rewritten(t *testing.T, g *Group, run int, old, with string) (*Group, error) {
	t.Helper()
	path := filepath.Join(g.Runs[run].Dir, "config.toml")
	text, err := os.ReadFile(path)
	if err != nil || !strings.Contains(string(text), old) {
		t.Fatalf("no %q in %s: %v", old, text, err)
	}
	if err := os.WriteFile(path, []byte(strings.Replace(string(text), old, with, 1)), 0o666); err != nil {
		t.Fatal(err)
	}
	return Open(g.Name)
}

func TestOpponentsThatMayHaveChangedAreNotCalledTheSame(t *testing.T) {
	g, err := rewritten(t, trained(t, []uint64{1}, 1, "league.opponents=random"), 0, `["random"]`, `["random", "rival.safetensors"]`)
	if err != nil {
		t.Fatal(err)
	}
	if r := compared(t, g, g, 1); !reflect.DeepEqual(r.Unverified, []string{"rival.safetensors"}) || !strings.Contains(strings.Join(r.Notes, ""), "same version of rival") {
		t.Errorf("got %+v", r)
	}
}

func TestASettingThatOlderRunsLackDoesNotSplitAGroup(t *testing.T) {
	g, err := rewritten(t, trained(t, []uint64{1, 2}, 1), 1, "[league]", "[league]\nnovelty = 1")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := rewritten(t, g, 0, "[league]", "[league]\nnovelty = 2"); err == nil || !strings.Contains(err.Error(), "league.novelty is 2") {
		t.Errorf("got %v", err)
	}
}

func TestARunIsNotTakenForOneInsideIt(t *testing.T) {
	run := trained(t, []uint64{1}, 1).Runs[0].Dir
	if err := os.Rename(trained(t, []uint64{2}, 1).Runs[0].Dir, filepath.Join(run, "exploiter")); err != nil {
		t.Fatal(err)
	}
	if got, err := Open(run); err != nil || len(got.Runs) != 1 || got.Runs[0].Dir != run {
		t.Errorf("got %+v, %v", got, err)
	}
}
