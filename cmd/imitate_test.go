package cmd

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/train"
)

func imitated(t *testing.T, args ...string) (result train.Imitation) {
	t.Helper()
	text := succeeds(t, slices.Concat([]string{"imitate", "--json", "--set", "net.width=16", "--set", "progress.share=0"}, args)...)
	if err := json.Unmarshal([]byte(text), &result); err != nil {
		t.Fatal(err)
	}
	result.Seconds = 0
	return result
}

func TestACloneIsARunLikeAnyOther(t *testing.T) {
	t.Chdir(t.TempDir())
	succeeds(t, "record", "tiles", "greedy", "random", "--games", "40", "--out", "data", "--format", "parquet")
	clone := imitated(t, "data", "--agent", "greedy", "--out", "clone", "--set", "imitate.batch=16")
	if h := clone.HeldOut; h.Accuracy <= h.Baseline {
		t.Errorf("held out: %+v", h)
	}
	if again := imitated(t, "data", "--config", "clone/config.toml"); !reflect.DeepEqual(again, clone) {
		t.Errorf("its config gives %+v, want %+v", again, clone)
	}
	fails(t, 0, "met greedy in training", "eval", "tiles", "clone", "greedy", "--games", "2")
	succeeds(t, "train", "tiles", "--init", "clone", "--steps", "1", "--set", "ppo.games=1", "--set", "progress.share=0")
	succeeds(t, "view", "clone", "--out", "clone.html")
	if text := succeeds(t, "imitate", "data", "--init", "clone", "--epochs", "1", "--set", "progress.share=0"); !strings.Contains(text, "the commonest action") {
		t.Errorf("got %s", text)
	}
	fails(t, 1, "--init clone", "train", "--resume", "clone")
	fails(t, 1, "kept no games", "imitate", "clone")
	fails(t, 2, "unknown tiles encoding", "imitate", "data", "--encoding", "pixels")
	fails(t, 2, "imitate.hold_out", "imitate", "data", "--set", "imitate.hold_out=1")
}

func TestImitateMixesMapSizesOnAnyWorkers(t *testing.T) {
	replays := "../env/halite1/testdata/"
	data := t.TempDir()
	succeeds(t, "replay", "import", replays+"tiny_2p_10x10_combat_overkill.hlt.gz", replays+"tiny_4p_12x8_three_eliminated_same_turn.hlt.gz", "--out", data)
	var files []string
	for _, workers := range []string{"1", "3"} {
		dir := t.TempDir()
		result := imitated(t, data, "--out", dir, "--workers", workers, "--epochs", "1", "--winners", "--set", "imitate.hold_out=0", "--set", "net.depth=1")
		file, err := os.ReadFile(dir + "/policy.safetensors")
		if files = append(files, string(file)); err != nil || result.Data.Episodes != 2 {
			t.Fatalf("got %+v and %v", result, err)
		}
	}
	if files[0] != files[1] {
		t.Error("the policy depends on the workers")
	}
}
