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

	"github.com/nats-io/nats.go"

	"github.com/salvo/salvo/internal/remote"
)

var errDismissed = errors.New("this worker is turned away")

// session is one worker's stay in one job. It ignores failures to acknowledge, as
// JetStream then delivers the message again.
type session struct {
	link    *link
	job     string
	lease   time.Duration
	parts   int
	service remote.Service
	local   bool // it runs in the job's own process, and so never gives up on it
	self    heartbeat

	consumer atomic.Pointer[string] // the name of the job's, which changes if the server loses it
	inbox    *inbox                 // for parts
	mutex    sync.Mutex
	leases   map[int]*nats.Msg // the parts held
}

func (s *session) beat() time.Duration { return heartbeatInterval(s.lease) }

// run closes the service when the context ends, or the job's owner has gone.
func (s *session) run(ctx context.Context) (err error) {
	defer s.link.allowSilence(s.lease)()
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
	s.leases = map[int]*nats.Msg{}
	if s.parts == 0 {
		for range s.self.Cores + 1 { // one more covers the round trips
			pullers.Go(func() { s.pullTasks(ctx) })
		}
		return s.heartbeatLoop(ctx)
	}
	if s.inbox, err = s.link.newInbox(); err != nil {
		return err
	}
	defer s.inbox.close()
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
	return s.heartbeatLoop(ctx)
}

func (s *session) heartbeatLoop(ctx context.Context) error {
	for lastSeen := time.Now(); ctx.Err() == nil; {
		reply, err := s.heartbeat(ctx)
		switch {
		case err != nil && ctx.Err() == nil && !s.local && time.Since(lastSeen) > s.lease:
			return errors.New("its owner does not answer")
		case err != nil:
			sleep(ctx, s.beat())
			continue
		case reply.Dismissal != "":
			return fmt.Errorf("%w: %s", errDismissed, oneLine(reply.Dismissal))
		}
		lastSeen = time.Now()
		if isID(reply.Consumer) {
			s.consumer.Store(&reply.Consumer)
		}
		if s.parts == 0 || !s.meetQuota(ctx, reply) {
			sleep(ctx, s.beat())
		}
	}
	return nil
}

func (s *session) heartbeat(ctx context.Context) (reply assignment, err error) {
	s.self.Held = slices.Sorted(maps.Keys(s.leases))
	request, err := remote.Encode(s.self)
	if err != nil {
		return reply, err
	}
	written, err := s.link.call(ctx, route{heartbeatSubject(s.job), s.lease / 2}, request, false)
	if err != nil {
		return reply, err
	}
	if err := remote.Decode(written, &reply); err != nil {
		s.link.log.dropped(heartbeatSubject(s.job), err)
		return reply, err
	}
	s.self.Taken = nil
	return reply, nil
}

// meetQuota gives back or takes parts. It reports whether the next heartbeat is due at once.
func (s *session) meetQuota(ctx context.Context, reply assignment) bool {
	s.mutex.Lock()
	maps.DeleteFunc(s.leases, func(part int, _ *nats.Msg) bool { return !slices.Contains(reply.Keep, part) })
	s.mutex.Unlock()
	switch quota := min(max(reply.Quota, 0), s.parts); {
	case len(s.leases) > quota:
		s.release(quota)
		return true
	case len(s.leases) < quota || s.inbox.hasLate():
		return s.takeParts(ctx, quota)
	}
	return false
}

func (s *session) release(keep int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, part := range slices.Sorted(maps.Keys(s.leases))[keep:] {
		_ = s.leases[part].Nak()
		delete(s.leases, part)
	}
}

// takeParts stops in time for the next heartbeat.
func (s *session) takeParts(ctx context.Context, quota int) bool {
	for began := time.Now(); (len(s.leases) < quota || s.inbox.hasLate()) && time.Since(began) < s.beat(); {
		m, err := s.inbox.pull(ctx, s.consumer.Load(), s.beat())
		if m == nil {
			return err == nil
		}
		s.hold(m)
	}
	return true
}

func (s *session) hold(m *nats.Msg) {
	part, err := numberOf(m)
	if err != nil || part >= s.parts {
		s.link.log.dropped(m.Subject, errors.New("the job has no such part"))
		_ = m.Term()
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
	s.release(0)
	if s.local {
		return
	}
	s.self.Held, s.self.Taken, s.self.Leaving = nil, nil, true
	if request, err := remote.Encode(s.self); err == nil {
		_, _ = s.link.send(context.Background(), route{heartbeatSubject(s.job), s.lease}, s.link.conn.NewInbox(), request, false)
	}
}

func numberOf(m *nats.Msg) (int, error) {
	number, err := strconv.ParseUint(m.Subject[strings.LastIndexByte(m.Subject, '.')+1:], 10, 31)
	return int(number), err
}
