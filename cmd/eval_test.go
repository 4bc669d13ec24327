package cmd

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mattn/go-shellwords"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/eval"
)

func evalJSON(t *testing.T, args ...string) eval.Result {
	t.Helper()
	var result eval.Result
	if err := json.Unmarshal([]byte(succeeds(t, append([]string{"eval", "--json"}, args...)...)), &result); err != nil {
		t.Fatal(err)
	}
	return result
}

func evalRows(t *testing.T, folder string) []eval.Game {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(folder, "games.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	var games []eval.Game
	for line := range bytes.Lines(text) {
		games = append(games, eval.Game{})
		if err := json.Unmarshal(line, &games[len(games)-1]); err != nil {
			t.Fatal(err)
		}
	}
	return games
}

func TestEvalJSONHasThePromisedKeys(t *testing.T) {
	var got struct {
		Games  int
		Agents []map[string]any
	}
	text := succeeds(t, "eval", "tiles", "random", "greedy", "random", "--games", "31", "--json", "--out", t.TempDir())
	if err := json.Unmarshal([]byte(text), &got); err != nil || got.Games != 31 || len(got.Agents) != 3 || got.Agents[1]["name"] != "greedy" {
		t.Fatalf("%v in %s", err, text)
	}
	for _, key := range []string{"wins", "draws", "losses", "score", "low", "high", "fair_losses", "faults", "by_seat", "rating"} {
		if got.Agents[0][key] == nil {
			t.Errorf("an agent has no %q", key)
		}
	}
}

func TestEvalRanksATournament(t *testing.T) {
	text := succeeds(t, "eval", "tiles", "random", "greedy", "safe-random", "--games", "120")
	if !regexp.MustCompile(`(?s)Elo.*1\. greedy +80 .*2\. safe-random .*3\. random .*by seat.*score against.*1\. greedy +- +0\.`).MatchString(text) {
		t.Error(text)
	}
}

func TestEvalLetsAgentsPlayAlone(t *testing.T) {
	alone := []string{"halite1", "overkill", "random", "--games", "4", "--set", "rules.players=1", "--set", "rules.width=10", "--set", "rules.height=10"}
	if got := evalJSON(t, alone...); got.Agents[0].Games != 2 || got.Agents[0].Rating != nil || got.Agents[0].Score <= got.Agents[1].Score {
		t.Errorf("%+v", got)
	}
	fails(t, 2, "agents that meet", append([]string{"eval", "--sprt"}, alone...)...)
}

func TestEvalGivesVerdicts(t *testing.T) {
	if text := succeeds(t, "eval", "tiles", "greedy", "random", "--sprt", "--min-score", "0.9"); !strings.Contains(text, "SPRT accepted: greedy leads random") {
		t.Error(text)
	}
	got := salvo(t, "eval", "tiles", "random", "greedy", "--games", "20", "--min-score", "0.5")
	if got.code != 1 || !strings.Contains(got.stderr, "below --min-score 0.5") || !strings.Contains(got.stdout, "greedy") {
		t.Errorf("%+v", got)
	}
}

func TestEvalVariesOpeningsWhereGamesWouldRepeat(t *testing.T) {
	match, folder := []string{"tiles", "spurious", "spurious:room=0", "--games", "200"}, t.TempDir()
	for range 2 { // the second reads the folder
		if got := evalJSON(t, append(match, "--out", folder)...); got.DistinctGames != 200 || !slices.Equal(got.ChangedRules, []string{"rules.opening_moves=2"}) {
			t.Errorf("%d distinct games under %q", got.DistinctGames, got.ChangedRules)
		}
	}
	if text := succeeds(t, slices.Concat([]string{"eval", "--out", folder}, match)...); strings.Count(text, "rules.opening_moves=2") != 2 {
		t.Errorf("the heading and the command to play again should name the rule:\n%s", text)
	}
	config := filepath.Join(folder, "contest.toml")
	if err := os.WriteFile(config, []byte("[rules]\nopening_moves = 0\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, given := range []string{"--set=rules.opening_moves=0", "--config=" + config} {
		text := succeeds(t, "eval", "tiles", "spurious", "spurious:room=0", "--sprt", given)
		if !strings.Contains(text, "Only 10 of the 210 games are distinct") || !strings.Contains(text, "SPRT undecided") {
			t.Error(text)
		}
	}
}

func TestEvalJudgesAProgramAsItIsNow(t *testing.T) {
	t.Chdir(t.TempDir())
	gate := strings.Fields("eval tiles js:bot.js random --games 4 --out match")
	for _, version := range []struct {
		script string
		code   int
	}{{"function main() { return ['none', 'none', 'none']; }", 0}, {"function main() { throw new Error('broken'); }", 1}} {
		if err := os.WriteFile("bot.js", []byte(version.script), 0o666); err != nil {
			t.Fatal(err)
		}
		if got := salvo(t, gate...); got.code != version.code || got.code == 1 && (got.stdout != "" || !strings.Contains(got.stderr, "broken")) {
			t.Errorf("%s: %+v", version.script, got)
		}
	}
	fails(t, 1, "js:bot.js has changed since", strings.Fields("eval tiles js:bot.js random --games 4 --resume --out match/earlier-1")...)
	if len(evalRows(t, filepath.Join("match", "earlier-1"))) != 4 {
		t.Error("the games of the first version were not kept")
	}
	fails(t, 1, "broken", "eval", "tiles", "greedy", "js:bot.js", "--sprt")
	fails(t, 1, "broken", "tune", "tiles", "spurious", "--param", "room=0..9", "--against", "js:bot.js")
}

func TestEvalWarnsOnlyOfRulesThatAPolicyNeverTrainedUnder(t *testing.T) {
	t.Chdir(t.TempDir())
	for run, vary := range map[string]string{"varied": "vary.rules=opening_moves=3", "plain": "vary.share=0"} {
		succeeds(t, append(strings.Fields("train tiles --steps 1 --set net.width=1 --set net.depth=1 --set progress.share=0 --set teacher.agent= --set ppo.games=2 --set ppo.horizon=4 --out"), run, "--set", vary)...)
	}
	for _, c := range []struct {
		agent, moves string
		warns        bool
	}{
		{"champion", "2", false}, {"champion", "3", true}, {"varied", "3", false}, {"varied/policy.safetensors", "3", false}, {"varied", "2", true}, {"plain", "2", true},
	} {
		got := salvo(t, "eval", "tiles", c.agent, "random", "--games", "1", "--set", "rules.opening_moves="+c.moves)
		if got.code != 0 || strings.Contains(got.stderr, "other rules") != c.warns {
			t.Errorf("%+v: %+v", c, got)
		}
	}
}

func TestEvalRefusesWrongCalls(t *testing.T) {
	for message, args := range map[string]string{
		"name a game":            "tiles",
		`did you mean "tiles"`:   "tile greedy random",
		`did you mean "greedy"`:  "tiles gredy random",
		"name an opponent":       "tiles greedy",
		"must be from 1":         "tiles greedy random --games 0",
		"must be from 0 to 1":    "tiles greedy random --min-score 60",
		"--elo1 needs --sprt":    "tiles greedy random --elo1 5",
		"give --out DIR":         "tiles greedy random --losses-of greedy",
		`unknown agent "nobody"`: "tiles greedy random --losses-of nobody --out " + filepath.Join(t.TempDir(), "out"),
		"--resume needs":         "tiles greedy random --resume",
		"compares 2 agents":      "tiles greedy random random --sprt",
		"no file matches":        "tiles greedy nowhere/*.safetensors",
	} {
		fails(t, 2, message, append([]string{"eval"}, strings.Fields(args)...)...)
	}
}

func TestEvalKeepsLossesAndPrintsHowToPlayOneAgain(t *testing.T) {
	first, second := t.TempDir(), t.TempDir()
	text := succeeds(t, "eval", "tyckiting", "random", "mastermind", "dummy", "--games", "24", "--seed", "5",
		"--set", "rules.asteroids=4", "--out", first, "--losses-of", "dummy")
	games := evalRows(t, first)
	for _, game := range games {
		if (game.Replay != "") != game.Lost(2) {
			t.Errorf("game %d has the replay %q", game.Index, game.Replay)
		}
	}
	if !strings.Contains(text, "The slowest move of dummy took ") {
		t.Errorf("no slowest move in %q", text)
	}
	words, err := shellwords.Parse(text[strings.LastIndex(text, "salvo eval"):])
	if err != nil {
		t.Fatal(err)
	}
	succeeds(t, append(words[1:], "--out", second)...)
	loss := games[slices.IndexFunc(games, func(g eval.Game) bool { return g.Lost(2) })]
	want, _ := os.ReadFile(filepath.Join(first, loss.Replay))
	got, _ := os.ReadFile(filepath.Join(second, evalRows(t, second)[0].Replay))
	game, _ := env.Lookup("tyckiting")
	if _, err := game.Replays.Read(got); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%q did not give the replay of game %d: %v", words, loss.Index, err)
	}
}

// cancelAtWrite interrupts a command when it first writes to stderr.
type cancelAtWrite struct {
	strings.Builder
	cancel func()
}

func (w *cancelAtWrite) Write(text []byte) (int, error) {
	w.cancel()
	return w.Builder.Write(text)
}

func TestAnInterruptedEvalSaysHowToGoOn(t *testing.T) {
	match, folder := []string{"tiles", "greedy", "safe-random", "--games", "40"}, t.TempDir()
	evalJSON(t, append(match, "--games", "10", "--out", folder)...)
	ctx, cancel := context.WithCancel(t.Context())
	stderr := &cancelAtWrite{cancel: cancel}
	code := Run(ctx, slices.Concat([]string{"eval", "--out", folder}, match), nil, stderr, stderr)
	if want := `(?s)Resuming after the 10 games.*Stopped after 11 of 40.*same command again`; code != 1 || !regexp.MustCompile(want).MatchString(stderr.String()) {
		t.Errorf("exit %d with %s", code, stderr)
	}
	if got, want := evalJSON(t, append(match, "--out", folder)...), evalJSON(t, match...); !reflect.DeepEqual(got, want) {
		t.Errorf("resumed: %+v\nstraight: %+v", got, want)
	}
	fails(t, 1, "its seed is 1, not 2", slices.Concat([]string{"eval", "--out", folder, "--seed", "2"}, match)...)
}

func TestFoldersAndPatternsStandForTheirPolicies(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"run/policy.safetensors", "run/all/100.safetensors", "run/all/20.safetensors",
		"run/all/.300.safetensors.tmp", "run/all/notes.txt", "greedy/1.safetensors", "odd[1]/policy.safetensors"} {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	got, err := expandAgents("tiles", []string{"run", "run/all", "greedy", "run/*/*0.safe*", "odd[1]", "jsonl:bot *"})
	const both = "run/all/20.safetensors run/all/100.safetensors"
	if want := "run " + both + " greedy " + both + " odd[1] jsonl:bot *"; err != nil || filepath.ToSlash(strings.Join(got, " ")) != want {
		t.Errorf("got %q and %v, want %s", got, err, want)
	}
}

func TestAShellReadsQuotedWordsBack(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no sh")
	}
	for _, word := range []string{"", "plain", "exec:node bot.js -P {port}", `it's "$HOME" \ ` + "`id`", "~", "a;b&c", "*", "two\nlines", "=a"} {
		got, err := exec.Command("sh", "-c", "printf %s "+quoteForShell(word)).Output()
		if err != nil || string(got) != word {
			t.Errorf("%q came back as %q: %v", word, got, err)
		}
	}
}

func TestAResultShowsFaultsAndCyclesAsPlainText(t *testing.T) {
	result := evalJSON(t, "tiles", "random", "greedy", "safe-random", "--games", "6")
	result.Cycles = [][]int{{0, 2, 1}}
	faulty := &result.Agents[0]
	faulty.Name, faulty.Faults = "odd\x1b[31m\tname", 2
	faulty.FaultReports = []eval.FaultReport{{Fault: env.Fault{Kind: env.FaultCrash, Detail: "exit 3"}, Games: 2, FirstGame: 4, Stderr: "one\r\ntwo\x07\n"}}
	var text strings.Builder
	if err := printResult(&text, &result, false); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"fair losses  losses with a fault", "Cycle: odd name beats safe-random beats greedy beats odd name\n",
		"had a fault in 2 games, first in game 4: crash: exit 3; its stderr ends:\n  | one\n  | two\uFFFD\n",
	} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("no %q in\n%s", want, &text)
		}
	}
}
