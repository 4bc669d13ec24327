package agents_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
)

func init() {
	open := func(string) (func(env.Rules) (env.Player, error), error) { return nil, nil }
	agents.RegisterScheme(agents.Scheme{Game: "halite1", Prefix: "any", Open: open})
	agents.RegisterScheme(agents.Scheme{Game: "halite1", Prefix: "batched", Open: open, Batched: true})
}

func fingerprint(t *testing.T, agent agents.Agent) string {
	t.Helper()
	digest, err := agent.Fingerprint()
	if err != nil {
		t.Fatal(err)
	}
	return digest
}

func find(t *testing.T, game, name string) agents.Agent {
	t.Helper()
	agent, err := agents.Find(game, name)
	if err != nil {
		t.Fatal(err)
	}
	return agent
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestAProgramsFingerprintFollowsItsCodeAndNotItsLogs(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, argument := range []string{"bot/lib/brain.py", "bot", "go -u bot/lib/brain.py --log bot/log.txt"} {
		write(t, "bot/lib/brain.py", "old")
		write(t, "bot/log.txt", "old")
		agent := find(t, "halite1", "any:"+argument)
		before := fingerprint(t, agent)
		if write(t, "bot/log.txt", "new"); fingerprint(t, agent) != before {
			t.Errorf("%s: a log changed it", argument)
		}
		if write(t, "bot/lib/brain.py", "new"); fingerprint(t, agent) == before {
			t.Errorf("%s: new code did not change it", argument)
		}
	}
}

func TestAModelsFingerprintFollowsItsFileOrModule(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, module := range []string{"lab/model.py", "lab.model", "lab"} {
		write(t, "lab/model.py", "old")
		agent := find(t, "halite1", "batched:"+module+":net.act")
		before := fingerprint(t, agent)
		if write(t, "lab/model.py", "new"); fingerprint(t, agent) == before {
			t.Errorf("%s: new code did not change it", module)
		}
	}
}

func TestAPolicysFingerprintFollowsItsPlay(t *testing.T) {
	agent := find(t, "tiles", "champion")
	seen := map[string]bool{fingerprint(t, agent): true, fingerprint(t, find(t, "tiles", "champion")): true}
	agent.Policy.Weights[0]++
	seen[fingerprint(t, agent)] = true
	agent.Policy.Temperature++
	seen[fingerprint(t, agent)] = true
	if len(seen) != 3 || fingerprint(t, find(t, "tiles", "greedy")) != "" {
		t.Errorf("the fingerprints are %v", seen)
	}
}
