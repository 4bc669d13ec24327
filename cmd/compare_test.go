package cmd

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/salvo/salvo/compare"
)

func TestAKilledGroupIsResumedAndCompared(t *testing.T) {
	dir := t.TempDir()
	killed, alone := filepath.Join(dir, "killed"), filepath.Join(dir, "alone")
	short := []string{"--steps", "3k", "--set", "rules.maxCount=20", "--set", "checkpoint_every=10ms"}
	process, _ := startSalvo(t, filepath.Join(killed, "seed-2"), trainSmall(append(short, "--seeds", "1..3", "--out", killed)...))
	_, _ = process.Process.Kill(), process.Wait()
	succeeds(t, "train", "--resume", killed)
	succeeds(t, trainSmall(append(short, "--seeds", "2,3", "--out", alone)...)...)
	for _, run := range []string{"seed-2", "seed-3"} {
		got, _ := runContents(t, filepath.Join(killed, run))
		if want, _ := runContents(t, filepath.Join(alone, run)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s of the killed group differs", run)
		}
	}

	args := []string{"compare", killed, alone, "--games", "10", "--against", "mastermind"}
	var result compare.Result
	if err := json.Unmarshal([]byte(succeeds(t, append(args, "--json")...)), &result); err != nil {
		t.Fatal(err)
	}
	if runs := result.Scores[0].Groups; result.Verdict != compare.Noise || !reflect.DeepEqual(runs[0].Runs[1:], runs[1].Runs) {
		t.Errorf("got %+v", result)
	}
	if text := succeeds(t, args...); !strings.Contains(text, "only noise") {
		t.Errorf("got %s", text)
	}
	succeeds(t, "view", dir, "--out", filepath.Join(dir, "groups.html"))

	fails(t, 1, "already holds a group", trainSmall("--seeds", "1", "--out", killed)...)
	fails(t, 2, "not a group", "train", "--resume", filepath.Join(killed, "seed-1"), "--seeds", "4")
	fails(t, 2, "given twice", trainSmall("--seeds", "1..3,2")...)
	fails(t, 2, "1,2,3 or 1..5", trainSmall("--seeds", "1,,2")...)
	fails(t, 2, "seeds", trainSmall("--seeds", "1,2", "--seed", "3")...)
	fails(t, 2, "two folders", "compare", killed)
	fails(t, 1, "holds no runs", "compare", killed, t.TempDir())
}

func TestRunsWithOneSeatAreComparedByTheGamesOwnScore(t *testing.T) {
	t.Chdir(t.TempDir())
	for out, seeds := range map[string]string{"a": "1,2", "b": "3,4"} {
		succeeds(t, strings.Fields("train halite1 --steps 1 --set rules.players=1 --set rules.width=6 --set rules.height=6 --set net.width=16 --set net.depth=1 "+
			"--set ppo.shards=1 --set ppo.games=2 --set progress.share=0 --seeds "+seeds+" --out "+out)...)
	}
	var result compare.Result
	if err := json.Unmarshal([]byte(succeeds(t, "compare", "a", "b", "--games", "4", "--json")), &result); err != nil {
		t.Fatal(err)
	}
	if len(result.Scores) != 1 || result.Scores[0].Against != "" || result.Scores[0].Groups[1].Mean <= 0 || result.Verdict != compare.Noise {
		t.Errorf("got %+v", result)
	}
	fails(t, 1, "no room for opponents", "compare", "a", "b", "--against", "random")
}
