package halite4

import (
	"os"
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
	t.Setenv(pythonVariable, peers.Python(t, "")[0])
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

func TestAFaultySubmissionLosesAndIsReported(t *testing.T) {
	needPython(t)
	for source, want := range map[string]env.Fault{
		"def agent(obs): return 1 / 0":                    {Kind: env.FaultCrash, Detail: "ZeroDivisionError"},
		"def agent(obs) return":                           {Kind: env.FaultCrash, Detail: "SyntaxError"},
		"x = 1":                                           {Kind: env.FaultCrash, Detail: "defines no function"},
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
		outcome, _ := playGame(t, rules, newPlayers(t, rules, "py:"+path, "miner"), 1)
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
	t.Setenv(pythonVariable, filepath.Join(folder, "no-python"))
	for path, want := range map[string]string{
		"":                               "name the submission's file",
		filepath.Join(folder, "none.py"): "none.py",
		folder:                           "main.py",
		writeFile(t, filepath.Join(folder, "a.tar"), "main.py\x00\x00"): "unpack it",
		writeFile(t, filepath.Join(folder, "a.ipynb"), "{}"):            "notebook",
		writeFile(t, filepath.Join(folder, "a.py"), "pass"):             pythonVariable,
	} {
		if _, err := agents.Find(game.Name, "py:"+path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave the error %v, want one with %q", path, err, want)
		}
	}
}
