// These tests run clusters of real processes on loopback. SALVO_TEST_CHAOS=1 adds random
// faults in every game, and SALVO_TEST_NATS_SERVER names a nats-server program to test against.
package cluster_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/salvo/salvo/agents"
	_ "github.com/salvo/salvo/builtin"
	"github.com/salvo/salvo/cluster"
	"github.com/salvo/salvo/cmd"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env/envtest/toygame"
	"github.com/salvo/salvo/eval"
	"github.com/salvo/salvo/internal/remote"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/tests/rig"
	"github.com/salvo/salvo/train"
)

// shortLease makes tests quick. One that lapses by chance costs only time.
const shortLease = time.Second

// stuck is when a test gives up waiting. Nothing that works should come near it.
const stuck = 2 * time.Minute

// stockWorker is the name of a worker that has only the built-in games.
const stockWorker = "stock"

// The test binary is a user's own program, with a game and bots that salvo lacks.
func TestMain(m *testing.M) {
	if slices.Contains(os.Args, stockWorker) {
		rig.PlayRole()
	}
	toygame.Config(2)
	agents.Register(agents.Bot{Game: toygame.Name, Name: "random", New: toygame.NewRandom})
	agents.Register(agents.Bot{Game: toygame.Name, Name: "sharp", New: toygame.NewSharp})
	rig.PlayRole()
	dir, err := os.MkdirTemp("", "salvo-test") // a killed trainer leaves its server's folder behind
	if err := errors.Join(err, os.Setenv("TMPDIR", dir), os.Unsetenv(remote.TokenVariable)); err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	_ = flag.Set("test.parallel", "8") // the tests mostly wait, for leases and for processes
	m.Run()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func set(assignments ...string) (args []string) {
	for _, assignment := range assignments {
		args = append(args, "--set", assignment)
	}
	return args
}

// toyRun reaches every part of the trainer within a few updates.
func toyRun(args ...string) []string {
	return slices.Concat([]string{"train", toygame.Name}, set(
		"net.width=16", "net.depth=1", "ppo.shards=5", "ppo.bundle=2", "ppo.games=3", "ppo.horizon=4", "ppo.epochs=2", "ppo.minibatches=2",
		"league.opponents=random", "league.past=0.5", "league.every=2", "league.size=2", "vary.rules=hp=6", "progress.share=0", "checkpoint_every=1s",
		"teacher.agent=sharp", "teacher.updates=2", "teacher.weight=0.1", "anchor.weight=0.1", "warmup.rules=hp=2", "warmup.updates=3", "ppo.keep=0.7",
	), args)
}

func spawn(t *testing.T, args ...string) *rig.Process {
	p := must(rig.Salvo(args...))(t)
	t.Cleanup(p.Kill)
	return p
}

func run(t *testing.T, args ...string) (code int, stdout, stderr string) {
	var out, errs strings.Builder
	code = cmd.Run(t.Context(), args, strings.NewReader(""), &out, &errs)
	return code, out.String(), errs.String()
}

// salvo returns the standard output of a command that must succeed.
func salvo(t *testing.T, args ...string) string {
	t.Helper()
	code, stdout, stderr := run(t, args...)
	if code != 0 {
		t.Fatalf("salvo %q: exit %d\n%s", args, code, stderr)
	}
	return stdout
}

func connect(t *testing.T, options cluster.Options) *cluster.Cluster {
	c := must(cluster.Connect(t.Context(), options))(t)
	t.Cleanup(c.Close)
	return c
}

// ownServer starts a separate NATS server, and returns its address. STORE in its
// configuration stands for a new folder.
func ownServer(t *testing.T, config string) string {
	port, path := must(rig.FreePort())(t), writeFile(t, strings.ReplaceAll(config, "STORE", strconv.Quote(t.TempDir())))
	t.Cleanup(must(rig.Server("--port", port, "--config", path))(t).Kill)
	return "127.0.0.1:" + port
}

// eavesdrop connects as no part of salvo.
func eavesdrop(t *testing.T, url string) *nats.Conn {
	conn := must(nats.Connect(url, nats.Timeout(stuck)))(t)
	t.Cleanup(conn.Close)
	return conn
}

// background runs until the test ends.
func background(t *testing.T, do func(context.Context) error) {
	ended := make(chan error)
	go func() { ended <- do(t.Context()) }()
	t.Cleanup(func() {
		if err := <-ended; err != nil && !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
	})
}

func work(t *testing.T, options cluster.WorkerOptions) *journal {
	log := &journal{}
	options.Log = log.add
	background(t, func(ctx context.Context) error { return cluster.Work(ctx, options) })
	return log
}

// journal collects a log.
type journal struct {
	mutex sync.Mutex
	text  string
}

func (j *journal) add(line string) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.text += line + "\n"
}

func (j *journal) String() string {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return j.text
}

func (j *journal) await(t *testing.T, text string) {
	t.Helper()
	if !eventually(func() bool { return strings.Contains(j.String(), text) }) {
		t.Fatalf("the log lacks %q:\n%s", text, j)
	}
}

func eventually(holds func() bool) bool {
	for began := time.Now(); time.Since(began) < stuck; time.Sleep(5 * time.Millisecond) {
		if holds() {
			return true
		}
	}
	return false
}

// runContents is all of a run folder that must not depend on where the run went.
type runContents struct {
	Policy, Latest, League, Config []byte
	Metrics                        []train.Update
	Episodes                       []*datasets.Episode
}

func readRun(t *testing.T, dir string) runContents {
	read := func(name string) []byte { return must(os.ReadFile(filepath.Join(dir, name)))(t) }
	return runContents{
		read(agents.RunPolicy), read("latest.safetensors"), read("league.json"), read("config.toml"), readMetrics(t, dir), readEpisodes(t, filepath.Join(dir, runfolder.Trajectories)),
	}
}

func (c runContents) steps() int { return c.Metrics[len(c.Metrics)-1].Steps }

func (c runContents) equals(t *testing.T, local runContents) {
	t.Helper()
	got, want := reflect.ValueOf(c), reflect.ValueOf(local)
	for i := range got.NumField() {
		if !reflect.DeepEqual(got.Field(i).Interface(), want.Field(i).Interface()) {
			t.Errorf("%s differs from a local run's", got.Type().Field(i).Name)
		}
	}
}

// readMetrics leaves out the times, and a line that is being written.
func readMetrics(t *testing.T, dir string) (updates []train.Update) {
	text, err := os.ReadFile(filepath.Join(dir, "metrics.jsonl"))
	if !errors.Is(err, fs.ErrNotExist) {
		check(t, err)
	}
	for line := range bytes.Lines(text) {
		var u train.Update
		if json.Unmarshal(line, &u) == nil {
			u.Seconds, u.StepsPerSecond = 0, 0
			updates = append(updates, u)
		}
	}
	return updates
}

func readEpisodes(t *testing.T, dir string) (episodes []*datasets.Episode) {
	if written, _ := filepath.Glob(filepath.Join(dir, "episodes", "*")); len(written) == 0 {
		return nil
	}
	for episode, err := range must(datasets.Open(dir))(t).Episodes() {
		check(t, err)
		episodes = append(episodes, episode)
	}
	return episodes
}

func withoutTimes(result *eval.Result) *eval.Result {
	for i := range result.Agents {
		result.Agents[i].Slowest = 0
	}
	return result
}
