//go:build unix

package cluster_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/cluster"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest/toygame"
	"github.com/salvo/salvo/eval"
	"github.com/salvo/salvo/internal/rng"
	"github.com/salvo/salvo/tests/rig"
)

// The runs here have no end of their own. Each fault is followed by a wait for
// progress, and the local run then goes as far as the other came.

// testbed is a trainer with workers that each reach the server through a proxy.
type testbed struct {
	*testing.T
	port, dir, store string
	separate         bool
	trainer, server  *rig.Process
	workers          int
}

type testWorker struct {
	*rig.Process
	proxy *rig.Proxy
	name  string
}

func newTestbed(t *testing.T, separate bool) *testbed {
	b := &testbed{T: t, port: must(rig.FreePort())(t), dir: filepath.Join(t.TempDir(), "run"), store: t.TempDir(), separate: separate}
	if separate {
		b.startServer()
	}
	return b
}

func (b *testbed) startServer() {
	b.server = must(rig.Server("--port", b.port, "--jetstream", "--store_dir", b.store))(b.T)
	b.Cleanup(b.server.Kill)
}

func (b *testbed) startTrainer(args ...string) {
	where := []string{"--listen", b.port}
	if b.separate {
		where = []string{"--cluster", "127.0.0.1:" + b.port}
	}
	b.trainer = spawn(b.T, slices.Concat(args, where, []string{"--workers", "0", "--lease", "1s"})...)
}

func (b *testbed) addWorker() testWorker {
	b.workers++
	w := testWorker{proxy: must(rig.NewProxy(b.port, 0))(b.T), name: fmt.Sprint("w", b.workers)}
	b.Cleanup(w.proxy.Close)
	w.Process = spawn(b.T, "worker", "--cluster", w.proxy.URL(), "--workers", "1", "--name", w.name)
	return w
}

// has goes by the trainer's whole log and not by its next line, as on a busy machine
// a worker may fall silent and come back at any time.
func (b *testbed) has(w testWorker) bool {
	log := b.trainer.Output()
	count := func(what string) int { return strings.Count(log, "worker "+w.name+" has "+what) }
	return count("joined") > count("left")+count("been silent")
}

func (b *testbed) gains(w testWorker) {
	b.Helper()
	check(b.T, b.trainer.Until(w.name+" to join", func() bool { return b.has(w) }))
}

func (b *testbed) loses(w testWorker) {
	b.Helper()
	check(b.T, b.trainer.Until(w.name+" to go", func() bool { return !b.has(w) }))
}

func (b *testbed) progresses() {
	b.Helper()
	before := len(readMetrics(b.T, b.dir))
	check(b.T, b.trainer.Until("updates", func() bool { return len(readMetrics(b.T, b.dir)) >= before+3 }))
}

func (b *testbed) restartTrainer() {
	b.trainer.Kill()
	b.startTrainer("train", "--resume", b.dir)
	check(b.T, b.trainer.Await("has joined", 1))
}

func (b *testbed) restartServer(keepStore bool) {
	b.server.Kill()
	if !keepStore {
		b.store = b.TempDir()
	}
	b.startServer()
}

func (b *testbed) endsAsALocalRun(settings []string) {
	b.Helper()
	b.trainer.Signal(os.Interrupt)
	must(b.trainer.Wait())(b.T)
	got, local := readRun(b.T, b.dir), filepath.Join(b.TempDir(), "local")
	salvo(b.T, slices.Concat(settings, []string{"--out", local, "--workers", "1", "--steps", fmt.Sprint(got.steps())})...)
	got.equals(b.T, readRun(b.T, local))
	b.Logf("%d updates, %d steps and %d episodes are the same", len(got.Metrics), got.steps(), len(got.Episodes))
}

func TestARunSurvivesItsWorkersAndItsTrainer(t *testing.T) {
	t.Parallel()
	b := newTestbed(t, false)
	first := b.addWorker() // before there is a server
	b.startTrainer(toyRun("--out", b.dir)...)
	b.progresses()

	second := b.addWorker()
	b.gains(second)
	b.progresses()
	first.Signal(syscall.SIGSTOP)
	b.loses(first)
	b.progresses()
	first.Signal(syscall.SIGCONT)
	b.gains(first)
	b.progresses()
	second.proxy.SetCut(true)
	b.loses(second)
	b.progresses()
	first.Kill()
	b.loses(first)
	check(t, b.trainer.Await("no worker is left", 1))
	second.proxy.SetCut(false)
	b.progresses()

	b.restartTrainer()
	b.progresses()
	second.Signal(os.Interrupt)
	b.loses(second)
	must(second.Wait())(t)
	b.endsAsALocalRun(toyRun()) // from the middle of an update
}

func TestARunSurvivesItsServer(t *testing.T) {
	t.Parallel()
	b := newTestbed(t, true)
	b.startTrainer(toyRun("--out", b.dir)...)
	first, _ := b.addWorker(), b.addWorker()
	check(t, b.trainer.Await("2 workers", 1))
	for _, keepStore := range []bool{true, false} {
		b.progresses()
		b.restartServer(keepStore)
	}
	b.progresses()
	first.Kill()
	b.loses(first)
	b.progresses()
	b.restartTrainer()
	b.progresses()
	b.endsAsALocalRun(toyRun())
}

func TestGamesSurviveTheirWorkersAndTheirServer(t *testing.T) {
	t.Parallel()
	b := newTestbed(t, true)
	first, second := b.addWorker(), b.addWorker()
	faults := []func(){
		func() { first.Signal(syscall.SIGSTOP) },
		func() { first.Signal(syscall.SIGCONT); second.proxy.SetCut(true) },
		func() { b.restartServer(true) },
		func() { second.proxy.SetCut(false); first.Kill() },
		func() { b.restartServer(false) },
		func() { second.Kill(); b.addWorker() },
	}
	const gamesPerFault = 400
	var games [2][]eval.Game
	play := func(games *[]eval.Game, on *cluster.Cluster) *eval.Result {
		options := eval.Options{Rules: toygame.Config(2).Rules, Games: gamesPerFault * (len(faults) + 2), Seed: 5, Record: true}
		for _, name := range []string{"random", "sharp", "random"} {
			options.Agents = append(options.Agents, must(agents.Find(toygame.Name, name))(t))
		}
		options.OnGame = func(game eval.Game) error {
			for seat := range game.Seats {
				game.Seats[seat].Slowest = 0
			}
			if *games = append(*games, game); on != nil && game.Index%gamesPerFault == 0 && game.Index/gamesPerFault < len(faults) {
				faults[game.Index/gamesPerFault]()
			}
			return nil
		}
		options.Cluster = on
		return withoutTimes(must(eval.Run(t.Context(), options))(t))
	}
	c := connect(t, cluster.Options{URL: "127.0.0.1:" + b.port, Lease: shortLease})
	if got, want := play(&games[0], c), play(&games[1], nil); !reflect.DeepEqual(got, want) {
		t.Errorf("the result is %+v, and alone it is %+v", got, want)
	}
	if !reflect.DeepEqual(games[0], games[1]) {
		t.Error("the games or their records differ from those played alone")
	}
}

// Faults come here at random moments and on top of one another, in every game.
func TestChaos(t *testing.T) {
	if os.Getenv("SALVO_TEST_CHAOS") == "" {
		t.Skip("takes minutes: set SALVO_TEST_CHAOS=1")
	}
	for i, game := range slices.DeleteFunc(env.Names(), func(name string) bool { return name == toygame.Name }) {
		t.Run(game, func(t *testing.T) {
			const rounds = 12
			b, random := newTestbed(t, i%2 == 0), rng.New(uint64(i))
			settings := []string{"train", game, "--set", "ppo.shards=5", "--set", "ppo.games=2", "--set", "ppo.horizon=8", "--set", "league.every=3",
				"--set", "teacher.updates=4", "--set", "warmup.updates=8", "--set", "checkpoint_every=2s", "--set", "progress.share=0"}
			b.startTrainer(append(settings, "--out", b.dir, "--for", "1h")...)
			workers := []testWorker{b.addWorker(), b.addWorker(), b.addWorker()}
			for b.progresses(); len(workers) < rounds+3; b.progresses() {
				victim := workers[len(workers)-1-random.IntN(3)]
				switch random.IntN(6) {
				case 0:
					victim.Signal(syscall.SIGSTOP)
					b.progresses()
					victim.Signal(syscall.SIGCONT)
				case 1:
					victim.proxy.SetCut(true)
					b.progresses()
					victim.proxy.SetCut(false)
				case 2:
					victim.proxy.SetCut(true)
					victim.proxy.SetCut(false)
				case 3:
					b.restartTrainer()
				default:
					if b.separate {
						b.restartServer(random.IntN(2) == 0)
					}
				}
				workers[len(workers)-3].Kill()
				workers = append(workers, b.addWorker())
			}
			b.endsAsALocalRun(settings)
		})
	}
}
