package cluster_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/salvo/salvo/cluster"
	"github.com/salvo/salvo/env/envtest/toygame"
	"github.com/salvo/salvo/train"
)

// staffed returns the flags for a new cluster with two workers.
func staffed(t *testing.T) []string {
	url := connect(t, cluster.Options{Listen: "0"}).URL()
	work(t, cluster.WorkerOptions{URL: url, Workers: 1})
	work(t, cluster.WorkerOptions{URL: url, Workers: 2})
	return []string{"--cluster", url, "--workers", "0", "--lease", "2s"}
}

// bothWays runs a command on a cluster and alone, each into a folder of its own.
func bothWays(t *testing.T, onCluster []string, args ...string) (dirs, outputs [2]string) {
	for i, where := range [][]string{onCluster, {"--workers", "1"}} {
		dirs[i] = filepath.Join(t.TempDir(), "out")
		outputs[i] = strings.ReplaceAll(salvo(t, slices.Concat(args, where, []string{"--out", dirs[i]})...), dirs[i], "DIR")
	}
	return dirs, outputs
}

func TestRunsThatShareAClusterEachEndAsAlone(t *testing.T) {
	t.Parallel()
	onCluster := staffed(t)
	small := set("ppo.shards=3", "ppo.games=1", "ppo.horizon=8", "ppo.minibatches=2", "league.every=1", "progress.share=0", "trajectories.keep=all", "max_turns=12")
	for name, args := range map[string][]string{
		"toy":       toyRun("--steps", "3000", "--set", "anchor.to=average"),
		"exploit":   slices.Concat([]string{"exploit", "tyckiting", "champion", "--steps", "100", "--games", "4"}, small),
		"tyckiting": slices.Concat([]string{"train", "tyckiting", "--steps", "200"}, small, set("league.opponents=champion,hunter", "league.share=0.7", "net.width=16")),
		"tiles":     slices.Concat([]string{"train", "tiles", "--steps", "200"}, small, set("net.width=16")),
		"halite1":   slices.Concat([]string{"train", "halite1", "--steps", "150"}, small, set("teacher.updates=1", "warmup.updates=2", "credit.units=true", "ppo.keep=1")),
		"halite4":   slices.Concat([]string{"train", "halite4", "--steps", "300"}, small, set("teacher.updates=1", "warmup.updates=2", "credit.units=true", "ppo.keep=1")),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dirs, outputs := bothWays(t, onCluster, args...)
			got := readRun(t, dirs[0])
			if got.equals(t, readRun(t, dirs[1])); len(got.Episodes) == 0 {
				t.Error("no game was recorded")
			}
			if name == "exploit" && outputs[0] != outputs[1] {
				t.Errorf("the table is\n%s\nand alone it is\n%s", outputs[0], outputs[1])
			}
		})
	}
}

func TestTheTrainersOwnCoresJoinIn(t *testing.T) {
	t.Parallel()
	dirs, _ := bothWays(t, []string{"--listen", "0", "--workers", "2"}, toyRun("--steps", "1000")...)
	readRun(t, dirs[0]).equals(t, readRun(t, dirs[1]))
}

func TestEvalAndRecordGiveWhatTheyDoAlone(t *testing.T) {
	t.Parallel()
	onCluster := staffed(t)
	dirs, outputs := bothWays(t, onCluster, "eval", "tyckiting", "hunter:patrol=20", "mastermind", "champion", "--games", "24")
	slowest := regexp.MustCompile(`took \S+|"slowest_move_ns": ?\d+`)
	if got, want := slowest.ReplaceAllString(outputs[0], ""), slowest.ReplaceAllString(outputs[1], ""); got != want {
		t.Errorf("the table is\n%s\nand alone it is\n%s", got, want)
	}
	for _, name := range []string{"games.jsonl", "result.json", "replays/000023.json"} {
		read := func(dir string) string {
			return slowest.ReplaceAllString(string(must(os.ReadFile(filepath.Join(dir, name)))(t)), "")
		}
		if read(dirs[0]) != read(dirs[1]) {
			t.Errorf("%s differs", name)
		}
	}

	dirs, _ = bothWays(t, onCluster, "record", "tyckiting", "champion", "hunter", "--games", "6")
	if got := readEpisodes(t, dirs[0]); len(got) != 6 || !reflect.DeepEqual(got, readEpisodes(t, dirs[1])) {
		t.Errorf("the %d episodes differ from those recorded alone", len(got))
	}
}

// strictServer grants only the permissions that the manual lists.
const strictServer = `max_payload: 4096
jetstream {store_dir: STORE}
authorization {users: [{user: salvo, password: secret, permissions: {
	publish: ["salvo.>", "_INBOX.>", "$JS.API.>", "$JS.ACK.>", "$JS.FC.>", "$O.SALVO.>"]
	subscribe: ["salvo.>", "_INBOX.>"]
}}]}`

// With a limit of 4 kB, orders take several frames, and answers and results the object store.
func TestMessagesAboveTheServersLimitArriveAndLeaveNothing(t *testing.T) {
	t.Parallel()
	url := "salvo:secret@" + ownServer(t, strictServer)
	work(t, cluster.WorkerOptions{URL: url, Workers: 1})
	onCluster := []string{"--cluster", url, "--workers", "0"}
	for _, width := range []int{64, 256} {
		dirs, _ := bothWays(t, onCluster, toyRun("--steps", "300", "--set", "net.depth=2", "--set", fmt.Sprint("net.width=", width))...)
		readRun(t, dirs[0]).equals(t, readRun(t, dirs[1]))
	}
	dirs, _ := bothWays(t, onCluster, "record", "tyckiting", "hunter", "hunter", "--games", "8")
	if got := readEpisodes(t, dirs[0]); len(got) != 8 || !reflect.DeepEqual(got, readEpisodes(t, dirs[1])) {
		t.Errorf("the %d episodes differ from those recorded alone", len(got))
	}
	if held := storedMessages(t, url); !eventually(func() bool { return held() == 0 }) {
		t.Errorf("the server still holds %d messages", held())
	}
}

func storedMessages(t *testing.T, url string) func() uint64 {
	js := must(jetstream.New(eavesdrop(t, url), jetstream.WithDefaultTimeout(stuck)))(t)
	return func() (total uint64) {
		streams := js.ListStreams(t.Context())
		for info := range streams.Info() {
			total += info.State.Msgs
		}
		check(t, streams.Err())
		return total
	}
}

func TestALongRunStoresOneMessageABundle(t *testing.T) {
	t.Parallel()
	const updates, bundles = 100, 3
	c := connect(t, cluster.Options{Listen: "0"})
	work(t, cluster.WorkerOptions{URL: c.URL(), Workers: 1})
	held := storedMessages(t, c.URL())
	settings := must(train.NewSettings(toygame.Name, "net.width=8", "ppo.shards=3", "ppo.games=1", "ppo.horizon=2", "ppo.minibatches=1", "league.every=2", "progress.share=0"))(t)
	must(train.Start(t.Context(), settings, train.Options{Cluster: c, Steps: 12 * updates, OnUpdate: func(u train.Update) error {
		if u.Update%25 == 0 && !eventually(func() bool { return held() == bundles }) {
			return fmt.Errorf("the server holds %d messages after %d updates", held(), u.Update)
		}
		return nil
	}}))(t)
}

func TestARunWithoutWorkersSaysSoAndStopsOnTime(t *testing.T) {
	t.Parallel()
	trainer := spawn(t, toyRun("--listen", "0", "--workers", "0", "--out", filepath.Join(t.TempDir(), "run"))...)
	check(t, trainer.Await("there is no worker", 1))
	if out := salvo(t, toyRun("--listen", "0", "--workers", "0", "--for", "100ms", "--out", filepath.Join(t.TempDir(), "run"))...); !strings.Contains(out, "after 0 steps") {
		t.Error(out)
	}
}
