package cluster

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/salvo/salvo/internal/remote"
)

// pullTasks does one task after another.
func (s *session) pullTasks(ctx context.Context) {
	for ctx.Err() == nil {
		consumer := s.consumer.Load()
		if consumer == nil {
			sleep(ctx, 10*time.Millisecond) // the first report is on its way
			continue
		}
		waiting, cancel := context.WithTimeout(ctx, beatsInLease/2*s.beat()) // the consumer may change
		m, err := (*consumer).Next(jetstream.FetchContext(waiting))
		cancel()
		if err == nil {
			s.doTask(ctx, m)
		} else if !errors.Is(err, nats.ErrTimeout) {
			sleep(ctx, s.beat())
		}
	}
}

// doTask acknowledges a task only once the job's owner has its result.
func (s *session) doTask(ctx context.Context, m jetstream.Msg) {
	defer every(s.lease/4, func() { _ = m.InProgress() })()
	r := result{Worker: s.self.Worker}
	var err error
	if r.Task, err = numberOf(m); err == nil {
		r.Answer, err = s.service.Serve(ctx, m.Data())
	}
	if err != nil {
		s.discard(m, err)
		return
	}
	if ctx.Err() != nil || s.deliver(ctx, r) != nil {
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
