package cmd

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/internal/peers"
)

type served struct {
	port, log string
	stop      context.CancelFunc
	done      chan result
}

// startServe runs 'salvo serve' in overdrive, with a log, on a free port.
func startServe(t *testing.T, flags ...string) served {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	s := served{log: filepath.Join(t.TempDir(), "game.json"), stop: stop, done: make(chan result, 1)}
	fromStderr, stderr := io.Pipe()
	go func() {
		var stdout strings.Builder
		code := Run(ctx, append([]string{"serve", "tyckiting", "-p", "0", "-o", "true", "-d", "60000", "-l", s.log}, flags...), nil, &stdout, stderr)
		stderr.Close()
		s.done <- result{code: code, stdout: stdout.String()}
	}()
	line, _ := bufio.NewReader(fromStderr).ReadString('\n')
	port := regexp.MustCompile(`^listening on ws://127\.0\.0\.1:(\d+)`).FindStringSubmatch(line)
	if port == nil {
		t.Fatalf("serve said %q", line)
	}
	go func() { _, _ = io.Copy(io.Discard, fromStderr) }()
	s.port = port[1]
	return s
}

// finished waits for a clean exit, and returns the game that the log holds.
func (s served) finished(t *testing.T) *env.Record {
	t.Helper()
	if got := <-s.done; got.code != 0 || !strings.Contains(got.stdout, s.log) {
		t.Fatalf("serve: exit %d with %q", got.code, got.stdout)
	}
	succeeds(t, "replay", "verify", s.log)
	game, _ := env.Lookup(tyckiting.Name)
	text, _ := os.ReadFile(s.log)
	record, err := game.Replays.Read(text)
	if err != nil {
		t.Fatal(err)
	}
	return record
}

func savedTyckitingPolicy(t *testing.T, encoding string) string {
	t.Helper()
	config := env.Config{Rules: tyckiting.DefaultRules(), Encoding: encoding, Symmetry: true}
	p, err := policy.New(config, policy.Architecture{Width: 8, Depth: 1}, 1)
	path := filepath.Join(t.TempDir(), "policy.safetensors")
	if err == nil {
		err = p.Save(path)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func finalBots(t *testing.T, record *env.Record) []tyckiting.Bot {
	t.Helper()
	state, err := record.Replay(nil)
	if err != nil {
		t.Fatal(err)
	}
	return state.(*tyckiting.State).Bots()
}

func TestServeAndConnectPlayTheGameOfTheSeed(t *testing.T) {
	names := []string{savedTyckitingPolicy(t, "tracks"), "hunter"}
	s := startServe(t, "--opponent", names[1], "--seed", "7", "--rule-asteroids", "2")
	got := salvo(t, "connect", "tyckiting", names[0], "-P", s.port, "--seed", "7")
	if got.code != 0 || !strings.Contains(got.stdout, `"hunter"`) || !strings.Contains(got.stderr, "asteroids is 2") {
		t.Fatalf("connect gave %+v, want a result and a warning", got)
	}
	overWire := s.finished(t)
	inProcess, players := &env.Record{Rules: overWire.Rules}, make([]env.Player, 2)
	for seat, name := range names {
		agent, _ := agents.Find(tyckiting.Name, name)
		players[seat], _ = agent.NewPlayer(overWire.Rules)
	}
	if _, err := env.Play(t.Context(), overWire.Rules.NewState(), players, 7, inProcess); err != nil {
		t.Fatal(err)
	}
	if got, want := finalBots(t, overWire), finalBots(t, inProcess); !reflect.DeepEqual(got, want) || len(overWire.Turns) != len(inProcess.Turns) {
		t.Errorf("over the wire it ends with %v, and in process with %v", got, want)
	}
}

func TestServeFlagsBeatTheFileAndKeepAliveEndsOnCtrlC(t *testing.T) {
	file := filepath.Join(t.TempDir(), "config.json")
	if err := os.WriteFile(file, []byte("\uFEFF{\r\n\"asteroids\": 700, \"maxCount\": 9, \"see\": 3, \"move\": 5, \"startHp\": 1e6}"), 0o600); err != nil {
		t.Fatal(err)
	}
	s := startServe(t, "-k", "--opponent", "dummy", "-f", file, "--set", "rules.see=4",
		"--rule-rounds", "2", "--rule-field-radius", "20", "--rule-bot-count", "2")
	if got := succeeds(t, "connect", "tyckiting", "random", "-H", "localhost:"+s.port, "-n", "guest", "--games", "2"); strings.Count(got, `"guest"`) != 2 {
		t.Errorf("connect said %q", got)
	}
	s.stop()
	want := tyckiting.Rules{Bots: 2, FieldRadius: 20, Move: 5, StartHP: 1e6, Cannon: 1, Radar: 3, See: 4, MaxCount: 2, Asteroids: 700, LoopTime: 60000, NoWait: true}
	first := s.finished(t)
	if got := *first.Rules.(*tyckiting.Rules); got != want {
		t.Errorf("the rules are %+v", got)
	}
	again := startServe(t, "--start", s.log, "--opponent", "dummy")
	succeeds(t, "connect", "tyckiting", "random", "-P", again.port, "-n", "guest")
	if second := again.finished(t); string(second.Start) != string(first.Start) {
		t.Errorf("--start began at %s, not at %s", second.Start, first.Start)
	}
}

func TestServeAndConnectRefuseBadCalls(t *testing.T) {
	file := filepath.Join(t.TempDir(), "config.json")
	if err := os.WriteFile(file, []byte(`{"asteroid": 3}`), 0o600); err != nil {
		t.Fatal(err)
	}
	fails(t, 1, `"asteroids"`, "serve", "tyckiting", "-f", file)
	fails(t, 1, "not a plain file", "serve", "tyckiting", "-l", t.TempDir())
	fails(t, 2, "need 706 cells", "serve", "tyckiting", "--rule-asteroids", "700")
	fails(t, 2, "--delay", "serve", "tyckiting", "-d", "soon")
	fails(t, 2, "only tyckiting", "serve", "tiles")
	fails(t, 2, "hunter", "connect", "tyckiting", "huntr")

	s := startServe(t, "--rule-bot-count", "5")
	fails(t, 1, "another --port", "serve", "tyckiting", "-p", s.port)
	fails(t, 1, "bots is 5", "connect", "tyckiting", savedTyckitingPolicy(t, "planes"), "-P", s.port)
	s.stop()
	<-s.done
	fails(t, 1, "is the server running?", "connect", "tyckiting", "hunter", "-P", s.port, "--wait", "0s")
}

func exampleClients(t *testing.T) [][]string {
	t.Helper()
	return [][]string{peers.Node(t, "tyckiting/bot.js", "ws"), peers.Python(t, "tyckiting/bot.py", "websockets.sync.client")}
}

func TestNodeAndPythonClientsPlayThroughServe(t *testing.T) {
	clients := exampleClients(t)
	s, outputs := startServe(t), make(chan string)
	for _, words := range clients {
		go func() {
			output, err := exec.CommandContext(t.Context(), words[0], append(words[1:], "-P", s.port)...).CombinedOutput()
			if err != nil {
				s.stop()
				output = []byte(err.Error() + ": " + string(output))
			}
			outputs <- string(output)
		}()
	}
	for range clients {
		if got := <-outputs; !strings.HasPrefix(got, "team ") {
			t.Errorf("a client said %q", got)
		}
	}
	s.finished(t)
}

func TestNodeAndPythonClientsPlayThroughExec(t *testing.T) {
	for _, words := range exampleClients(t) {
		out := filepath.Join(t.TempDir(), "out")
		text := succeeds(t, "eval", "tyckiting", "exec:"+peers.Line(words...)+"-H {host} -P {port}", "dummy",
			"--games", "2", "--set", "rules.loopTime=60000", "--set", "rules.startHp=2", "--json", "--out", out)
		var report struct{ Agents []struct{ Wins, Faults int } }
		if err := json.Unmarshal([]byte(text), &report); err != nil || report.Agents[0].Wins != 2 || report.Agents[0].Faults != 0 {
			t.Errorf("%s: %s, %v", words[0], text, err)
		}
		replays, _ := filepath.Glob(filepath.Join(out, "replays", "*"))
		succeeds(t, append([]string{"replay", "verify"}, replays...)...)
	}
}
