package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
)

// inbox pulls messages from a job's queue. The client's own Fetch stops listening a second
// after its request expires, so on a slow link it drops a message that is on its way, which
// nobody then gets for a whole lease. An inbox keeps listening.
type inbox struct {
	conn         *nats.Conn
	subscription *nats.Subscription
	messages     chan *nats.Msg
}

func (l *link) newInbox() (_ *inbox, err error) {
	b := &inbox{conn: l.conn, messages: make(chan *nats.Msg, 256)}
	b.subscription, err = l.conn.ChanSubscribe(l.conn.NewInbox(), b.messages)
	return b, err
}

// hasLate reports whether an earlier pull has been answered since it returned.
func (b *inbox) hasLate() bool { return len(b.messages) > 0 }

// pull returns no message and no error if the queue has nothing for so long.
func (b *inbox) pull(ctx context.Context, consumer *string, wait time.Duration) (*nats.Msg, error) {
	const expired = "408"
	if !b.hasLate() {
		if consumer == nil {
			return nil, errors.New("the job has no consumer yet")
		}
		request := fmt.Appendf(nil, `{"batch":1,"expires":%d}`, wait)
		if err := b.conn.PublishRequest("$JS.API.CONSUMER.MSG.NEXT."+queueStream+"."+*consumer, b.subscription.Subject, request); err != nil {
			return nil, err
		}
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(2 * wait):
		return nil, nil
	case m := <-b.messages:
		switch status := m.Header.Get("Status"); {
		case m.Reply != "": // where to acknowledge it
			return m, nil
		case status != expired:
			return nil, fmt.Errorf("the server answered with the status %q", status)
		}
		return nil, nil
	}
}

// close hands back what has come and was not taken.
func (b *inbox) close() {
	_ = b.subscription.Unsubscribe()
	for b.hasLate() {
		_ = (<-b.messages).Nak()
	}
}
