package policy

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/salvo/salvo/internal/peers"
)

const resave = `import sys, safetensors, safetensors.numpy as s
path = sys.argv[1]
s.save_file(s.load_file(path), path + "2", safetensors.safe_open(path, "numpy").metadata())`

func TestPythonReadsAndWritesPolicies(t *testing.T) {
	words := peers.Python(t, "policy/play_in_numpy.py", "numpy", "safetensors")
	tr, path := newTrial(t, testNetworks[0].rules, testNetworks[0].arch, 1, 1), filepath.Join(t.TempDir(), "policy")
	tr.Temperature = 0.5
	tr.choices = must(tr.act(must(tr.NewNetwork(tr.layout, 1)), tr.rows))
	if err := tr.Save(path); err != nil {
		t.Fatal(err)
	}
	obs, play := tr.samples.Obs, exec.Command(words[0], words[1], path)
	play.Stderr, play.Stdin = os.Stderr, bytes.NewReader(must(json.Marshal(map[string]any{
		"features": slices.Collect(slices.Chunk(obs.Features, tr.layout.Shape[1])),
		"scalars":  obs.Scalars,
		"mask":     slices.Collect(slices.Chunk(obs.Mask, tr.layout.Actions)),
	})))
	var answer struct {
		Probabilities [][]float64
		Value         float64
	}
	if err := json.Unmarshal(must(play.Output()), &answer); err != nil {
		t.Fatal(err)
	}
	for unit, action := range tr.choices.Actions {
		if !near(float64(tr.choices.LogProbs[unit]), math.Log(answer.Probabilities[unit][action]), 1e-5) ||
			!near(float64(tr.choices.Values[0]), answer.Value, 1e-5) {
			t.Errorf("Go gives %+v, and NumPy %+v", tr.choices, answer)
		}
	}

	must(exec.Command(words[0], "-c", resave, path).Output())
	if !reflect.DeepEqual(must(Load(path+"2")), tr.Policy) {
		t.Error("the policy changes when Python saves it")
	}

	attentive := testNetworks[0].arch
	attentive.Attention = 16
	if err := newTrial(t, testNetworks[0].rules, attentive, 1, 1).Save(path); err != nil {
		t.Fatal(err)
	}
	play = exec.Command(words[0], words[1], path)
	play.Stdin = bytes.NewReader([]byte(`{"features": [[0]], "scalars": [], "mask": [[true]]}`))
	if said, err := play.CombinedOutput(); err == nil || !bytes.Contains(said, []byte("net.attention")) {
		t.Errorf("a layer that the example lacks gives %q", said)
	}
}
