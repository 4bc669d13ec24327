package cluster

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/salvo/salvo/internal/remote"
)

func TestAMessageWithAPieceMissingIsNeverWhole(t *testing.T) {
	data := []byte("abcdef")
	for _, offsets := range [][]int{{0, 2, 4}, {0, 0, 2, 4}, {0, 4}, {2, 4}, {0, 2, 2}} {
		var pieces assembly
		var got []byte
		for _, at := range offsets {
			if f, whole, _ := pieces.add(frame{piece, at, len(data), data[at : at+2]}.message("to", "from")); whole {
				got = f.data
			}
		}
		if complete := slices.Equal(slices.Compact(offsets), []int{0, 2, 4}); complete != (got != nil) || complete && !bytes.Equal(got, data) {
			t.Errorf("pieces at %v give %q", offsets, got)
		}
	}
}

func TestPartsAreSharedByCoresAndFollowTheQueue(t *testing.T) {
	r, now := newScheduler(remote.Offer{Parts: 8}, newLogger(nil)), time.Now()
	small := heartbeat{Worker: "a", Name: "a", Cores: 2, Held: []int{0, 1, 2}}
	if got := r.heartbeat(small, now); got.Quota != 8 {
		t.Errorf("a worker alone has the quota %d", got.Quota)
	}
	large := heartbeat{Worker: "b", Name: "b", Cores: 6, Held: []int{1, 2}, Taken: []int{2}}
	if got := r.heartbeat(large, now); got.Quota != 6 || !slices.Equal(got.Keep, []int{2}) {
		t.Errorf("the newcomer gets %+v", got)
	}
	if got := r.heartbeat(small, now.Add(time.Second)); got.Quota != 2 || !slices.Equal(got.Keep, []int{0, 1}) {
		t.Errorf("the first then gets %+v", got)
	}
	if r.tick(now.Add(1500*time.Millisecond), time.Second); r.cores() != 2 || r.holders[2] != nil || r.members[0].quota != 8 {
		t.Errorf("after a silence there are %d cores, and the holders are %v", r.cores(), r.holders)
	}
}

func TestTheHintNamesAnAddressThatWorkersCanUse(t *testing.T) {
	for address, want := range map[string]string{
		"nats://127.0.0.1:1": "this machine only; add workers with: salvo worker --cluster nats://127.0.0.1:1",
		"nats://0.0.0.0:1":   "--cluster nats://desk:1",
		"tls://[::]:1":       "--cluster tls://desk:1",
		"nats://192.0.2.1:1": "--cluster nats://192.0.2.1:1",
	} {
		if got := joinHint(address, "desk"); !strings.HasSuffix(got, want) {
			t.Errorf("%s: %s", address, got)
		}
	}
}

func TestALongLeaseDoesNotKeepNewcomersWaiting(t *testing.T) {
	if beat := heartbeatInterval(maxLease); beat > time.Second {
		t.Errorf("a job gives notice every %v", beat)
	}
}

func FuzzWire(f *testing.F) {
	version := strconv.Itoa(remote.Version)
	written, _ := remote.Encode(heartbeat{Worker: "a", Name: "a", Cores: 1, Held: []int{1}})
	f.Add(version+" piece 0 3", written)
	f.Add(version+" stored 0 9", []byte("name"))
	f.Add(version+" piece 2 99", []byte(`{"protocol":`+version+`,"job":"a","lease_ns":1000000000}`))
	f.Fuzz(func(t *testing.T, header string, data []byte) {
		var pieces assembly
		if got, whole, _ := pieces.add(&nats.Msg{Header: nats.Header{frameHeader: {header}}, Data: data}); whole && got.kind == piece && len(got.data) != got.total {
			t.Errorf("%q is whole with %d bytes", header, len(got.data))
		}
		if n, err := parseAnnouncement(data); err == nil && bytes.ContainsAny([]byte(n.Job), ".*> ") {
			t.Errorf("the job %q would change a subject", n.Job)
		}
		if said, err := parseHeartbeat(data, 4); err == nil {
			r := newScheduler(remote.Offer{Parts: 4}, newLogger(nil))
			r.heartbeat(said, time.Now())
		}
		_, _, _ = remote.Decode(data, &jobSpec{}), remote.Decode(data, &assignment{}), remote.Decode(data, &result{})
	})
}
