package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/salvo/salvo/internal/remote"
)

// job is the owner's side of an offer.
type job struct {
	*owner
	id    string
	offer remote.Offer
	ctx   context.Context
	stop  context.CancelCauseFunc
	group sync.WaitGroup
	undo  []func()

	localError error

	mutex sync.Mutex
	scheduler
	tasks    map[int]*task // not yet answered
	nextTask int
	// These are written only by syncQueue. The consumer is empty until it exists.
	consumer   string
	generation int
}

// Open offers a job, until it is closed. It is for train and eval to call.
func (o *owner) Open(ctx context.Context, offer remote.Offer) (remote.Job, error) {
	j := &job{owner: o, id: newID(), offer: offer, scheduler: newScheduler(offer, o.link.log), tasks: map[int]*task{}}
	j.ctx, j.stop = context.WithCancelCause(o.link.alive)
	if err := j.start(ctx); err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

func (j *job) start(ctx context.Context) error {
	written, err := remote.Encode(jobSpec{j.offer, ownIdentity(), programDigests(j.offer.Programs), j.options.AllowMismatch})
	if err != nil {
		return err
	}
	for subject, handle := range map[string]handler{
		specSubject(j.id):      func([]byte) ([]byte, error) { return written, nil },
		heartbeatSubject(j.id): j.onHeartbeat,
		resultSubject(j.id):    j.onResult,
	} {
		stop, err := j.link.serve(j.ctx, route{subject, j.options.Lease}, handle)
		if err != nil {
			return err
		}
		j.undo = append(j.undo, stop)
	}
	refusals, err := j.link.conn.Subscribe(refusalSubject(j.id), j.onRefusal)
	if err != nil {
		return err
	}
	j.undo = append(j.undo, func() { _ = refusals.Unsubscribe() })
	if err := j.syncQueue(ctx, max(j.options.Lease, DefaultLease)); err != nil {
		return fmt.Errorf("making the job's queue: %w", err)
	}
	if err := j.startLocalWorker(); err != nil {
		return err
	}
	j.group.Go(j.syncLoop)
	j.group.Go(j.announceLoop)
	return nil
}

// startLocalWorker takes the offer from memory, so the programs that it runs are the user's own.
func (j *job) startLocalWorker() error {
	if j.options.Workers == 0 {
		return nil
	}
	host := remote.NewHost(j.options.Workers, j.offer.Programs)
	service, err := host.Open(j.offer)
	if err != nil {
		return err
	}
	local := &session{
		link: j.link, job: j.id, lease: j.options.Lease, parts: j.offer.Parts, service: service, local: true,
		self: heartbeat{Worker: newID(), Name: "this machine", Cores: host.Cores()},
	}
	j.localID = local.self.Worker
	j.group.Go(func() {
		j.localError = local.run(j.ctx)
		j.stop(j.localError)
	})
	return nil
}

func (j *job) announceLoop() {
	j.announce(false)
	for sleep(j.ctx, heartbeatInterval(j.options.Lease)) {
		j.announce(false)
		j.mutex.Lock()
		j.tick(time.Now(), j.options.Lease)
		j.mutex.Unlock()
	}
}

func (j *job) announce(over bool) {
	data, _ := json.Marshal(announcement{remote.Version, j.id, j.options.Lease, over})
	_ = j.link.conn.Publish(announceSubject, data) // another follows, or the workers give up by themselves
}

func (j *job) onHeartbeat(request []byte) ([]byte, error) {
	r, err := parseHeartbeat(request, j.offer.Parts)
	if err != nil {
		return nil, err
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	reply := j.heartbeat(r, time.Now())
	reply.Consumer = j.consumer
	return remote.Encode(reply)
}

func (j *job) onRefusal(m *nats.Msg) {
	var r refusal
	if err := json.Unmarshal(m.Data, &r); err != nil || !isName(r.Worker) {
		j.log.dropped(m.Subject, errors.New("it is not a worker's refusal"))
		return
	}
	j.log.warnf("worker %s is turned away: %s", r.Worker, r.Reason)
}

func (j *job) Cores() int {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return j.cores()
}

func (j *job) Close() error {
	j.stop(nil)
	j.group.Wait()
	j.announce(true)
	for _, undo := range j.undo {
		undo()
	}
	j.mutex.Lock()
	j.showRates(time.Now())
	j.mutex.Unlock()
	j.removeQueue()
	return j.localError
}
