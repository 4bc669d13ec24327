package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/salvo/salvo/internal/remote"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func listening(t *testing.T, lease time.Duration) *owner {
	o := must(newOwner(t.Context(), Options{Listen: "0", Lease: lease}))(t)
	t.Cleanup(o.Close)
	return o
}

// stallingWriter waits while its lock is held.
type stallingWriter struct {
	io.Writer
	stall *sync.RWMutex
}

func (w stallingWriter) Write(data []byte) (int, error) {
	w.stall.RLock()
	defer w.stall.RUnlock()
	return w.Writer.Write(data)
}

// stallingProxy carries one connection. Nothing reaches the client while the lock is held.
func stallingProxy(t *testing.T, o *owner) (address string, stall *sync.RWMutex) {
	listener, server := must(net.Listen("tcp", "127.0.0.1:0"))(t), must(net.Dial("tcp", o.server.Addr().String()))(t)
	stall = &sync.RWMutex{}
	go func() {
		defer server.Close()
		client, err := listener.Accept()
		if _ = listener.Close(); err == nil {
			defer client.Close()
			go func() { _, _ = io.Copy(stallingWriter{client, stall}, server) }()
			_, _ = io.Copy(server, client)
		}
	}()
	return listener.Addr().String(), stall
}

func shortPings(t *testing.T) {
	usual := pingInterval
	pingInterval = 100 * time.Millisecond
	t.Cleanup(func() { pingInterval = usual })
}

// pause answers a task once it is told to.
type pause struct{ begun, resume chan struct{} }

func (p pause) Serve(ctx context.Context, _ []byte) ([]byte, error) {
	p.begun <- struct{}{}
	select {
	case <-p.resume:
	case <-ctx.Done():
	}
	return nil, nil
}
func (pause) Proof() string { return "" }
func (pause) Close() error  { return nil }

func TestTheLeaseCoversASilenceLongerThanThePingsAllow(t *testing.T) {
	o, service := listening(t, 5*time.Minute), pause{make(chan struct{}, 2), make(chan struct{})}
	shortPings(t)
	remote.Register("pause", func(*remote.Host, []byte) (remote.Service, error) { return service, nil })
	j := must(o.Open(t.Context(), remote.Offer{Kind: "pause"}))(t).(*job)
	defer j.Close()
	address, stall := stallingProxy(t, o)

	// The proxy takes no second connection, so the tasks are done over the first or never.
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	var group sync.WaitGroup
	defer group.Wait()
	defer cancel()
	l := must(Access{}.dial(ctx, address, newLogger(nil)))(t)
	joining := l.allowSilence(time.Minute) // a busy machine may take long to get to the job
	group.Go(func() {
		defer l.close()
		w := &worker{WorkerOptions{Name: "w"}, l, remote.NewHost(1, nil)}
		w.serve(ctx, announcement{Protocol: remote.Version, Job: j.id, Lease: o.options.Lease})
	})
	done := make(chan error, 2)
	do := func() { done <- j.Do(ctx, nil, func([]byte) (int, error) { return 1, nil }) }
	go do()
	<-service.begun
	joining()
	stall.Lock()
	go do()
	close(service.resume)
	time.Sleep(6 * pingInterval)
	stall.Unlock()
	if err := errors.Join(<-done, <-done); err != nil {
		t.Error(err)
	}
}

func TestADeadConnectionIsGivenUp(t *testing.T) {
	address, stall := stallingProxy(t, listening(t, 0))
	shortPings(t)
	lines := make(chan string, 16)
	l := must(Access{}.dial(t.Context(), address, newLogger(func(line string) { lines <- line })))(t)
	defer l.close()
	stall.Lock()
	defer stall.Unlock()
	if line := <-lines; !strings.Contains(line, "lost the connection") {
		t.Error(line)
	}
}

func TestAMessageThatComesAfterItsPullHasGivenUpIsKept(t *testing.T) {
	o := listening(t, 5*time.Minute)
	j := must(o.Open(t.Context(), remote.Offer{}))(t).(*job)
	defer j.Close()
	address, stall := stallingProxy(t, o)
	l := must(Access{}.dial(t.Context(), address, newLogger(nil)))(t)
	defer l.close()
	box, consumer := must(l.newInbox())(t), j.id+"-0"
	if err := j.enqueue(t.Context(), 7, nil); err != nil {
		t.Fatal(err)
	}
	stall.Lock()
	m, err := box.pull(t.Context(), &consumer, 20*time.Millisecond)
	if stall.Unlock(); m != nil || err != nil {
		t.Fatalf("a stalled pull gives %v and %v", m, err)
	}
	for began := time.Now(); m == nil && time.Since(began) < time.Minute; {
		m = must(box.pull(t.Context(), &consumer, 20*time.Millisecond))(t)
	}
	if m == nil || must(numberOf(m))(t) != 7 {
		t.Errorf("the pulls give %v", m)
	}
}

func TestWhatIsSentToAWorkerThatHasGoneIsRemoved(t *testing.T) {
	o := listening(t, 0)
	if _, err := o.link.call(t.Context(), route{workerSubject("nobody"), maxLease}, []byte("shards"), true); !errors.Is(err, nats.ErrNoResponders) {
		t.Fatal(err)
	}
	o.link.cleanups.shut()
	defer o.link.cleanups.open.Unlock()
	if state := must(o.link.js.Stream(t.Context(), storeStream))(t).CachedInfo().State; state.Msgs != 0 || state.LastSeq == 0 {
		t.Errorf("the store holds %d of %d messages", state.Msgs, state.LastSeq)
	}
}

func TestAWorkerOfAnotherVersionOrWithOtherKernelsDeclines(t *testing.T) {
	remote.Register("any", func(*remote.Host, []byte) (remote.Service, error) { return pause{}, nil })
	w, newer, odd := &worker{host: remote.NewHost(1, nil)}, ownIdentity(), ownIdentity()
	newer.Version, odd.Bits = "next", "other"
	for reason, id := range map[string]identity{"the job's is next": newer, "kernels give other bits": odd} {
		spec := jobSpec{Offer: remote.Offer{Kind: "any"}, Owner: id}
		if _, err := w.open(spec); !strings.Contains(fmt.Sprint(err), reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
		spec.AllowMismatch = true
		must(w.open(spec))(t)
	}
}
