package cluster

import (
	"context"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/salvo/salvo/internal/remote"
)

// pullTasks does one task after another.
func (s *session) pullTasks(ctx context.Context) {
	box, err := s.link.newInbox()
	if err != nil { // the link has ended, and the session will
		return
	}
	defer box.close()
	for ctx.Err() == nil {
		consumer := s.consumer.Load()
		if consumer == nil {
			sleep(ctx, 10*time.Millisecond) // the first heartbeat is on its way
		} else if m, err := box.pull(ctx, consumer, heartbeatsPerLease/4*s.beat()); m != nil {
			s.doTask(ctx, m)
		} else if err != nil {
			sleep(ctx, s.beat())
		}
	}
}

// doTask acknowledges a task only once the job's owner has its result.
func (s *session) doTask(ctx context.Context, m *nats.Msg) {
	defer every(s.lease/4, func() { _ = m.InProgress() })()
	r := result{Worker: s.self.Worker}
	var err error
	if r.Task, err = numberOf(m); err != nil {
		s.link.log.dropped(m.Subject, err)
		_ = m.Term()
		return
	}
	if r.Answer, err = s.service.Serve(ctx, m.Data); err != nil {
		r.Answer, r.Malformed = nil, "it refused the task: "+oneLine(err.Error())
	}
	if err = ctx.Err(); err == nil {
		err = s.deliver(ctx, r)
	}
	if isFatal(err) {
		err = s.deliver(ctx, result{Worker: r.Worker, Task: r.Task, Fatal: err.Error()})
	}
	if err != nil {
		_ = m.Nak()
		return
	}
	_ = m.Ack()
}

// deliver stores a result of several pieces, which would mix with other workers'.
func (s *session) deliver(ctx context.Context, r result) error {
	request, err := remote.Encode(r)
	if err == nil {
		_, err = s.link.call(ctx, route{resultSubject(s.job), s.lease}, request, len(request) > s.link.pieceSize())
	}
	return err
}
