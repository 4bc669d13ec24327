package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/salvo/salvo/internal/remote"
)

var errDismissed = errors.New("this worker is turned away")

// session is one worker's stay in one job. It ignores failures to acknowledge, as
// JetStream then delivers the message again.
type session struct {
	link     *link
	job      string
	lease    time.Duration
	parts    int
	service  remote.Service
	isOwners bool // it runs in the job's own process, and so never gives up on it
	self     report

	consumer atomic.Pointer[jetstream.Consumer]
	mutex    sync.Mutex
	leases   map[int]jetstream.Msg // the parts held
}

func (s *session) beat() time.Duration { return beatOf(s.lease) }

// run closes the service when the context ends, or the job's owner has gone.
func (s *session) run(ctx context.Context) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	var pullers sync.WaitGroup
	stop := func() {}
	defer func() {
		cancel()
		s.leave()
		pullers.Wait()
		stop()
		err = errors.Join(err, s.service.Close())
	}()
	s.leases = map[int]jetstream.Msg{}
	if s.parts == 0 {
		for range s.self.Cores + 1 { // one more covers the round trips
			pullers.Go(func() { s.pullTasks(ctx) })
		}
		return s.keepInTouch(ctx)
	}
	var turn sync.Mutex
	stop, err = s.link.serve(ctx, route{workerSubject(s.self.Worker), s.lease}, func(request []byte) ([]byte, error) {
		turn.Lock()
		defer turn.Unlock()
		return s.service.Serve(ctx, request)
	})
	if err != nil {
		return err
	}
	defer every(s.lease/4, s.renew)()
	return s.keepInTouch(ctx)
}

func (s *session) keepInTouch(ctx context.Context) error {
	for heardAt := time.Now(); ctx.Err() == nil; {
		reply, err := s.report(ctx)
		switch {
		case err != nil && ctx.Err() == nil && !s.isOwners && time.Since(heardAt) > s.lease:
			return errors.New("its owner does not answer")
		case err != nil:
			sleep(ctx, s.beat())
			continue
		case reply.Dismissal != "":
			return fmt.Errorf("%w: %s", errDismissed, oneLine(reply.Dismissal))
		}
		heardAt = time.Now()
		s.follow(ctx, reply.Consumer)
		if !s.settle(ctx, reply) {
			sleep(ctx, s.beat())
		}
	}
	return nil
}

func (s *session) report(ctx context.Context) (reply share, err error) {
	s.self.Held = slices.Sorted(maps.Keys(s.leases))
	request, err := remote.Encode(s.self)
	if err != nil {
		return reply, err
	}
	written, err := s.link.call(ctx, route{reportSubject(s.job), s.lease / 2}, request, false)
	if err != nil {
		return reply, err
	}
	if err := remote.Decode(written, &reply); err != nil {
		s.link.log.dropped(reportSubject(s.job), err)
		return reply, err
	}
	s.self.Taken = nil
	return reply, nil
}

// follow takes up the job's consumer, which changes if the server loses it.
func (s *session) follow(ctx context.Context, name string) {
	if current := s.consumer.Load(); !isID(name) || current != nil && (*current).CachedInfo().Name == name {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, s.lease/2)
	defer cancel()
	if consumer, err := s.link.js.Consumer(ctx, queueStream, name); err == nil {
		s.consumer.Store(&consumer)
	}
}

// settle gives back or takes parts to meet the quota. It reports whether the next
// report is due at once.
func (s *session) settle(ctx context.Context, reply share) bool {
	s.mutex.Lock()
	maps.DeleteFunc(s.leases, func(part int, _ jetstream.Msg) bool { return !slices.Contains(reply.Keep, part) })
	s.mutex.Unlock()
	switch quota := min(max(reply.Quota, 0), s.parts); {
	case len(s.leases) > quota:
		s.giveBack(quota)
		return true
	case len(s.leases) < quota:
		return s.takeParts(ctx, quota-len(s.leases))
	}
	return false
}

func (s *session) giveBack(keep int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, part := range slices.Sorted(maps.Keys(s.leases))[keep:] {
		_ = s.leases[part].Nak()
		delete(s.leases, part)
	}
}

func (s *session) takeParts(ctx context.Context, count int) bool {
	consumer := s.consumer.Load()
	if consumer == nil {
		return false
	}
	batch, err := (*consumer).Fetch(count, jetstream.FetchMaxWait(s.beat()))
	for err == nil {
		select {
		case <-ctx.Done():
			return true
		case m, more := <-batch.Messages():
			if !more {
				return batch.Error() == nil
			}
			s.hold(m)
		}
	}
	return false
}

func (s *session) hold(m jetstream.Msg) {
	part, err := numberOf(m)
	if err != nil || part >= s.parts {
		s.discard(m, errors.New("the job has no such part"))
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.leases[part], s.self.Taken = m, append(s.self.Taken, part)
}

func (s *session) renew() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, m := range s.leases {
		_ = m.InProgress()
	}
}

func (s *session) leave() {
	s.giveBack(0)
	if s.isOwners {
		return
	}
	s.self.Held, s.self.Taken, s.self.Leaving = nil, nil, true
	if request, err := remote.Encode(s.self); err == nil {
		_, _ = s.link.send(context.Background(), route{reportSubject(s.job), s.lease}, s.link.conn.NewInbox(), request, false)
	}
}

func numberOf(m jetstream.Msg) (int, error) {
	number, err := strconv.ParseUint(m.Subject()[strings.LastIndexByte(m.Subject(), '.')+1:], 10, 31)
	return int(number), err
}

func (s *session) discard(m jetstream.Msg, cause error) {
	s.link.log.dropped(m.Subject(), cause)
	_ = m.Term()
}
