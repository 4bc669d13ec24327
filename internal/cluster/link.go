package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// link is a connection to NATS that carries requests and replies of any size.
type link struct {
	conn *nats.Conn
	js   jetstream.JetStream
	log  *logger
	// alive ends once the connection is closed for good.
	alive   context.Context
	tidying gate
}

// malformedError is a message that one side could make no sense of, as opposed to
// one that was lost.
type malformedError struct{ error }

func connect(servers string, log *logger, options ...nats.Option) (*link, error) {
	alive, end := context.WithCancelCause(context.Background())
	conn, err := nats.Connect(servers, append(options,
		nats.Name("salvo"), nats.Timeout(DefaultLease), nats.SyncQueueLen(2*mostFrames),
		nats.MaxReconnects(-1), nats.ReconnectWait(250*time.Millisecond), nats.PingInterval(DefaultLease), nats.MaxPingsOutstanding(2),
		nats.ReconnectBufSize(-1), // what cannot be sent now would be stale later
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(*nats.Conn, error) { log.printf("lost the connection to the NATS server, and will keep trying") }),
		nats.ReconnectHandler(func(*nats.Conn) { log.printf("connected again") }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.troublef("%v", err) }),
		nats.ClosedHandler(func(conn *nats.Conn) { end(fmt.Errorf("the NATS server has shut us out: %w", conn.LastError())) }),
	)...)
	if err != nil {
		end(err)
		return nil, err
	}
	js, err := jetstream.New(conn)
	return &link{conn: conn, js: js, log: log, alive: alive}, err
}

// connectUnlessStopped does not wait out a server that is silent, as NATS's client would.
func connectUnlessStopped(ctx context.Context, servers string, log *logger, options ...nats.Option) (*link, error) {
	type outcome struct {
		link *link
		err  error
	}
	done := make(chan outcome)
	go func() {
		l, err := connect(servers, log, options...)
		select {
		case done <- outcome{l, err}:
		case <-ctx.Done():
			if l != nil {
				l.close()
			}
		}
	}()
	select {
	case got := <-done:
		return got.link, got.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *link) close() {
	defer time.AfterFunc(tidyTime, l.conn.Close).Stop() // this ends any tidying that is stuck
	l.tidying.shut()
	_ = l.conn.FlushTimeout(time.Second) // farewells only spare others a wait
	l.conn.Close()
}

// pieceSize leaves room for the header.
func (l *link) pieceSize() int {
	const largest, header = 512 << 10, 256
	return min(largest, max(int(l.conn.MaxPayload())-header, header))
}

// route is where requests go, and how long a silence means that one is lost.
type route struct {
	subject  string
	patience time.Duration
}

// call returns the reply to a request. It waits for as long as the other side says
// that it is working.
func (l *link) call(ctx context.Context, to route, request []byte, store bool) (_ []byte, err error) {
	replies, err := l.conn.SubscribeSync(l.conn.NewInbox())
	if err != nil {
		return nil, err
	}
	defer func() { _ = replies.Unsubscribe() }() // it fails only with the connection
	object, err := l.send(ctx, to, replies.Subject, request, store)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil && object != "" { // it may have had no reader
			l.remove(object)
		}
	}()
	var pieces assembly
	for {
		waiting, cancel := context.WithTimeout(ctx, to.patience)
		m, err := replies.NextMsgWithContext(waiting)
		cancel()
		if err != nil {
			return nil, err
		}
		switch f, whole, err := pieces.add(m); {
		case err != nil:
			return nil, malformedError{err}
		case !whole || f.kind == working:
		case f.kind == refused:
			return nil, malformedError{fmt.Errorf("the request was refused: %s", f.data)}
		case f.kind == lost:
			return nil, errors.New("the request was lost")
		default:
			return l.contents(ctx, f, to.patience)
		}
	}
}

// send returns the name of the object that holds the data, if one does.
func (l *link) send(ctx context.Context, to route, reply string, data []byte, store bool) (object string, err error) {
	size := l.pieceSize()
	if store || len(data) > min(largestRun, mostFrames*size) {
		if object, err = l.put(ctx, data, to.patience); err != nil {
			return "", err
		}
		return object, l.conn.PublishMsg(frame{kind: stored, total: len(data), data: []byte(object)}.message(to.subject, reply))
	}
	for offset := 0; ; offset += size {
		end := min(offset+size, len(data))
		if err := l.conn.PublishMsg(frame{piece, offset, len(data), data[offset:end]}.message(to.subject, reply)); err != nil || end == len(data) {
			return "", err
		}
	}
}

func (l *link) contents(ctx context.Context, f frame, patience time.Duration) ([]byte, error) {
	if f.kind == stored {
		return l.take(ctx, string(f.data), f.total, patience)
	}
	return f.data, nil
}

// handler answers a request. Its error means that the request was malformed.
type handler func(request []byte) ([]byte, error)

// serve answers each request on a goroutine of its own. The function that it returns
// stops that, and waits for those under way.
func (l *link) serve(ctx context.Context, at route, handle handler) (stop func(), err error) {
	var pieces assembly
	var answers gate
	requests, err := l.conn.Subscribe(at.subject, func(m *nats.Msg) {
		f, whole, err := pieces.add(m)
		if whole && (m.Reply == "" || f.kind != piece && f.kind != stored) {
			err = errors.New("it is not a request")
		}
		if err != nil {
			l.log.dropped(at.subject, err)
		} else if whole {
			answers.start(func() { l.answer(ctx, at, m.Reply, f, handle) })
		}
	})
	return func() {
		_ = requests.Unsubscribe()
		answers.shut()
	}, err
}

// answer ignores a failure to send, which the caller takes as a lost request.
func (l *link) answer(ctx context.Context, at route, inbox string, f frame, handle handler) {
	say := func(kind, text string) {
		_ = l.conn.PublishMsg(frame{kind: kind, data: []byte(text)}.message(inbox, ""))
	}
	defer every(at.patience/4, func() { say(working, "") })()
	request, err := l.contents(ctx, f, at.patience)
	if err != nil {
		say(lost, "")
		return
	}
	switch reply, err := handle(request); {
	case ctx.Err() != nil: // the work may have been cut short
		say(lost, "")
	case err != nil:
		l.log.dropped(at.subject, err)
		say(refused, oneLine(err.Error()))
	default:
		_, _ = l.send(ctx, route{inbox, at.patience}, "", reply, false)
	}
}
