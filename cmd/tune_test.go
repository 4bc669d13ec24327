package cmd

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/salvo/salvo/tune"
)

func TestTuneReportsWhatEvalConfirms(t *testing.T) {
	t.Chdir(t.TempDir())
	got := salvo(t, strings.Fields("tune tiles spurious:room=0,fall=0 --param room=0..30,fall=0..999 --against greedy,spurious:room=1,shadow=0 "+
		"--generations 2 --population 4 --games 8 --check-games 40")...)
	if got.code != 0 || !strings.Contains(got.stderr, "generation 2: ") || !strings.Contains(got.stdout, "so it is better") ||
		!strings.Contains(got.stdout, "with rules.opening_moves=2") {
		t.Fatalf("%+v", got)
	}
	dir := filepath.Join("runs", "tune-tiles-1")
	var tuned tune.Result
	if err := json.Unmarshal([]byte(succeeds(t, "tune", "--resume", dir, "--generations", "3", "--json")), &tuned); err != nil {
		t.Fatal(err)
	}
	seed, _ := json.Marshal(tuned.CheckSeed)
	rated := evalJSON(t, "tiles", tuned.Winner.Name, tuned.Start.Name, "--against", strings.Join(tuned.Against, ","), "--games", "80", "--seed", string(seed))
	if tuned.Generations != 3 || len(tuned.Against) != 2 || rated.Agents[0].Standing != tuned.Winner.Standing || rated.Agents[1].Standing != tuned.Start.Standing {
		t.Errorf("tune gave %+v, and eval %+v", tuned, rated)
	}
}

func TestACandidateThatNeverAnswersLosesItsGames(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, body := range map[string]string{"bot1.js": `return ["none", "none", "none"]`, "bot2.js": `throw "bad value"`} {
		if err := os.WriteFile(name, []byte("function main() {"+body+"}"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	got := salvo(t, strings.Fields("tune tiles js:bot{n}.js:n=1 --param n=1..2:int --against js:bot1.js --generations 1 --population 8 --games 2 --check-games 2")...)
	if got.code != 0 || !strings.Contains(got.stderr, "bad value") {
		t.Errorf("%+v", got)
	}
}

func TestTuneNeedsNoRivalsForOneSeat(t *testing.T) {
	text := succeeds(t, append(strings.Fields("tune halite1 overkill --param hold_turns=0..9 --generations 1 --population 4 --games 1 --check-games 2 "+
		"--set rules.players=1 --set rules.width=6 --set rules.height=6 --out"), t.TempDir())...)
	if !strings.Contains(text, "overkill:hold_turns=") {
		t.Error(text)
	}
}

func TestTuneRefusesWrongCallsAndLeavesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	for message, args := range map[string]string{
		"name a game and one agent": "tiles --param room=0..9 --against greedy",
		"say what to search":        "tiles spurious --against greedy",
		"name the rivals":           "tiles spurious --param room=0..9",
		"not NAME=LOW..HIGH":        "tiles spurious --param room=9 --against greedy",
		"must be the lower":         "tiles spurious --param room=9..0 --against greedy",
		`did you mean "room"`:       "tiles spurious --param rom=0..9 --against greedy",
		"past the limits":           "tiles spurious --param room=-1..9 --against greedy",
		"fewer than two":            "tiles spurious --param room=0.2..1.5 --against greedy",
		"two ranges":                "tiles spurious --param room=0..9 --param ROOM=0..5 --against greedy",
		"has no parameters":         "tiles greedy --param room=0..9 --against greedy",
		"not a whole number":        "tiles spurious:room=x --param room=0..9 --against greedy",
		"with --resume":             "--resume old --seed 2",
	} {
		fails(t, 2, message, append([]string{"tune"}, strings.Fields(args)...)...)
	}
	fails(t, 1, "holds no search", "tune", "--resume", "old")
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func TestListShowsParameters(t *testing.T) {
	if all, one := succeeds(t, "list"), succeeds(t, "list", "tiles"); !strings.Contains(all, "room=15") || !strings.Contains(one, "(whole, 0..1000000)") {
		t.Error(all, one)
	}
}
