package cluster_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/cluster"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest/toygame"
	"github.com/salvo/salvo/eval"
	"github.com/salvo/salvo/internal/remote"
	"github.com/salvo/salvo/train"
)

// programsOpened counts the outside programs of the scheme "pretend" that workers have looked up.
var programsOpened atomic.Int64

func init() {
	agents.RegisterScheme(agents.Scheme{Game: toygame.Name, Prefix: "pretend", Open: func(string) (func(env.Rules) (env.Player, error), error) {
		programsOpened.Add(1)
		return toygame.NewSharp, nil
	}})
	remote.Register("echo", func(*remote.Host, []byte) (remote.Service, error) { return echo{}, nil })
}

// echo answers with the request, or with a megabyte if that is "large".
type echo struct{}

func (echo) Serve(_ context.Context, request []byte) ([]byte, error) {
	if string(request) == "large" {
		answer := make([]byte, 1<<20)
		_, err := rand.Read(answer) // zeros would be compressed
		return answer, err
	}
	return request, nil
}
func (echo) Proof() string { return "echo" }
func (echo) Close() error  { return nil }

func watched(t *testing.T, options cluster.Options) (*cluster.Cluster, *journal) {
	log := &journal{}
	options.Listen, options.Lease, options.Log = "0", shortLease, log.add
	return connect(t, options), log
}

func open(t *testing.T, c *cluster.Cluster, offer remote.Offer) remote.Job {
	job := must(remote.Open(t.Context(), c, offer))(t)
	t.Cleanup(func() { check(t, job.Close()) })
	return job
}

func toyMatch(t *testing.T, c *cluster.Cluster, rival agents.Agent) eval.Options {
	return eval.Options{Rules: toygame.Config(2).Rules, Agents: []agents.Agent{must(agents.Find(toygame.Name, "random"))(t), rival}, Games: 10, Cluster: c}
}

func TestAWorkerThatWouldGiveOtherBitsIsTurnedAwayUnlessAllowed(t *testing.T) {
	t.Parallel()
	for _, allowed := range []bool{false, true} {
		owner, log := watched(t, cluster.Options{AllowMismatch: allowed})
		job := open(t, owner, remote.Offer{Kind: "echo", Proof: "other"})
		workerLog := work(t, cluster.WorkerOptions{URL: owner.URL(), Name: "odd"})
		if allowed {
			log.await(t, "odd has joined")
			continue
		}
		log.await(t, "it would give other results")
		if workerLog.await(t, "it would give other results"); job.Cores() > 0 {
			t.Error("the worker joined")
		}
	}
}

func TestAWorkerSaysThatItLacksTheGame(t *testing.T) {
	t.Parallel()
	owner, log := watched(t, cluster.Options{})
	settings := must(train.NewSettings(toygame.Name))(t)
	background(t, func(ctx context.Context) error {
		_, err := train.Start(ctx, settings, train.Options{Cluster: owner})
		return err
	})
	worker := spawn(t, "worker", "--cluster", owner.URL(), "--name", stockWorker)
	log.await(t, `worker stock is turned away: it cannot serve training in toy: unknown game "toy"`)
	check(t, worker.Await(`unknown game "toy"`, 1))
}

func TestOnlyAWorkersOwnFlagsLetItRunAProgram(t *testing.T) {
	owner, log := watched(t, cluster.Options{})
	options, before := toyMatch(t, owner, agents.Agent{Name: "pretend:bot", NewPlayer: toygame.NewSharp, Outside: true}), programsOpened.Load()
	done := make(chan error, 1)
	go func() {
		_, err := eval.Run(t.Context(), options)
		done <- err
	}()
	work(t, cluster.WorkerOptions{URL: owner.URL(), Programs: []string{"pretend:bot2", "pretend:"}})
	if log.await(t, "only if started with --allow"); programsOpened.Load() != before {
		t.Error("a worker opened a program that it was sent")
	}
	work(t, cluster.WorkerOptions{URL: owner.URL(), Programs: []string{"pretend:bot"}})
	if check(t, <-done); programsOpened.Load() == before {
		t.Error("the games were played without the program")
	}
}

func TestATrainingRunCannotMakeAWorkerOpenAProgram(t *testing.T) {
	owner, log := watched(t, cluster.Options{})
	settings := must(train.NewSettings(toygame.Name, "net.width=8", "progress.share=0", "league.opponents=pretend:bot"))(t)
	background(t, func(ctx context.Context) error {
		_, err := train.Start(ctx, settings, train.Options{Cluster: owner})
		return err
	})
	announcements := must(eavesdrop(t, owner.URL()).SubscribeSync("salvo.jobs"))(t)
	must(announcements.NextMsg(stuck))(t)
	before := programsOpened.Load() // the trainer has looked up its own by now
	work(t, cluster.WorkerOptions{URL: owner.URL()})
	if log.await(t, "only if started with --allow"); programsOpened.Load() != before {
		t.Error("a worker opened a program that it was sent")
	}
}

func TestAWorkerWithAnotherCopyOfABotIsTurnedAway(t *testing.T) {
	t.Parallel()
	owner, log := watched(t, cluster.Options{})
	path := writeFile(t, "the job's")
	programs := []string{"jsonl:python3 '" + path + "' --fast"}
	open(t, owner, remote.Offer{Kind: "echo", Proof: "echo", Programs: programs})
	work(t, cluster.WorkerOptions{URL: owner.URL(), Name: "same", Programs: programs})
	log.await(t, "same has joined")
	check(t, os.WriteFile(path, []byte("an old one"), 0o600))
	work(t, cluster.WorkerOptions{URL: owner.URL(), Name: "old", Programs: programs})
	log.await(t, "worker old is turned away: its file for "+programs[0])
}

func TestAnAgentThatWorkersCannotMakeIsRefused(t *testing.T) {
	owner, _ := watched(t, cluster.Options{})
	if _, err := eval.Run(t.Context(), toyMatch(t, owner, agents.Agent{Name: "mine", NewPlayer: toygame.NewSharp})); !strings.Contains(fmt.Sprint(err), "agents.Register") {
		t.Error(err)
	}
}

func TestMalformedMessagesAreDroppedWithALine(t *testing.T) {
	t.Parallel()
	owner, log := watched(t, cluster.Options{})
	conn := eavesdrop(t, owner.URL())
	orders, heartbeats := must(conn.SubscribeSync("salvo.worker.*"))(t), must(conn.SubscribeSync("salvo.job.*.heartbeat"))(t)
	check(t, conn.FlushTimeout(stuck))
	workerLog := work(t, cluster.WorkerOptions{URL: owner.URL()})
	pester := func(subject string, log *journal) {
		for _, header := range []string{"", "99 piece 0 4", fmt.Sprint(remote.Version, " piece 0 4"), fmt.Sprint(remote.Version, " piece 0 99999999999")} {
			check(t, conn.PublishMsg(&nats.Msg{Subject: subject, Reply: "nobody", Header: nats.Header{"Salvo-Frame": {header}}, Data: []byte("junk")}))
		}
		// A worker's subject ends with its stay, which a busy machine may cut short.
		gone := func() bool {
			return strings.HasPrefix(subject, "salvo.worker.") && strings.Contains(log.String(), "left job")
		}
		if !eventually(func() bool {
			return strings.Count(log.String(), "dropped a malformed message on "+subject) == 4 || gone()
		}) {
			t.Errorf("junk on %s left this log:\n%s", subject, log)
		}
	}

	settings := must(train.NewSettings(toygame.Name, "net.width=8", "ppo.shards=2", "ppo.games=2", "ppo.horizon=4", "progress.share=0"))(t)
	got := must(train.Start(t.Context(), settings, train.Options{Cluster: owner, Steps: 200, OnUpdate: func(u train.Update) error {
		if u.Update == 2 {
			job := strings.TrimSuffix(must(heartbeats.NextMsgWithContext(t.Context()))(t).Subject, "heartbeat")
			for _, subject := range []string{"heartbeat", "result", "refusal"} {
				pester(job+subject, log)
			}
			pester("salvo.jobs", workerLog)
			pester(must(orders.NextMsgWithContext(t.Context()))(t).Subject, workerLog)
		}
		return nil
	}}))(t)
	if want := must(train.Start(t.Context(), settings, train.Options{Steps: 200}))(t); !reflect.DeepEqual(got.Policy.Weights, want.Policy.Weights) {
		t.Error("the junk changed the weights")
	}
}

func TestAMalformedAnswerIsAskedForAgain(t *testing.T) {
	t.Parallel()
	owner, log := watched(t, cluster.Options{})
	work(t, cluster.WorkerOptions{URL: owner.URL(), Name: "w"})
	answers := 0
	secondOnly := func([]byte) (int, error) {
		if answers++; answers%2 == 1 {
			return 0, errors.New("not this one")
		}
		return 1, nil
	}
	check(t, open(t, owner, remote.Offer{Kind: "echo", Proof: "echo"}).Do(t.Context(), []byte("task"), secondOnly))
	held := open(t, owner, remote.Offer{Kind: "echo", Proof: "echo", Parts: 1})
	check(t, held.Exchange(t.Context(), func(string, []int) (remote.Request, error) { return remote.Request{Accept: secondOnly}, nil }))
	if answers != 4 || strings.Count(log.String(), "not this one") != 2 {
		t.Errorf("there were %d answers, and this log:\n%s", answers, log)
	}

	background(t, func(ctx context.Context) error {
		return held.Exchange(ctx, func(string, []int) (remote.Request, error) {
			return remote.Request{Accept: func([]byte) (int, error) { return 0, errors.New("nor this") }}, nil
		})
	})
	log.await(t, "worker w is turned away")
}
