package cmd

import (
	"os"
	"strings"
	"testing"

	"github.com/salvo/salvo/internal/release"
)

func TestTheProgramAndThePythonPackageShareAVersion(t *testing.T) {
	for _, call := range []string{"version", "--version"} {
		if got := succeeds(t, call); !strings.Contains(got, " "+release.Version) {
			t.Errorf("salvo %s printed %q", call, got)
		}
	}
	project, err := os.ReadFile("../python/pyproject.toml")
	if err != nil || !strings.Contains(string(project), `version = "`+release.Version+`"`) {
		t.Errorf("pyproject.toml does not have version %s: %v", release.Version, err)
	}
}

func TestTheShellIsOfferedWhatFits(t *testing.T) {
	for _, c := range []struct{ typed, want, not string }{
		{"eval ", "halite4\n", "hunter"},
		{"eval tyckiting dummy hunter ", "champion\t", "miner"},
		{"exploit halite4 ", "miner\t", "hunter"},
		{"exploit halite4 miner ", ":4", "miner"},
		{"serve ", "tyckiting\n", "tiles"},
		{"train tiles --set ", "rules.board=\n", "asteroids"},
		{"eval nonsense --set ", ":6", "="},
	} {
		got := succeeds(t, append([]string{"__complete"}, strings.Split(c.typed, " ")...)...)
		if !strings.Contains(got, c.want) || strings.Contains(got, c.not) {
			t.Errorf("after %q: got %q, want %q and not %q", c.typed, got, c.want, c.not)
		}
	}
	if script := succeeds(t, "completion", "zsh"); !strings.HasPrefix(script, "#compdef salvo") {
		t.Errorf("the zsh script starts with %.40q", script)
	}
}
