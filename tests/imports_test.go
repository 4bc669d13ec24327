package tests

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/salvo/salvo/"

// A package may depend, by any path, only on its own layer and on lower ones.
var layers = map[string]int{
	"internal": 0, "python": 0, "env": 1, "agents": 2, "eval": 3, "datasets": 3, "train": 4, "tune": 4, "compare": 4,
	"builtin": 5, "cluster": 5, "cmd": 6, "bench": 7, "examples": 7, "tests": 7,
}

// These serve any game, and so may depend on none.
var generic = []string{"env", "env/envtest", "env/scene", "agents", "agents/policy", "agents/jsonl", "agents/search", "eval", "datasets", "train", "tune", "compare"}

func dependencies(t *testing.T) map[string][]string {
	t.Helper()
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	all := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(listing), module, "./")) {
		paths := strings.Fields(line)
		name := strings.TrimPrefix(paths[0], "./")
		all[name] = nil
		for _, path := range paths[1:] {
			if own, ok := strings.CutPrefix(path, "./"); ok {
				all[name] = append(all[name], own)
			}
		}
	}
	return all
}

func top(path string) string {
	first, _, _ := strings.Cut(path, "/")
	return first
}

func TestImportsPointOneWay(t *testing.T) {
	all := dependencies(t)
	for _, name := range generic {
		if _, found := all[name]; !found {
			t.Errorf("there is no package %s", name)
		}
	}
	for name, paths := range all {
		layer, known := layers[top(name)]
		if !known {
			t.Errorf("%s has no layer", name)
		}
		for _, path := range paths {
			if layers[top(path)] > layer {
				t.Errorf("%s depends on %s, which is above it", name, path)
			}
			if isGame := strings.HasPrefix(path, "env/") && !slices.Contains(generic, path); isGame && slices.Contains(generic, name) {
				t.Errorf("%s depends on the game %s", name, path)
			}
		}
	}
}

func TestOnlyTheClusterLinksNATS(t *testing.T) {
	for name, paths := range dependencies(t) {
		if layer := layers[top(name)]; layer < layers["cmd"] && top(name) != "cluster" && slices.Contains(paths, "cluster") {
			t.Errorf("%s depends on cluster", name)
		}
	}
}
