package cmd

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/salvo/salvo/train"
)

func TestWrongCallsSayWhatToWrite(t *testing.T) {
	for call, message := range map[string]string{
		"config":                                 "name one game, as in: salvo config GAME",
		"bot halite1":                            "name a game and one agent",
		"dataset":                                "one of: convert, info, verify",
		"completion fsh":                         `"fish"`,
		"help trian":                             "train",
		"train tiles --seed 1 --seeds 2,3":       "--seed and --seeds cannot be given together",
		"eval tiles greedy random --set seed=7":  "with --seed",
		"eval tiles greedy random --html r.txt":  "must end in .html",
		"eval tyles greedy random --cluster 1":   `"tiles"`,
		"record tiles a b --out d --set seed=7":  "with --seed",
		"exploit --resume run --set net.width=3": "--set cannot be used",
	} {
		fails(t, 2, message, strings.Fields(call)...)
	}
}

func TestMissingAndMisplacedFilesAreNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	succeeds(t, "train", "tiles", "--steps", "1", "--out", "run", "--set", "trajectories.keep=none")
	succeeds(t, "record", "tiles", "greedy", "random", "--games", "1", "--out", "data")
	save(t, "bot.js", "function main() {}")
	save(t, "rivals.toml", `league.opponents = ["none*"]`)
	for call, message := range map[string]string{
		"eval tiles greedy runs/none":                   "runs/none: file does not exist",
		"eval tiles greedy none.safetensors":            "none.safetensors: file does not exist",
		"eval tiles greedy bot.js":                      "js:FILE",
		"eval tiles greedy random --html bot.js/r.html": "cannot be written",
		"dataset info none":                             "none: file does not exist",
		"dataset info run":                              "has kept no games",
		"record tiles greedy random --out run":          "holds a training run",
		"dataset convert data --out data/steps":         "a table of another dataset",
		"export run --out data --force":                 "is a folder",
		"export run --out new/":                         "is a folder",
		"dataset convert data --out data/steps/.":       "a table of another dataset",
		"train tiles --set league.opponents=runs/none":  "file does not exist",
		"train tiles --config rivals.toml":              "rivals.toml: league.opponents: no file matches",
		"exploit --resume run":                          "not an exploiter",
	} {
		fails(t, 1, message, strings.Fields(call)...)
	}
	fails(t, 1, "cannot find the program", "tune", "tiles", "jsonl:no-such-program {a}", "--param", "a=1..2", "--against", "greedy")
	fails(t, 2, "by itself", "view", "data", "data", "--out", "page.html")
}

func TestASettingWithoutEffectBringsAWarning(t *testing.T) {
	fails(t, 2, "ppo.games has no effect on eval", "eval", "tiles", "greedy", "random", "--games", "2", "--set", "ppo.games=3")
	if got := salvo(t, "eval", "tiles", "champion", "random", "--games", "2", "--set", "rules.turn_seconds=9").stderr; got != "" {
		t.Errorf("a clock is no matter to a policy, but: %s", got)
	}
}

func gzipInPlace(t *testing.T, path string) {
	t.Helper()
	plain, err := os.ReadFile(path)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, _ = w.Write(plain); err != nil || w.Close() != nil || os.WriteFile(path+".gz", packed.Bytes(), 0o666) != nil || os.Remove(path) != nil {
		t.Fatalf("%s was not gzipped", path)
	}
}

func TestGzippedPoliciesKeepTheirPlaces(t *testing.T) {
	t.Chdir(t.TempDir())
	succeeds(t, "train", "tiles", "--steps", "1", "--out", "run")
	snapshots, _ := filepath.Glob(filepath.Join("run", "snapshots", "*"))
	gzipInPlace(t, snapshots[0])
	gzipInPlace(t, filepath.Join("run", "policy.safetensors"))
	got := evalJSON(t, "tiles", "run", filepath.Dir(snapshots[0]), "--games", "2").Agents
	if len(got) != 2 || got[0].Name != "run" || got[1].Name != snapshots[0]+".gz" {
		t.Errorf("the agents are %+v", got)
	}
	succeeds(t, "train", "tiles", "--steps", "1", "--out", "next", "--set", "league.opponents="+filepath.Dir(snapshots[0]))
}

func TestOneConfigServesSelfPlayAndImitation(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "mine.toml", succeeds(t, "config", "tiles", "--set", "net.width=16"))
	succeeds(t, "record", "tiles", "greedy", "random", "--games", "4", "--out", "data")
	succeeds(t, "imitate", "data", "--config", "mine.toml", "--epochs", "1", "--out", "clone")
	fails(t, 2, "ppo.clip", "imitate", "data", "--set", "ppo.clip=0.1")
	var result train.Result
	printed := succeeds(t, "train", "tiles", "--config", filepath.Join("clone", "config.toml"), "--steps", "1", "--out", "run", "--json")
	if err := json.Unmarshal([]byte(printed), &result); err != nil || result.Version != 1 || result.Dir != "run" || result.Stop != train.StepsReached {
		t.Errorf("got %s, %v", printed, err)
	}
	mentionsAll(t, succeeds(t, "config", "tiles", "--config", filepath.Join("run", "config.toml")), "width = 16")
	mentionsAll(t, salvo(t, "exploit", "tiles", "run", "--config", filepath.Join("run", "config.toml"), "--steps", "1", "--games", "2").stderr,
		"changes how an exploiter searches", "progress.share is 0.03, not 0")
}

func TestAResumedExploiterIsRatedAgainstItsFrozenTarget(t *testing.T) {
	t.Chdir(t.TempDir())
	succeeds(t, "train", "tiles", "--steps", "1", "--out", "run", "--set", "net.width=16", "--set", "progress.share=0")
	succeeds(t, "exploit", "tiles", "run", "--steps", "1", "--games", "2", "--out", "exploiter")
	resume := strings.Fields("exploit --resume exploiter --steps 5000 --games 40")
	before := succeeds(t, resume...)
	succeeds(t, "train", "--resume", "run", "--steps", "40k")
	if after := succeeds(t, resume...); after != before {
		t.Errorf("its target's run went on, and\n%s\nbecame\n%s", before, after)
	}
	if notes, _ := os.ReadFile(filepath.Join("run", "notes.jsonl")); bytes.Count(notes, []byte(`"exploit"`)) != 2 {
		t.Errorf("the run's notes are %s", notes)
	}
}

func save(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestStrayFilesChangeNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	succeeds(t, "record", "tiles", "greedy", "random", "--games", "2", "--out", "data")
	save(t, filepath.Join("data", "metrics.jsonl"), "{}")
	succeeds(t, "dataset", "verify", "data")

	succeeds(t, "train", "tiles", "--steps", "1", "--out", "run")
	folder := filepath.Join("run", "snapshots")
	snapshots, _ := filepath.Glob(filepath.Join(folder, "*"))
	plain, _ := os.ReadFile(snapshots[0])
	gzipInPlace(t, snapshots[0])
	save(t, snapshots[0], string(plain))
	save(t, filepath.Join(folder, "metrics.jsonl"), "{}")
	if got := evalJSON(t, "tiles", folder, "random", "--games", "2").Agents; len(got) != 2 || got[0].Name != snapshots[0] {
		t.Errorf("the agents are %+v", got)
	}
}

func TestAGroupPrintsOneJSONValue(t *testing.T) {
	var results []train.Result
	printed := succeeds(t, "train", "tiles", "--steps", "1", "--seeds", "1,2", "--json", "--out", t.TempDir())
	if err := json.Unmarshal([]byte(printed), &results); err != nil || len(results) != 2 {
		t.Errorf("got %s, %v", printed, err)
	}
}

func TestASearchCannotBeShortened(t *testing.T) {
	t.Chdir(t.TempDir())
	succeeds(t, strings.Fields("tune tiles spurious --param room=0..30 --against greedy --out search --generations 2 --population 4 --games 2 --check-games 2")...)
	fails(t, 1, "more than 1 generations", "tune", "--resume", "search", "--generations", "1")
	fails(t, 1, "is a search", "view", "search", "--out", "page.html")
}

func TestAPageOfReplaysLeavesOutABadOne(t *testing.T) {
	t.Chdir(t.TempDir())
	succeeds(t, "eval", "tiles", "greedy", "random", "--games", "2", "--out", "match")
	if err := os.WriteFile(filepath.Join("match", "replays", "empty.json"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if got := salvo(t, "view", "match", "--out", "page.html"); got.code != 0 || !strings.Contains(got.stderr, "empty.json") {
		t.Errorf("got %+v", got)
	}
}
