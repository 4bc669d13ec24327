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
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	_ "github.com/salvo/salvo/builtin"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/peers"
	"github.com/salvo/salvo/internal/rng"
)

// runModels runs the model in each folder on the raw arrays beside it, whole, as
// a batch of one and as an empty batch.
const runModels = `import sys, numpy as np, onnx, onnxruntime
for folder in sys.argv[1:]:
    onnx.checker.check_model(f"{folder}/model", full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(f"{folder}/model", options)
    inputs = {
        given.name: np.fromfile(f"{folder}/{given.name}", bool if given.name == "mask" else "f4").reshape(-1, *given.shape[1:])
        for given in session.get_inputs()
    }
    names = [output.name for output in session.get_outputs()]
    alone = session.run(names, {name: array[:1] for name, array in inputs.items()})
    empty = session.run(names, {name: array[:0] for name, array in inputs.items()})
    assert [array.shape for array in empty] == [array[:0].shape for array in alone], folder
    for name, first, array in zip(names, alone, session.run(names, inputs)):
        np.testing.assert_allclose(first, array[:1], atol=1e-4)
        array.tofile(f"{folder}/{name}")`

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
			all = append(all, export{name + " champion", champion, champion.Rules, 8})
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
	return append(all,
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
	const rowsOfAGame = 40
	config := env.Config{Rules: e.rules, Encoding: e.policy.Encoding, Symmetry: e.policy.Symmetry}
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

func TestONNXRuntimeGivesTheSameLogitsAndValues(t *testing.T) {
	python, all := peers.Python(t, "", "numpy", "onnx", "onnxruntime")[0], exports()
	folders, observations := make([]string, len(all)), make([]*env.Buffers, len(all))
	for i, e := range all {
		obs := e.observations(t)
		folders[i], observations[i] = t.TempDir(), obs
		for name, data := range map[string]any{"model": must(e.policy.ONNX(e.rules)), "features": obs.Features, "scalars": obs.Scalars, "mask": obs.Mask, "memory": memoryOf(e.policy, obs)} {
			must(0, os.WriteFile(filepath.Join(folders[i], name), must(binary.Append(nil, binary.LittleEndian, data)), 0o600))
		}
	}
	if said, err := exec.Command(python, append([]string{"-c", runModels}, folders...)...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	for i, e := range all {
		logit, value := largestErrors(e.policy, observations[i], folders[i])
		logit *= cmp.Or(e.policy.Temperature, 1) // which magnifies the rounding with the logits
		report := fmt.Sprintf("%s, %d rows: logits differ by up to %.1e, and values by %.1e", e.name, observations[i].Rows(), logit, value)
		if t.Log(report); !(max(logit, value) <= 1e-4) {
			t.Error(report)
		}
	}
}

func memoryOf(p *policy.Policy, obs *env.Buffers) []float32 {
	memory, random := make([]float32, obs.Rows()*p.MemorySize()), rng.New(3)
	for i := range memory {
		memory[i] = random.Float32() - 0.5
	}
	return memory
}

// largestErrors counts the memory with the value.
func largestErrors(p *policy.Policy, obs *env.Buffers, folder string) (logit, value float64) {
	logits, values := make([]float32, len(obs.Mask)), make([]float32, obs.Rows())
	must(binary.Decode(must(os.ReadFile(filepath.Join(folder, "logits"))), binary.LittleEndian, logits))
	must(binary.Decode(must(os.ReadFile(filepath.Join(folder, "value"))), binary.LittleEndian, values))
	network, l := must(p.NewNetwork(obs.Layout, 1)), obs.Layout
	memory, next := memoryOf(p, obs), memoryOf(p, obs)
	if len(next) > 0 {
		must(binary.Decode(must(os.ReadFile(filepath.Join(folder, "next_memory"))), binary.LittleEndian, next))
	}
	for row := range values {
		wantLogits, wantValue, err := network.Outputs(obs, row, memory)
		value = max(value, math.Abs(float64(values[row]-must(wantValue, err))))
		for at, legal := range obs.Observation(row).Mask {
			got, want := logits[row*l.Units*l.Actions+at], wantLogits[at/l.Actions]
			if !legal {
				logit = max(logit, math.Abs(float64(got+1e9)))
			} else if want != nil {
				logit = max(logit, math.Abs(float64(got-want[at%l.Actions])))
			}
		}
	}
	for i, want := range memory {
		value = max(value, math.Abs(float64(next[i]-want)))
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
