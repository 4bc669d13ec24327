package cluster_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/salvo/salvo/cluster"
	"github.com/salvo/salvo/internal/remote"
)

const plainServer = "jetstream {store_dir: STORE}\n"

func account(limits string) string {
	return plainServer + "accounts {A {jetstream: {" + limits + "}, users: [{user: u, password: p}]}}"
}

func limited(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), stuck)
	t.Cleanup(cancel)
	return ctx
}

func acceptAll([]byte) (int, error) { return 1, nil }

func exchange(ctx context.Context, job remote.Job, data []byte, stored bool) error {
	return job.Exchange(ctx, func(string, []int) (remote.Request, error) {
		return remote.Request{Data: data, Stored: stored, Accept: acceptAll}, nil
	})
}

func TestJobsFitAServersLimits(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]string{
		"sizes required": account("max_bytes_required: true, max_file: 1G, max_mem: 0"),
		"small streams":  account("max_bytes_required: true, max_file: 1G, max_mem: 0, disk_max_stream_bytes: 2M"),
		"memory alone":   account("max_file: 0, max_mem: 10M"),
		"small pulls":    "jetstream {store_dir: STORE, limits {max_request_batch: 1}}\nauthorization {user: u, password: p}",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := "u:p@" + ownServer(t, config)
			owner := connect(t, cluster.Options{URL: url, Workers: 1})
			echoes(t, owner, "task")
			check(t, exchange(limited(t), open(t, owner, remote.Offer{Kind: "echo", Proof: "echo", Parts: 3}), make([]byte, 600<<10), true))
		})
	}
}

func TestAStreamThatCannotDoTheJobIsNamedAtTheStart(t *testing.T) {
	t.Parallel()
	url := ownServer(t, plainServer)
	js := must(jetstream.New(eavesdrop(t, url), jetstream.WithDefaultTimeout(stuck)))(t)
	queue := func(subject string) jetstream.StreamConfig {
		return jetstream.StreamConfig{Name: "SALVO_WORK", Subjects: []string{subject}, Retention: jetstream.WorkQueuePolicy}
	}
	for _, c := range []struct {
		config jetstream.StreamConfig
		want   string
	}{
		{queue("other.>"), "needs salvo.work.*.*"},
		{queue("salvo.>"), "must leave out"},
		{jetstream.StreamConfig{Name: "SALVO_WORK", Subjects: []string{"salvo.work.>"}}, "needs WorkQueue"},
		{jetstream.StreamConfig{Name: "OBJ_SALVO", Subjects: []string{"other.>"}}, "needs $O.SALVO.C.*"},
	} {
		must(js.CreateStream(t.Context(), c.config))(t)
		if _, err := cluster.Connect(t.Context(), cluster.Options{URL: url}); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
		check(t, js.DeleteStream(t.Context(), c.config.Name))
	}

	check(t, js.DeleteStream(t.Context(), "SALVO_WORK"))
	own := queue("salvo.work.>")
	own.ConsumerLimits = jetstream.StreamConsumerLimits{InactiveThreshold: time.Minute, MaxAckPending: 10}
	must(js.CreateStream(t.Context(), own))(t)
	echoes(t, connect(t, cluster.Options{URL: url, Workers: 1}), "an operator's own stream")
}

func TestAFullStoreEndsTheJobWithTheCause(t *testing.T) {
	t.Parallel()
	url := ownServer(t, plainServer+"max_payload: 4096")
	js := must(jetstream.New(eavesdrop(t, url), jetstream.WithDefaultTimeout(stuck)))(t)
	must(js.CreateObjectStore(t.Context(), jetstream.ObjectStoreConfig{Bucket: "SALVO", MaxBytes: 64 << 10}))(t)
	owner := connect(t, cluster.Options{URL: url, Lease: shortLease / 2})
	work(t, cluster.WorkerOptions{URL: url, Workers: 1})
	tasks, parts := open(t, owner, remote.Offer{Kind: "echo", Proof: "echo"}), open(t, owner, remote.Offer{Kind: "echo", Proof: "echo", Parts: 1})
	for what, err := range map[string]error{
		"a request": exchange(limited(t), parts, make([]byte, 1<<20), true),
		"a reply":   exchange(limited(t), parts, []byte("large"), false),
		"a result":  tasks.Do(limited(t), []byte("large"), acceptAll),
	} {
		if text := fmt.Sprint(err); !strings.Contains(text, "no room") || !strings.Contains(text, "object store SALVO") {
			t.Errorf("%s that does not fit gives %v", what, err)
		}
	}
	check(t, exchange(limited(t), parts, make([]byte, 32<<10), true)) // those left the room free
}

func TestAFullQueueEndsTheJobWithTheCause(t *testing.T) {
	t.Parallel()
	url := ownServer(t, plainServer)
	must(must(jetstream.New(eavesdrop(t, url), jetstream.WithDefaultTimeout(stuck)))(t).CreateStream(t.Context(), jetstream.StreamConfig{
		Name: "SALVO_WORK", Subjects: []string{"salvo.work.*.*"}, Retention: jetstream.WorkQueuePolicy, MaxBytes: 1024, Discard: jetstream.DiscardNew,
	}))(t)
	job := open(t, connect(t, cluster.Options{URL: url, Lease: shortLease / 2}), remote.Offer{Kind: "echo", Proof: "echo"})
	if err := job.Do(limited(t), make([]byte, 2048), acceptAll); !strings.Contains(fmt.Sprint(err), "no room for this job in the stream SALVO_WORK") {
		t.Error(err)
	}
}

func TestAMissingPermissionIsAnError(t *testing.T) {
	t.Parallel()
	url := "u:p@" + ownServer(t, plainServer+`authorization {users: [{user: u, password: p, permissions: {publish: {deny: "salvo.jobs"}}}]}`)
	job := open(t, connect(t, cluster.Options{URL: url}), remote.Offer{Kind: "echo"})
	if err := job.Do(limited(t), nil, acceptAll); !strings.Contains(fmt.Sprint(err), `"salvo.jobs"`) {
		t.Error(err)
	}
}
