package cmd

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/eval"
	"github.com/salvo/salvo/internal/peers"
)

// inGameFolder moves to a new folder that has the example Nim as game.py, with some changes.
func inGameFolder(t *testing.T, changes ...string) {
	source, err := os.ReadFile(peers.Python(t, "game/nim.py", "pettingzoo")[1])
	if err != nil {
		t.Fatal(err)
	}
	forgetGames(t)
	save(t, "game.py", strings.NewReplacer(changes...).Replace(string(source)))
}

func forgetGames(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, variable := range []string{"XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(variable, t.TempDir())
	}
}

var quickly = []string{"--set", "progress.share=0", "--set", "ppo.shards=2", "--set", "ppo.games=16", "--set", "net.width=32"}

func scoreAgainstRandom(t *testing.T, game, agent string) eval.AgentResult {
	t.Helper()
	var result eval.Result
	if err := json.Unmarshal([]byte(succeeds(t, "eval", game, agent, "random", "--games", "300", "--json")), &result); err != nil {
		t.Fatal(err)
	}
	return result.Agents[0]
}

func TestEveryCommandWorksForAPettingZooGame(t *testing.T) {
	const game = "py:game.py"
	inGameFolder(t, "mover = self.agent_selection", "mover = self.agent_selection; print('this must not reach the protocol')")
	succeeds(t, append([]string{"train", game, "--steps", "12k", "--out", "whole"}, quickly...)...)
	succeeds(t, append([]string{"train", "py:./game.py", "--steps", "5k", "--out", "parts", "--workers", "1"}, quickly...)...)
	succeeds(t, "train", "--resume", "parts", "--steps", "12k")
	whole, _ := os.ReadFile(filepath.Join("whole", "latest.safetensors"))
	if parts, err := os.ReadFile(filepath.Join("parts", "latest.safetensors")); err != nil || !bytes.Equal(whole, parts) {
		t.Error("a resumed run differs", err)
	}
	succeeds(t, "dataset", "verify", filepath.Join("whole", "trajectories"))
	succeeds(t, "exploit", game, "whole", "--steps", "1", "--games", "4")
	succeeds(t, "record", game, "whole", "random", "--games", "40", "--out", "data")
	succeeds(t, "imitate", "data", "--epochs", "1", "--out", "clone")
	succeeds(t, "export", "whole", "--out", "whole.onnx")
	succeeds(t, "view", "whole", "--out", "report.html")
	succeeds(t, "view", game, "whole", "random", "--out", "game.html")
	for _, group := range []string{"one", "two"} {
		succeeds(t, append([]string{"train", game, "--steps", "1", "--seeds", "1,2", "--out", group}, quickly...)...)
	}
	succeeds(t, "compare", "one", "two", "--games", "4")

	const bot = `import json, sys
for line in sys.stdin:
    asked = json.loads(line)
    if asked["type"] in ("hello", "turn"):
        print(json.dumps({"protocol": 1} if asked["type"] == "hello" else {"turn": asked["turn"], "orders": %s}), flush=True)`
	save(t, "legal.py", fmt.Sprintf(bot, `asked["view"]["legal"][0]`))
	save(t, "illegal.py", fmt.Sprintf(bot, "99"))
	if own := scoreAgainstRandom(t, game, "jsonl:python3 legal.py"); own.Faults > 0 || own.Wins == 0 {
		t.Errorf("%+v", own)
	}
	fails(t, 1, "action 99 is not legal", "eval", game, "jsonl:python3 illegal.py", "random", "--games", "4")
}

func TestABrokenGameStopsItsRunAndLeavesACheckpoint(t *testing.T) {
	const step = "heap, taken = divmod(action, MOST_TAKEN)"
	const late = "__import__('os').path.exists('run/config.toml')"
	for want, changes := range map[string][]string{
		"ZeroDivisionError":      {step, step + "; 1 / (not " + late + ")"},
		"no whole answer":        {step, step + "; __import__('time').sleep(99 * " + late + ")"},
		"but its space has (24,": {"spaces.MultiDiscrete([LARGEST + 1] * HEAPS)", "spaces.Box(0, 7, (24,))", "np.array(self.heaps)", "np.zeros(24 + " + late + ")"},
		"has no legal action":    {"taken < heap for", "taken < heap and not " + late + " for"},
	} {
		inGameFolder(t, changes...)
		got := salvo(t, append([]string{"train", "py:game.py", "--steps", "1k", "--out", "run", "--set", "rules.reply_seconds=1"}, quickly...)...)
		if got.code != 1 {
			t.Errorf("%s: exit %d", want, got.code)
		}
		mentionsAll(t, got.stderr, want, "broke in the game with seed", "the last checkpoint in run is whole")
		mended, _ := os.ReadFile("game.py")
		save(t, "game.py", strings.ReplaceAll(string(mended), late, "False"))
		succeeds(t, "train", "--resume", "run")
	}
}

func TestWhatCannotBeAGameIsRefusedByName(t *testing.T) {
	for want, change := range map[string][2]string{
		"action space of first is a Box": {"spaces.Discrete(HEAPS * MOST_TAKEN)", "spaces.Box(0, 1)"},
		"first observes a Text":          {"spaces.MultiDiscrete([LARGEST + 1] * HEAPS)", "spaces.Text(9)"},
		"neither parallel_env() nor":     {"def env(", "def make("},
		"No module named 'absent'":       {"import random", "import absent"},
	} {
		inGameFolder(t, change[:]...)
		fails(t, 1, want, "train", "py:game.py")
	}
	fails(t, 1, "there is no file absent.py", "train", "py:absent.py")
}

func TestAGameThatDoesNotRepeatTrainsWithAWarning(t *testing.T) {
	inGameFolder(t, "random.Random(seed)", "random.Random()")
	mentionsAll(t, salvo(t, append([]string{"train", "py:game.py", "--steps", "1k", "--out", "run"}, quickly...)...).stderr, "does not repeat from its seed")
	succeeds(t, "train", "--resume", "run", "--steps", "2k")
	fails(t, 1, "cannot be replayed", "record", "py:game.py", "run", "random", "--games", "2", "--out", "data")
}

func TestTheCExampleIsLearnedAndNoFileCanStartIt(t *testing.T) {
	source, _ := filepath.Abs("../examples/game/tictactoe.c")
	compiler := peers.Program(t, "cc")
	forgetGames(t)
	if said, err := exec.Command(compiler, "-O2", "-Wall", "-Werror", "-o", "game", source).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	succeeds(t, append([]string{"train", "exec:./game", "--steps", "150k"}, quickly...)...)
	run := filepath.Join("runs", "tictactoe-1")
	if own := scoreAgainstRandom(t, "exec:tictactoe", run); own.Low < 0.7 || own.Return.Low < 0.4 {
		t.Errorf("%+v, with the return %+v", own.Standing, own.Return)
	}
	fails(t, 2, "no format for them", "eval", "exec:./game", "random", "random", "--out", "lost", "--losses-of", "random")

	file, _ := os.ReadFile(filepath.Join(run, "policy.safetensors"))
	save(t, "shared.safetensors", strings.Replace(string(file), "exec:tictactoe", "exec:touch bad", 1))
	if p, err := policy.Load("shared.safetensors"); err != nil || p.Rules.Spec().Game != "exec:touch bad" {
		t.Fatal(err)
	}
	succeeds(t, "export", "shared.safetensors", "--out", "shared.onnx")
	if got := salvo(t, "train", "--init", "shared.safetensors"); !strings.Contains(got.stderr, "salvo runs none that a file") || fileExists("bad") {
		t.Error(got)
	}

	succeeds(t, "record", "exec:./game", "random", "random", "--games", "2", "--out", "data")
	succeeds(t, "dataset", "verify", "data")
	if err := os.Remove("game"); err != nil {
		t.Fatal(err)
	}
	succeeds(t, "dataset", "info", "data")
	fails(t, 1, "data: exec:tictactoe cannot be played", "dataset", "verify", "data")
}

func TestOpenSpielGamesOfEachKindArePlayed(t *testing.T) {
	peers.Python(t, "", "pyspiel")
	forgetGames(t)
	for game, seats := range map[string]int{"tic_tac_toe": 2, "kuhn_poker(players=3)": 3, "goofspiel(num_cards=4)": 2, "catch": 1} {
		run := fileStem(game)
		succeeds(t, append([]string{"train", "openspiel:" + game, "--steps", "1k", "--out", run}, quickly...)...)
		succeeds(t, append([]string{"view", "openspiel:" + game, "--out", run + ".html"}, slices.Repeat([]string{run}, seats)...)...)
		if p, err := policy.Load(filepath.Join(run, "policy.safetensors")); err != nil || p.Rules.Spec().Unrepeatable {
			t.Error(game, err)
		}
	}
	fails(t, 1, "Did you mean kuhn_poker?", "train", "openspiel:kuhn_pokr")
	fails(t, 1, "mean field game", "train", "openspiel:mfg_garnet")
}

func TestAGroupsGameStaysAsItWas(t *testing.T) {
	source, _ := filepath.Abs("../examples/game/tictactoe.c")
	compiler := peers.Program(t, "cc")
	forgetGames(t)
	build := func(level string) {
		if said, err := exec.Command(compiler, level, "-o", "game", source).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, said)
		}
	}
	group := append([]string{"train", "exec:./game", "--steps", "1", "--seeds", "1"}, quickly...)
	build("-O0")
	succeeds(t, append(group, "--out", "old")...)
	matches := [][]string{{"eval", "exec:./game", "random", "random", "--games", "2", "--out", "rated"}, {"record", "exec:./game", "random", "random", "--games", "2", "--out", "data"}}
	for _, match := range matches {
		succeeds(t, match...)
	}
	build("-O1")
	for _, match := range matches {
		fails(t, 1, "program has changed", append(match, "--resume")...)
		succeeds(t, match...)
	}
	fails(t, 1, "the game exec:tictactoe has changed", "train", "--resume", "old", "--seeds", "2")
	succeeds(t, append(group, "--out", "new")...)
	mentionsAll(t, succeeds(t, "compare", "old", "new", "--games", "2"), "fingerprints", "same version of exec:tictactoe")
}
