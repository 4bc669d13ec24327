package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
)

// malformedError is a message that one side could make no sense of, as opposed to
// one that was lost.
type malformedError struct{ error }

// fatalError is a refusal by the server that trying again will not change. It ends the job.
type fatalError struct{ error }

func isFatal(err error) bool {
	_, fatal := errors.AsType[fatalError](err)
	return fatal
}

// pieceSize leaves room for the header.
func (l *link) pieceSize() int {
	const largest, header = 512 << 10, 256
	return min(largest, max(int(l.conn.MaxPayload())-header, header))
}

// route is where requests go, and how long a silence means that one is lost.
type route struct {
	subject string
	timeout time.Duration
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
		waiting, cancel := context.WithTimeout(ctx, to.timeout)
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
		case f.kind == fatal:
			return nil, fatalError{errors.New(oneLine(string(f.data)))}
		case f.kind == lost:
			return nil, errors.New("the request was lost")
		default:
			return l.contents(ctx, f, to.timeout)
		}
	}
}

// send returns the name of the object that holds the data, if one does.
func (l *link) send(ctx context.Context, to route, reply string, data []byte, store bool) (object string, err error) {
	size := l.pieceSize()
	if store || len(data) > min(maxFramedBytes, maxFrames*size) {
		if object, err = l.put(ctx, data, to.timeout); err != nil {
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

func (l *link) contents(ctx context.Context, f frame, timeout time.Duration) ([]byte, error) {
	if f.kind == stored {
		return l.take(ctx, string(f.data), f.total, timeout)
	}
	return f.data, nil
}

// handler answers a request. Its error means that the request was malformed.
type handler func(request []byte) ([]byte, error)

// serve answers each request on a goroutine of its local. The function that it returns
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

// answer tells the caller why there is no reply, to spare it the wait.
func (l *link) answer(ctx context.Context, at route, inbox string, f frame, handle handler) {
	say := func(kind, text string) {
		_ = l.conn.PublishMsg(frame{kind: kind, data: []byte(text)}.message(inbox, ""))
	}
	defer every(at.timeout/4, func() { say(working, "") })()
	var reply []byte
	request, err := l.contents(ctx, f, at.timeout)
	if err == nil {
		if reply, err = handle(request); err != nil && ctx.Err() == nil {
			l.log.dropped(at.subject, err)
			say(refused, oneLine(err.Error()))
			return
		}
		if err = ctx.Err(); err == nil { // otherwise the work may have been cut short
			_, err = l.send(ctx, route{inbox, at.timeout}, "", reply, false)
		}
	}
	if isFatal(err) {
		say(fatal, oneLine(err.Error()))
	} else if err != nil {
		say(lost, "")
	}
}
