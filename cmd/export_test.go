package cmd

import (
	"bytes"
	"errors"
	"os"
	"testing"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
)

func TestExportWritesThePolicysModel(t *testing.T) {
	t.Chdir(t.TempDir())
	config, _ := env.DefaultConfig("halite1")
	p, err := policy.New(config, policy.Architecture{Width: 16, Depth: 1}, 1)
	if err != nil {
		t.Fatal(err)
	}
	want, err := p.ONNX(p.Rules)
	if err := errors.Join(err, os.Mkdir("run", 0o700), p.Save("run/policy.safetensors")); err != nil {
		t.Fatal(err)
	}
	succeeds(t, "export", "run", "--out", "models/a.onnx")
	fails(t, 1, "--force", "export", "run", "--out", "models/a.onnx", "--set", "rules.width=10")
	if got, _ := os.ReadFile("models/a.onnx"); !bytes.Equal(got, want) {
		t.Error("the file is not the policy's model")
	}
	succeeds(t, "export", "halite1", "run/policy.safetensors", "--out", "models/a.onnx", "--set", "rules.width=10", "--force")
	if got, _ := os.ReadFile("models/a.onnx"); !bytes.Contains(got, []byte(`"width":10`)) {
		t.Error("the model is not for the rules that were set")
	}
	fails(t, 2, "has no network", "export", "hunter", "--out", "b.onnx")
	fails(t, 1, "not for tiles", "export", "tiles", "run", "--out", "b.onnx")
	fails(t, 2, "net.width", "export", "run", "--out", "b.onnx", "--set", "net.width=3")
	fails(t, 2, "cannot write a .txt file", "export", "run", "--out", "b.txt")
	fails(t, 2, "--out", "export", "run")
	fails(t, 2, "no contest that takes", "export", "run", "--out", "b.tar.gz")
	mentionsAll(t, succeeds(t, "export", "halite4", "champion", "--out", "b.Tar.GZ"), "halite4 in encoding")
	fails(t, 2, "is for source files", "export", "run", "--out", "b.onnx", "--max-size", "1k")
}

func TestExportReportsWhatASizeLimitCosts(t *testing.T) {
	t.Chdir(t.TempDir())
	mentionsAll(t, succeeds(t, "export", "tyckiting", "champion", "--out", "small.JS", "--max-size", "100k", "--games", "20"), "rounded", "original", "20 games")
	if text, err := os.ReadFile("small.JS"); err != nil || len(text) > 100_000 || !bytes.Contains(text, []byte("function forward")) {
		t.Error(len(text), err)
	}
}
