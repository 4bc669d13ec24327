package policy_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	_ "github.com/salvo/salvo/builtin"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/peers"
	"github.com/salvo/salvo/internal/raw"
	"github.com/salvo/salvo/internal/rng"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type export struct {
	name   string
	policy *policy.Policy
	rules  env.Rules
	games  int
}

// exports lists every champion, and a policy of every game and encoding.
func exports() (all []export) {
	for _, name := range env.Names() {
		if agents.HasChampion(name) {
			champion := must(agents.Find(name, agents.Champion)).Policy
			all = append(all, export{name + " champion", champion, champion.Rules, 2})
		}
		if len(agents.Bots(name)) == 0 { // this package's fixture, which cannot be played
			continue
		}
		game := must(env.Lookup(name))
		for _, encoding := range game.Encodings() {
			p := noisyPolicy(env.Config{Rules: game.DefaultRules(), Encoding: encoding.Name, Symmetry: true}, plain)
			all = append(all, export{name + " " + encoding.Name, p, p.Rules, 1})
		}
	}
	oblong := must(must(env.Lookup("halite1")).ParseRules([]byte(`{"width": 14, "height": 8}`)))
	full := policy.Architecture{Width: 16, Depth: 2, Attention: 16, Memory: 5, Critic: 4}
	tyckiting := must(env.DefaultConfig("tyckiting"))
	tyckiting.Encoding = "chase"
	board := env.Config{Rules: must(must(env.Lookup("exec:board")).ParseRules([]byte(`{"seats": 2, "actions": 5, "shape": "3x4x2", "max_turns": 9}`)))}
	return append(all,
		export{"a board with one unit", noisyPolicy(board, full), board.Rules, 0},
		export{"halite1 under other rules, with every layer", noisyPolicy(must(env.DefaultConfig("halite1")), full), oblong, 1},
		export{"tyckiting with every layer", noisyPolicy(tyckiting, full), tyckiting.Rules, 2},
		export{"a user's network", noisyPolicy(tyckiting, policy.Architecture{Name: "two memories", Width: 8, Depth: 1}), tyckiting.Rules, 1})
}

var plain = policy.Architecture{Width: 16, Depth: 2}

// noisyPolicy has biases and a head of some size, which a new policy lacks.
func noisyPolicy(config env.Config, arch policy.Architecture) *policy.Policy {
	p, random := must(policy.New(config, arch, 1)), rng.New(2)
	for i := range p.Weights {
		p.Weights[i] += (random.Float32() - 0.5) / 4
	}
	p.Temperature = 0.8
	return must(policy.Decode(must(p.Encode()))) // with zeros in the padding again
}

// observations records games of the policy against itself, and keeps some rows of
// each. The last rows, in which a seat may have no live unit, are among them.
func (e export) observations(t *testing.T) *env.Buffers {
	const rowsOfAGame = 8
	config := env.Config{Rules: e.rules, Encoding: e.policy.Encoding, Symmetry: e.policy.Symmetry}
	if e.games == 0 { // it cannot be played here
		obs, random := must(config.NewBuffers(2)), rng.New(4)
		for i := range obs.Features {
			obs.Features[i], obs.Scalars[i%len(obs.Scalars)], obs.Mask[i%len(obs.Mask)] = random.Float32(), random.Float32(), true
		}
		return obs
	}
	players := make([]env.Player, e.rules.Spec().Seats)
	for seat := range players {
		players[seat] = must(e.policy.NewPlayer(e.rules))
	}
	var kept []env.Observation
	for seed := range e.games {
		record := &env.Record{Rules: e.rules}
		must(env.Play(t.Context(), e.rules.NewState(), players, uint64(seed), record))
		episode := must(must(datasets.NewEncoder(config)).Encode(record, nil))
		for row := range episode.Rows {
			if row%(episode.Rows/rowsOfAGame+1) == 0 || episode.Steps.Terminated[row] {
				kept = append(kept, episode.Observation(row))
			}
		}
	}
	obs := env.NewBuffers(must(config.NewBuffers(1)).Layout, 0, len(kept))
	for row, from := range kept {
		to := obs.Observation(row)
		copy(to.Features, from.Features)
		copy(to.Scalars, from.Scalars)
		copy(to.Mask, from.Mask)
	}
	return obs
}

func run(t *testing.T, folder string, words ...string) {
	t.Helper()
	command := exec.Command(words[0], words[1:]...)
	command.Dir = folder
	if said, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", words[0], err, said)
	}
}

// write leaves every export in a folder, with the arrays to run them on.
func (e export) write(folder string, obs *env.Buffers) {
	files := map[string]any{"model.onnx": must(e.policy.ONNX(e.rules)), "features": obs.Features, "scalars": obs.Scalars, "mask": obs.Mask, "memory": memoryOf(e.policy, obs)}
	for _, language := range []policy.Language{policy.Python, policy.JavaScript, policy.C} {
		text, _, err := e.policy.Source(language, e.rules, 0)
		files["network"+string(language)] = must(text, err)
	}
	for name, data := range files {
		must(0, os.WriteFile(filepath.Join(folder, name), must(binary.Append(nil, binary.LittleEndian, data)), 0o600))
	}
}

func TestEveryExportGivesTheSameLogitsAndValues(t *testing.T) {
	python, node, compiler := peers.Python(t, "", "numpy", "onnx", "onnxruntime")[0], peers.Program(t, "node"), peers.Program(t, "cc")
	all, runners := exports(), must(filepath.Abs("testdata/run"))
	folders, observations := make([]string, len(all)), make([]*env.Buffers, len(all))
	for i, e := range all {
		folders[i], observations[i] = t.TempDir(), e.observations(t)
		e.write(folders[i], observations[i])
		run(t, folders[i], compiler, "-std=c99", "-O1", "-Wall", "-Werror", "-I.", "-o", "run", filepath.Join(runners, "run.c"), "-lm")
		run(t, folders[i], "./run")
	}
	run(t, runners, append([]string{python, "run.py"}, folders...)...)
	run(t, runners, append([]string{node, "run.js"}, folders...)...)
	for i, e := range all {
		for _, runner := range []string{"onnx", "py", "js", "c"} {
			logit, value := largestErrors(e.policy, observations[i], must(os.ReadFile(filepath.Join(folders[i], runner))))
			logit *= cmp.Or(e.policy.Temperature, 1) // which magnifies the rounding with the logits
			report := fmt.Sprintf("%s in %s, %d rows: logits differ by up to %.1e, and values by %.1e", e.name, runner, observations[i].Rows(), logit, value)
			if t.Log(report); !(max(logit, value) <= 1e-4) {
				t.Error(report)
			}
		}
	}
}

func TestASourceFileFitsItsLimitAndHasTheWeightsThatItReports(t *testing.T) {
	python, config := peers.Python(t, "", "numpy")[0], must(env.DefaultConfig("tiles"))
	p := noisyPolicy(config, policy.Architecture{Width: 64, Depth: 2})
	const limit = 20_000
	text, rounded, err := p.Source(policy.Python, config.Rules, limit)
	if err != nil || len(text) > limit || len(text) < limit*0.98 {
		t.Fatal(len(text), err)
	}
	folder, first := t.TempDir(), must(p.Tensors())[0]
	must(0, os.WriteFile(filepath.Join(folder, "network.py"), text, 0o600))
	run(t, folder, python, "-c", "import network; network._LAYERS[0].astype('f4').tofile('first')")
	got := raw.As[float32](must(os.ReadFile(filepath.Join(folder, "first"))))[:first.Shape[0]*first.Stride]
	for i, weight := range got {
		if math.Abs(float64(weight-rounded.Weights[i])) > 1e-6 || math.Abs(float64(weight-p.Weights[i])) > 0.05 {
			t.Fatalf("weight %d is %v, was reported as %v, and was %v", i, weight, rounded.Weights[i], p.Weights[i])
		}
	}
	if _, _, err := p.Source(policy.Python, config.Rules, 5000); err == nil || !strings.Contains(err.Error(), "needs at least") {
		t.Error(err)
	}
}

func memoryOf(p *policy.Policy, obs *env.Buffers) []float32 {
	memory, random := make([]float32, obs.Rows()*p.MemorySize()), rng.New(3)
	for i := range memory {
		memory[i] = random.Float32() - 0.5
	}
	return memory
}

// largestErrors takes each row's logits, value and memory, and counts the memory with the value.
// It passes over the logit of a unit's only action, which Go does not compute.
func largestErrors(p *policy.Policy, obs *env.Buffers, output []byte) (logit, value float64) {
	batch, actions := policy.Batch{Obs: obs, Memory: memoryOf(p, obs)}, obs.Layout.Actions
	for row := range obs.Rows() {
		batch.Rows = append(batch.Rows, int32(row))
	}
	logits, values, got := make([]float32, len(obs.Mask)), make([]float32, obs.Rows()), raw.As[float32](output)
	must(0, must(p.NewNetwork(obs.Layout, 8)).Logits(batch, logits, values))
	miss := func(want float32) (by float64) {
		by, got = math.Abs(float64(got[0]-want)), got[1:]
		return by
	}
	for row, width := 0, len(logits)/len(values); row < len(values); row++ {
		for unit := range slices.Chunk(logits[row*width:][:width], actions) {
			hasChoice := slices.ContainsFunc(unit, func(want float32) bool { return want != 0 && want != -1e9 })
			for _, want := range unit {
				if by := miss(want); hasChoice || want != 0 {
					logit = max(logit, by)
				}
			}
		}
		for _, want := range append([]float32{values[row]}, batch.Memory[row*p.MemorySize():][:p.MemorySize()]...) {
			value = max(value, miss(want))
		}
	}
	return logit, value
}

func TestEqualPoliciesGiveEqualModels(t *testing.T) {
	config := must(env.DefaultConfig("tiles"))
	first, second := noisyPolicy(config, plain), noisyPolicy(config, plain)
	if !bytes.Equal(must(first.ONNX(config.Rules)), must(second.ONNX(config.Rules))) {
		t.Error("the bytes differ")
	}
}
