package halite4

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/halite4"
	"github.com/salvo/salvo/internal/peers"
)

const shortGame = `{"players": 2, "size": 7, "episodeSteps": 6}`

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func needPython(t *testing.T) {
	t.Helper()
	t.Setenv("SALVO_PYTHON", peers.Python(t, "")[0])
}

func TestASubmissionSeesWhatKaggleShows(t *testing.T) {
	needPython(t)
	folder := t.TempDir()
	writeFile(t, filepath.Join(folder, "words.py"), `WAY = "EAST"`)
	writeFile(t, filepath.Join(folder, "main.py"), "\ufeff"+strings.ReplaceAll(`
import copy, os
from words import WAY
calls = 0
def earlier(obs, config): raise Exception("not the last callable")
def agent(obs, config):
    global calls
    assert obs.step == obs["step"] == calls and obs.player == 0 and obs.remainingOverageTime > 0
    assert config.size == 7 and config["randomSeed"] == 42 and len(copy.deepcopy(obs).halite) == 49
    assert type(obs.halite[0]) is (float if calls else int) and type(obs.players[0][0]) is int
    calls += 1
    print("thinking"); os.write(1, b"aloud\n")
    return {ship: WAY for ship in obs.players[0][2]} if calls > 1 else None
`, "\n", "\r\n"))
	rules := parseRules(t, shortGame)
	players := newPlayers(t, rules, "py:"+folder, "miner")
	for range 2 { // the second game starts afresh
		outcome, record := playGame(t, rules, players, 42)
		if fault := outcome.Seats[0].Fault; fault != nil {
			t.Fatal(fault)
		}
		if got := string(record.Turns[0][0].Orders) + string(record.Turns[1][0].Orders); got != `{}{"0-1":"EAST"}` {
			t.Errorf("its first orders are %s", got)
		}
		if said := string(players[0].(env.Talker).Stderr()); strings.Count(said, "thinking\naloud\n") != 5 {
			t.Errorf("it said %q", said)
		}
	}
}

// bare is a submission that is penalised even if it never answers.
func bare(t *testing.T, rules env.Rules, path string) []env.Player {
	t.Helper()
	start, err := openSubmission(path)
	if err != nil {
		t.Fatal(err)
	}
	player, _ := start(rules)
	t.Cleanup(func() { _ = env.ClosePlayer(player) })
	return append([]env.Player{player}, newPlayers(t, rules, "miner")...)
}

func writeFolder(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		writeFile(t, filepath.Join(folder, name), text)
	}
	return folder
}

func TestNumPyIsSeededForAHelperModule(t *testing.T) {
	t.Setenv("SALVO_PYTHON", peers.Python(t, "", "numpy")[0])
	rules := parseRules(t, shortGame)
	players := newPlayers(t, rules, "py:"+writeFolder(t, map[string]string{
		"main.py":  "from brain import agent",
		"brain.py": "import numpy\ndef agent(obs):\n  print(numpy.random.random())\n  return {}",
	}), "miner")
	var said []string
	for range 2 {
		playGame(t, rules, players, 5)
		said = append(said, string(players[0].(env.Talker).Stderr()))
	}
	if !strings.HasPrefix(said[0], "0.") || said[0] != said[1] {
		t.Errorf("it drew %q", said)
	}
}

func TestModulesBesideTheFileAreFoundOnlyWhileItLoads(t *testing.T) {
	needPython(t)
	const late = "def agent(obs):\n  import late_part\n  return {}"
	rules := parseRules(t, shortGame)
	t.Chdir(writeFolder(t, map[string]string{"main.py": late, "late_part.py": "", "kept.py": "import sys\nsys.path.append('elsewhere')\n" + late}))
	outcome, _ := playGame(t, rules, bare(t, rules, "main.py"), 1)
	if got := fmt.Sprint(outcome.Seats[0].Fault); !strings.Contains(got, "ERROR") || !strings.Contains(got, "'late_part'") || !strings.Contains(got, "at its top") {
		t.Errorf("got %s", got)
	}
	// Kaggle removes this bot's own entry from the path, in place of the folder.
	if outcome, _ = playGame(t, rules, bare(t, rules, "kept.py"), 1); outcome.Seats[0].Fault != nil {
		t.Error(outcome.Seats[0].Fault)
	}
}

func TestWhatWouldGoWrongOnKaggleIsSaidOnce(t *testing.T) {
	needPython(t)
	rules, stderr := parseRules(t, shortGame), os.Stderr
	defer func() { os.Stderr = stderr }()
	for source, want := range map[string]string{
		"def agent(obs): return {}\ndef describe(thing): return str(thing)": "salvo called describe, the last callable in the file, which returned str",
		"\ufeffdef agent(obs): return {}":                                   "byte order mark",
		"def agent(obs): return {}":                                         "",
	} {
		var err error
		if os.Stderr, err = os.Create(filepath.Join(t.TempDir(), "stderr")); err != nil {
			t.Fatal(err)
		}
		players := newPlayers(t, rules, "py:"+writeFolder(t, map[string]string{"main.py": source}), "miner")
		for seed := range uint64(2) {
			playGame(t, rules, players, seed)
		}
		os.Stderr.Close()
		if said, _ := os.ReadFile(os.Stderr.Name()); !strings.Contains(string(said), want) || strings.Count(string(said), "\n") != min(1, len(want)) {
			t.Errorf("%q: salvo said %q", source, said)
		}
	}
}

func TestSalvoAgentPlaysThePolicyBesideIt(t *testing.T) {
	python := peers.Python(t, "")[0]
	source, err := os.ReadFile("salvo_agent.py")
	if err != nil {
		t.Fatal(err)
	}
	// This loads it as Kaggle does, and prints the agent of the command that it would start.
	const script = `
import subprocess, sys
subprocess.Popen = lambda command, **_: sys.exit(command[-1])
names = {}
exec(open(sys.argv[1]).read(), names)
[value for value in names.values() if callable(value)][-1]({}, {"__raw_path__": sys.argv[1]})`
	for _, c := range []struct{ files, chosen, want string }{
		{"", "", "halite20"}, {"mine.safetensors", "", "mine.safetensors"}, {"run/policy.safetensors", "", "run"},
		{"latest.safetensors policy.safetensors", "", "policy.safetensors"}, {"a.safetensors b.safetensors", "", "set SALVO_AGENT to one of them"},
		{"mine.safetensors", "miner", "miner"}, {"run/policy.safetensors", "run", string(filepath.Separator) + "run"},
	} {
		folder := writeFolder(t, map[string]string{"main.py": string(source)})
		for name := range strings.FieldsSeq(c.files) {
			if err := os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o777); err != nil {
				t.Fatal(err)
			}
			writeFile(t, filepath.Join(folder, name), "")
		}
		t.Setenv("SALVO_AGENT", c.chosen)
		if said, _ := exec.Command(python, "-c", script, filepath.Join(folder, "main.py")).CombinedOutput(); !strings.HasSuffix(strings.TrimSpace(string(said)), c.want) {
			t.Errorf("%+v: got %s", c, said)
		}
	}
}

func TestAFaultySubmissionLosesAndIsReported(t *testing.T) {
	needPython(t)
	for source, want := range map[string]env.Fault{
		"def agent(obs): return 1 / 0":                    {Kind: env.FaultCrash, Detail: "ZeroDivisionError"},
		"def agent(obs) return":                           {Kind: env.FaultCrash, Detail: "SyntaxError"},
		"x = 1":                                           {Kind: env.FaultCrash, Detail: "defines no function"},
		"def agent(obs): return ValueError(7)":            {Kind: env.FaultCrash, Detail: "ValueError: 7"},
		"import no_such_module":                           {Kind: env.FaultCrash, Detail: "SALVO_PYTHON"},
		"def agent(obs): return {'0-1': 'north'}":         {Kind: env.FaultNonsense, Detail: `"north"`},
		"def agent(obs): return {'nobody': None}":         {Kind: env.FaultNonsense, Detail: "None"},
		"import time\ndef agent(obs): time.sleep(0.1)":    {Kind: env.FaultTimeout, Detail: "rules.overageTime"},
		"import time\ndef agent(obs): time.sleep(100000)": {Kind: env.FaultTimeout, Detail: "rules.actTimeout"},
	} {
		rules := parseRules(t, shortGame).(*game.Rules)
		if want.Kind == env.FaultTimeout {
			rules.ActTimeout, rules.OverageTime = 0.01, 0.25
		}
		path := writeFile(t, filepath.Join(t.TempDir(), "my bot.py"), source)
		outcome, _ := playGame(t, rules, bare(t, rules, path), 1)
		seat := outcome.Seats[0]
		if seat.Fault == nil || seat.Fault.Kind != want.Kind || !strings.Contains(seat.Fault.Detail, want.Detail) || seat.Score != 0 {
			t.Errorf("%q: it scores %v with the fault %v, want %v", source, seat.Score, seat.Fault, &want)
		} else if strings.Contains(seat.Fault.Detail, `File "<string>"`) {
			t.Errorf("%q: the fault shows the host's frames: %v", source, seat.Fault)
		}
	}
}

func TestWhatIsNoSubmissionIsRefusedBeforePlay(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("SALVO_PYTHON", filepath.Join(folder, "no-python"))
	for path, want := range map[string]string{
		"":                               "name the submission's file",
		filepath.Join(folder, "none.py"): "none.py",
		folder:                           "main.py",
		writeFile(t, filepath.Join(folder, "a.tar"), "main.py\x00\x00"): "unpack it",
		writeFile(t, filepath.Join(folder, "a.ipynb"), "{}"):            "notebook",
		writeFile(t, filepath.Join(folder, "a.py"), "pass"):             "SALVO_PYTHON",
	} {
		if _, err := agents.Find(game.Name, "py:"+path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave the error %v, want one with %q", path, err, want)
		}
	}
}
