package cluster

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// pingInterval keeps a sound connection from being silent. Tests shorten it.
var pingInterval = 10 * time.Second

// link is a connection to NATS that is made again whenever it breaks.
type link struct {
	conn *nats.Conn
	js   jetstream.JetStream
	log  *logger
	ping time.Duration
	// alive ends, with the cause, once the link is of no more use.
	alive    context.Context
	end      context.CancelCauseFunc
	cleanups gate

	mutex    sync.Mutex
	silences []time.Duration // the connection is taken for dead after the longest
}

func connect(ctx context.Context, servers string, log *logger, options ...nats.Option) (_ *link, err error) {
	l := &link{log: log, ping: pingInterval, silences: []time.Duration{3 * pingInterval}}
	defer l.allowSilence(DefaultLease)() // no pings go out until the handshake is over
	l.alive, l.end = context.WithCancelCause(context.Background())
	defer context.AfterFunc(ctx, func() { l.end(ctx.Err()) })() // NATS's client would wait out a silent server
	shutOut := func(cause error) { l.end(fmt.Errorf("the NATS server has shut us out: %w", cause)) }
	l.conn, err = nats.Connect(servers, append(options,
		nats.Name("salvo"), nats.Timeout(DefaultLease), nats.SyncQueueLen(2*maxFrames),
		// The client's own limits on pings and writes are fixed before a worker knows any lease.
		// So Dial judges whether the connection is dead.
		nats.SetCustomDialer(l), nats.SkipHostLookup(), nats.PingInterval(l.ping), nats.MaxPingsOutstanding(math.MaxInt), nats.FlusherTimeout(0),
		nats.MaxReconnects(-1), nats.ReconnectWait(250*time.Millisecond), nats.ReconnectJitter(100*time.Millisecond, 100*time.Millisecond),
		nats.ReconnectBufSize(-1), // what cannot be sent now would be stale later
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(*nats.Conn, error) {
			if l.alive.Err() == nil {
				log.printf("lost the connection to the NATS server, and will keep trying")
			}
		}),
		nats.ReconnectHandler(func(*nats.Conn) { log.printf("connected again") }),
		nats.ReconnectErrHandler(func(_ *nats.Conn, err error) {
			if isTokenMismatch(err) {
				shutOut(errWrongToken)
			} else if !isUnreachable(err) {
				log.warnf("cannot connect again: %v", err)
			}
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if errors.Is(err, nats.ErrPermissionViolation) { // it would look like a lost message for ever
				l.end(fmt.Errorf("this NATS user lacks a permission that salvo needs: %w", err))
			} else {
				log.warnf("%v", err)
			}
		}),
		nats.ClosedHandler(func(conn *nats.Conn) { shutOut(conn.LastError()) }),
	)...)
	if err != nil {
		l.end(err)
		return nil, context.Cause(l.alive)
	}
	l.js, err = jetstream.New(l.conn)
	return l, err
}

// allowSilence keeps the connection through so long a silence, until it is undone.
func (l *link) allowSilence(length time.Duration) (undo func()) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.silences = append(l.silences, length)
	return func() {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		at := slices.Index(l.silences, length)
		l.silences = slices.Delete(l.silences, at, at+1)
	}
}

func (l *link) longestSilence() time.Duration {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return slices.Max(l.silences)
}

// Dial is for NATS's client. The connection closes when the link ends, or has been
// silent for too long, which also frees any write that is stuck.
func (l *link) Dial(network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: DefaultLease}).DialContext(l.alive, network, address)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(l.alive)
	watched, interval := &watchedConn{Conn: conn, cancel: cancel}, l.ping/4
	go func() {
		defer conn.Close()
		for silence := time.Duration(0); silence <= l.longestSilence() && sleep(ctx, interval); {
			if silence += interval; watched.heard.Swap(false) {
				silence = 0
			}
		}
	}()
	return watched, nil
}

type watchedConn struct {
	net.Conn
	heard  atomic.Bool
	cancel context.CancelFunc
}

func (c *watchedConn) Read(data []byte) (int, error) {
	defer c.heard.Store(true)
	return c.Conn.Read(data)
}

func (c *watchedConn) Close() error {
	defer c.cancel()
	return c.Conn.Close()
}

func (l *link) close() {
	defer l.end(net.ErrClosed)
	defer time.AfterFunc(cleanupTimeout, func() { l.end(net.ErrClosed) }).Stop()
	l.cleanups.shut()
	_ = l.conn.FlushTimeout(time.Second) // farewells only spare others a wait
	l.conn.Close()
}
