//go:build unix

package jsonl

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/salvo/salvo/agents/internal/host"
	"github.com/salvo/salvo/env"
	_ "github.com/salvo/salvo/env/tiles"
	"github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/internal/peers"
)

// idleBot is a shell script that gives no orders. It runs its first argument
// before each answer to a turn, and its second at the end of a game.
const idleBot = `
echo "started" >> starts
while read -r line; do
	echo "$line" >> heard
	case "$line" in
	'{"type":"hello"'*) printf '\357\273\277{"protocol":1}\r\n' ;;
	'{"type":"start"'*) turn=0 ;;
	'{"type":"turn"'*) eval "$1"; echo "{\"turn\":$turn,\"orders\":null}"; turn=$((turn+1)) ;;
	'{"type":"end"'*) eval "$2" ;;
	esac
done`

type idle struct{}

func (idle) Reset(uint64)                                      {}
func (idle) Act(context.Context, env.View) (env.Orders, error) { return nil, nil }

func shortRules() *tyckiting.Rules {
	rules := tyckiting.DefaultRules()
	rules.MaxCount = 4
	return rules
}

type player struct {
	*host.Player
	*protocol
}

func newPlayer(t *testing.T, rules env.Rules, command string) *player {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("idle.sh", []byte(idleBot), 0o600); err != nil {
		t.Fatal(err)
	}
	start, err := open(command)
	if err != nil {
		t.Fatal(err)
	}
	made, err := start(rules)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = env.ClosePlayer(made) })
	return &player{made.(*host.Player), made.(*host.Player).Protocol.(*protocol)}
}

func play(t *testing.T, p *player, seed uint64) env.SeatOutcome {
	t.Helper()
	players := []env.Player{p}
	for len(players) < p.rules.Spec().Seats {
		players = append(players, idle{})
	}
	outcome, err := env.Play(t.Context(), p.rules.NewState(), players, seed, nil)
	if err != nil {
		t.Fatal(err)
	}
	return outcome.Seats[0]
}

func linesOf(t *testing.T, path string) [][]byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Clean(path))
	if err != nil {
		t.Fatal(err)
	}
	return bytes.Split(bytes.TrimSpace(text), []byte("\n"))
}

func TestOneProcessPlaysManyGamesOfAnyKind(t *testing.T) {
	tiles, err := env.DefaultConfig("tiles")
	if err != nil {
		t.Fatal(err)
	}
	for _, rules := range []env.Rules{shortRules(), tiles.Rules} {
		p := newPlayer(t, rules, "sh idle.sh")
		for seed := range uint64(3) {
			if got := play(t, p, seed); got.Fault != nil {
				t.Fatal(got.Fault)
			}
		}
		p.Close()
		counts := map[string]int{}
		for _, line := range linesOf(t, "heard") {
			var message struct{ Type string }
			if err := json.Unmarshal(line, &message); err != nil {
				t.Fatal(err)
			}
			counts[message.Type]++
		}
		if counts["hello"] != 1 || counts["start"] != 3 || counts["end"] != 3 || counts["turn"] < 3 {
			t.Errorf("%s: it heard %v", rules.Spec().Game, counts)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for _, c := range []struct {
		command string
		kind    env.FaultKind
		detail  string
	}{
		{`sh -c 'echo no module >&2; exit 1'`, env.FaultStart, "no module"},
		{`sh -c 'read a; echo {\"protocol\":2}'`, env.FaultStart, "protocol 2"},
		{`sh -c 'read a; echo Loading'`, env.FaultStart, "stderr"},
		{`sh idle.sh 'echo boom >&2; exit 3'`, env.FaultCrash, "exit status 3; its stderr ends:\nboom"},
		{`sh idle.sh 'sleep 60'`, env.FaultTimeout, "no answer"},
		{`sh idle.sh 'echo thinking'`, env.FaultNonsense, "`thinking`"},
		{`sh idle.sh 'turn=7'`, env.FaultNonsense, "turn 7"},
		{`sh idle.sh 'echo {\"turn\":0,\"orders\":[{\"type\":\"canon\"}]}'`, env.FaultNonsense, "cannon"},
	} {
		p := newPlayer(t, shortRules(), c.command)
		if c.kind == env.FaultTimeout {
			p.turnLimit = 50 * time.Millisecond
		}
		if got := play(t, p, 1).Fault; got == nil || got.Kind != c.kind || !strings.Contains(got.Detail, c.detail) {
			t.Errorf("%s: got %v, want %s with %q", c.command, got, c.kind, c.detail)
		}
	}
}

func TestAFaultCostsOneGameAndOneProcess(t *testing.T) {
	p := newPlayer(t, shortRules(), `sh idle.sh '[ -e crashed ] || { touch crashed; echo oops >&2; exit 1; }'`)
	if play(t, p, 1).Fault == nil || string(p.Stderr()) != "oops\n" {
		t.Fatalf("no fault, or stderr is %q", p.Stderr())
	}
	if got := play(t, p, 2); got.Fault != nil || len(p.Stderr()) > 0 || len(linesOf(t, "starts")) != 2 {
		t.Errorf("the next game has fault %v and stderr %q", got.Fault, p.Stderr())
	}
}

func TestAProgramMayExitAfterEachGame(t *testing.T) {
	p := newPlayer(t, shortRules(), `sh idle.sh '' 'sleep 0.02; exit 0'`)
	for seed := range uint64(3) {
		if got := play(t, p, seed); got.Fault != nil {
			t.Fatal(got.Fault)
		}
	}
}

func TestCancellingStopsTheGame(t *testing.T) {
	p := newPlayer(t, shortRules(), "sleep 60")
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := env.Play(ctx, p.rules.NewState(), []env.Player{p, idle{}}, 1, nil)
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestTheExampleBeatsAnIdleTeam(t *testing.T) {
	p := newPlayer(t, tyckiting.DefaultRules(), peers.Line(peers.Python(t, "jsonl/bot.py")...))
	for seed := range uint64(3) {
		if got := play(t, p, seed); got.Fault != nil || got.Score != 1 {
			t.Errorf("seed %d: score %v, fault %v", seed, got.Score, got.Fault)
		}
	}
}

func FuzzAnswersNeverUpsetAGame(f *testing.F) {
	f.Add([]byte(`{"turn":0,"orders":[{"type":"move","botId":-1,"pos":{"x":9223372036854775807,"y":0}}]}`))
	f.Add([]byte(`{"turn":0,"orders":["north",7]}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		for _, name := range env.Names() {
			game, _ := env.Lookup(name)
			orders, err := parseOrders(game, 0, line)
			if err != nil {
				continue
			}
			if !json.Valid(bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))) {
				t.Errorf("%q passed for orders", line)
			}
			state := game.DefaultRules().NewState()
			state.Reset(1)
			state.Step([]env.Orders{orders, nil})
		}
	})
}
