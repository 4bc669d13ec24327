package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/internal/peers"
)

var (
	nodeClient   = regexp.MustCompile(`node \S+\.js`)
	jsonlProgram = regexp.MustCompile(`python3 examples/jsonl/bot\.py`)
)

// idleBots stand in for the reader's own.
var idleBots = map[string]string{
	"js:bot.js":             "function main() { return [] }",
	"py:submission.py":      "def agent(observation, configuration): return {}",
	"exec:python3 MyBot.py": "import sys\nfor _ in range(4): input()\nprint('idle', flush=True)\nfor _ in sys.stdin: print(flush=True)",
}

// bringFiles makes the files that a command expects its reader to have, and
// expands patterns as a shell would.
func bringFiles(t *testing.T, words []string) (ready []string) {
	t.Helper()
	for i, word := range words {
		if _, err := os.Stat(word); err != nil && i > 0 && !slices.Contains([]string{"--out", "-l"}, words[i-1]) {
			bring(t, word)
		}
		if nodeClient.MatchString(word) {
			word = nodeClient.ReplaceAllLiteralString(word, peers.Line(peers.Node(t, "tyckiting/bot.js", "ws")...))
		}
		if jsonlProgram.MatchString(word) {
			word = jsonlProgram.ReplaceAllLiteralString(word, peers.Line(peers.Python(t, "jsonl/bot.py")...))
		}
		if matches, _ := filepath.Glob(word); len(matches) > 0 {
			ready = append(ready, matches...)
		} else {
			ready = append(ready, word)
		}
	}
	return ready
}

func bring(t *testing.T, name string) {
	t.Helper()
	replay := func(game string, agents ...string) string {
		dir := filepath.Join(t.TempDir(), "match")
		runSmall(t, slices.Concat([]string{"eval", game}, agents, []string{"--out", dir, "--games", "4"}))
		files, _ := filepath.Glob(filepath.Join(dir, "replays", "*"))
		return read(t, files[0])
	}
	switch {
	case idleBots[name] != "":
		if strings.HasSuffix(name, ".py") {
			peers.Program(t, "python3")
		}
		write(t, name[strings.LastIndexAny(name, ": ")+1:], idleBots[name])
	case name == "py:examples/game/nim.py":
		if err := os.MkdirAll("examples/game", 0o777); err != nil {
			t.Fatal(err)
		}
		write(t, "examples/game/nim.py", read(t, peers.Python(t, "game/nim.py", "pettingzoo")[1]))
	case strings.HasPrefix(name, "openspiel:"):
		peers.Python(t, "", "pyspiel")
	case name == "exec:./tictactoe":
		source := peers.Python(t, "game/tictactoe.c")[1]
		if said, err := exec.Command(peers.Program(t, "cc"), "-o", "tictactoe", source).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, said)
		}
	case strings.HasPrefix(name, "runs/halite1"):
		runSmall(t, []string{"train", "halite1", "--out", name})
	case strings.HasPrefix(name, "runs/"):
		runSmall(t, []string{"train", "tyckiting", "--out", name})
	case name == "token":
		write(t, name, secret)
	case strings.HasSuffix(name, ".toml"):
		write(t, name, "[ppo]\nminibatches = 4")
	case name == "game.json":
		write(t, name, replay("tyckiting", "hunter", "dummy"))
	case name == "3575195.json":
		write(t, name, replay("halite4", "miner", "random", "random", "random"))
	case name == "replays/":
		if err := os.Mkdir(name, 0o777); err != nil {
			t.Fatal(err)
		}
		write(t, name+"game.json", replay("tiles", "greedy", "spurious"))
	}
}
