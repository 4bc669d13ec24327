package main

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image/gif"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest"

	"example.com/lab/goofspiel"
)

const asProgram = "MYSALVO_TEST_AS_PROGRAM"

// TestMain lets the tests run this binary as the program.
func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func command(t *testing.T, line string) *exec.Cmd {
	c := exec.CommandContext(t.Context(), must(os.Executable()), strings.Fields(line)...)
	c.Env = append(os.Environ(), asProgram+"=1")
	return c
}

// run returns the standard output, which must hold all the words.
func run(t *testing.T, line string, words ...string) []byte {
	t.Helper()
	c, stderr := command(t, line), &bytes.Buffer{}
	c.Stderr = stderr
	out, err := c.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", line, err, stderr)
	}
	for _, word := range words {
		if !bytes.Contains(out, []byte(word)) {
			t.Errorf("%s: %q is not in\n%s", line, word, out)
		}
	}
	return out
}

// firstScore runs a command that rates agents.
func firstScore(t *testing.T, line string) float64 {
	t.Helper()
	var result struct{ Agents []struct{ Score float64 } }
	if err := json.Unmarshal(run(t, line+" --json"), &result); err != nil {
		t.Fatal(err)
	}
	return result.Agents[0].Score
}

func TestTheAdditionsKeepTheContract(t *testing.T) {
	config := must(env.DefaultConfig("tyckiting"))
	config.Encoding, config.Symmetry = "crowding", true
	if err := envtest.Check(config); err != nil {
		t.Error(err)
	}
}

func TestAKilledRunWithEveryAdditionResumesToTheSameBytes(t *testing.T) {
	t.Chdir(t.TempDir())
	const train = "train tyckiting --set encoding.name=crowding --set net.name=gated --set reward.echoes=0.01 " +
		"--set net.width=32 --set ppo.shards=4 --set ppo.games=4 --set ppo.minibatches=4 --set checkpoint_every=0s --set progress.share=0 "
	run(t, train+"--steps 60k --workers 1 --out straight")

	// A run with no end in sight is sure to be at work when the kill comes. On a
	// machine so fast that it has passed 60k steps by then, the straight run catches up.
	doomed := command(t, train+"--for 1h --workers 2 --out killed")
	if err := doomed.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(5 * time.Minute); updatesOf("killed") < 5 && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	if err := doomed.Process.Kill(); err != nil || doomed.Wait() == nil || updatesOf("killed") < 5 {
		t.Fatalf("the run was not killed at work: %v", err)
	}
	steps := fmt.Sprint(" --steps ", max(60_000, (updatesOf("killed")+2)*mostStepsAnUpdate))
	run(t, "train --resume killed --workers 3"+steps)
	run(t, "train --resume straight --workers 1"+steps)
	for _, file := range []string{agents.RunPolicy, "latest.safetensors"} {
		if !bytes.Equal(must(os.ReadFile(filepath.Join("straight", file))), must(os.ReadFile(filepath.Join("killed", file)))) {
			t.Errorf("%s differs after the kill", file)
		}
	}

	trained := must(policy.Load(filepath.Join("killed", agents.RunPolicy)))
	if trained.Encoding != "crowding" || trained.Architecture.Name != "gated" {
		t.Errorf("the policy has the encoding %q and the network %q", trained.Encoding, trained.Architecture.Name)
	}
	if score := firstScore(t, "eval tyckiting killed dummy --games 100"); score < 0.8 {
		t.Errorf("the policy scores %v against dummy", score)
	}
	run(t, "record tyckiting killed hunter --games 10 --encoding crowding --out data")
	run(t, "dataset verify data")
	checkTheAdditionsAreRecorded(t, "data")
	run(t, "view tyckiting killed hunter --out game.html")
	if out, err := command(t, "export killed --out gated.onnx").CombinedOutput(); err == nil || !bytes.Contains(out, []byte("cannot be exported")) {
		t.Errorf("export gave %v and %s", err, out)
	}
}

func checkTheAdditionsAreRecorded(t *testing.T, dir string) {
	var echoes, crowding float32
	for episode, err := range must(datasets.Open(dir)).Episodes() {
		steps, width := must(episode, err).Steps, episode.Shape[1]
		echoes += slices.Max(steps.Terms[slices.Index(episode.Terms, "echoes")])
		for row := range slices.Chunk(steps.Features, width) {
			crowding += row[width-1]
		}
	}
	if echoes == 0 || crowding == 0 {
		t.Errorf("the dataset has %v echoes and %v mates in a blast", echoes, crowding)
	}
}

const mostStepsAnUpdate = 4 * 4 * 2 * 32 // shards, games, seats and turns

func updatesOf(run string) int {
	metrics, _ := os.ReadFile(filepath.Join(run, "metrics.jsonl"))
	return bytes.Count(metrics, []byte("\n"))
}

func TestEveryCommandKnowsTheGame(t *testing.T) {
	t.Chdir(t.TempDir())
	run(t, "list", "goofspiel - ", "matcher", "crowding", "gated")
	run(t, "config goofspiel", "cards = 5", "lead = 0")
	run(t, "config tyckiting", "echoes = 0")
	if score := firstScore(t, "eval goofspiel matcher:raise=1 matcher --games 20"); score != 1 {
		t.Errorf("raising by one scores %v against the matcher", score)
	}
	run(t, "train goofspiel --steps 1 --set net.name=gated-fast --out run")
	run(t, "record goofspiel run matcher --games 4 --out data")
	run(t, "dataset verify data")
	for _, shown := range []string{"run", "data", "goofspiel run random"} {
		page := filepath.Join(t.TempDir(), "page.html")
		if run(t, "view "+shown+" --out "+page); !bytes.Contains(dataOf(page), []byte("oofspiel")) {
			t.Errorf("the page of %s does not name the game", shown)
		}
	}
}

func TestTheSceneGivesABoardAGIFAndBothTables(t *testing.T) {
	t.Chdir(t.TempDir())
	run(t, "record goofspiel matcher matcher:raise=1 --games 1 --out data")
	run(t, "view data --episode 0 --out game.html")
	for _, want := range []string{`"grid":{"width":5,"height":3`, `"shape":"frame"`, `"text":"{1} bids `} {
		if !bytes.Contains(dataOf("game.html"), []byte(want)) {
			t.Errorf("the page lacks %s", want)
		}
	}
	run(t, "view data --out game.gif")
	if frames := must(gif.DecodeAll(bytes.NewReader(must(os.ReadFile("game.gif"))))).Image; len(frames) != 5 {
		t.Errorf("four turns gave %d frames", len(frames))
	}
	// Three rows of cards shrink from five each to two, and the last are settled at once.
	if rows, sum := tableOf(t, "units", "worth"); rows != 3*(5+4+3+2) || sum < 3*15 {
		t.Errorf("units has %d rows, worth %v", rows, sum)
	}
	if rows, sum := tableOf(t, "events", "amount"); rows != 2*4 || sum < 2*10 || sum > 2*14 {
		t.Errorf("events has %d bids, of %v in all", rows, sum)
	}
}

// tableOf asks for a table as the Python package does, and adds up a column.
func tableOf(t *testing.T, name, column string) (rows int64, sum float64) {
	c := command(t, "bridge")
	requests, replies := must(c.StdinPipe()), must(c.StdoutPipe())
	if err := c.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = requests.Close(), c.Wait() }()
	must(fmt.Fprintf(requests, `{"version": 2, "serve": "table", "options": {"path": "data", "game": "goofspiel", "table": %q, "episodes": [0]}}`+"\n", name))
	for reader := must(ipc.NewReader(replies)); reader.Next(); rows += reader.Record().NumRows() {
		for _, value := range reader.Record().Column(reader.Schema().FieldIndices(column)[0]).(*array.Float64).Float64Values() {
			sum += value
		}
	}
	return rows, sum
}

// dataOf unpacks the documents in a page.
func dataOf(page string) (data []byte) {
	for _, match := range regexp.MustCompile(`id="document-[^"]*">([^<]*)<`).FindAllSubmatch(must(os.ReadFile(page)), -1) {
		packed := base64.NewDecoder(base64.StdEncoding, bytes.NewReader(match[1]))
		data = append(data, must(io.ReadAll(must(gzip.NewReader(packed))))...)
	}
	return data
}

// The manual has the same for five cards, and at greater length.
func TestExploitabilityFallsAndExploitFindsMostOfIt(t *testing.T) {
	t.Chdir(t.TempDir())
	const small = " --set rules.cards=4 --set net.width=64 --set ppo.games=4"
	rules := &goofspiel.Rules{Cards: 4}
	strategy := func(run string) goofspiel.Strategy {
		return must(goofspiel.StrategyOf(must(policy.Load(filepath.Join(run, agents.RunPolicy)))))
	}
	run(t, "train goofspiel --steps 1 --out run --set trajectories.keep=none --set progress.share=0"+small)
	curve := []float64{must(rules.Exploitability(strategy("run")))}
	for _, steps := range []string{"50k", "500k"} {
		run(t, "train --resume run --steps "+steps)
		curve = append(curve, must(rules.Exploitability(strategy("run"))))
	}
	last := curve[len(curve)-1]
	if t.Log("exploitability:", curve); curve[1] >= curve[0] || last >= curve[1] || last > curve[0]/2 {
		t.Error("it does not fall as it should")
	}

	measured := firstScore(t, "exploit goofspiel run --steps 1.2M --games 20000 --out exploiter"+small) - 0.5
	exact := must(rules.Gain(strategy("exploiter"), strategy("run")))
	if t.Logf("the exploiter gains %.4f, and %.4f in games", exact, measured); exact < 0.8*last || exact > last || math.Abs(measured-exact) > 0.012 {
		t.Errorf("that is not from 80%% to 100%% of %.4f", last)
	}
	if gain := firstScore(t, "exploit goofspiel matcher --steps 60k --games 1000 --out beats-matcher"+small) - 0.5; gain < 0.8*0.5 {
		t.Errorf("against the matcher, which can be beaten every time, the exploiter gains %v", gain)
	}
}
