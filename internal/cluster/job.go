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
	*Cluster
	id    string
	offer remote.Offer
	ctx   context.Context
	stop  context.CancelCauseFunc
	group sync.WaitGroup
	undo  []func()

	own      *session // nil unless this process joins in
	ownError error

	mutex sync.Mutex
	roster
	tasks    map[int]*task // not yet answered
	nextTask int
	// These are written only by mendQueue. The consumer is empty until it exists.
	consumer   string
	generation int
}

// Open offers a job, until it is closed. It is for train and eval to call.
func (c *Cluster) Open(ctx context.Context, offer remote.Offer) (remote.Job, error) {
	j := &job{Cluster: c, id: newID(), offer: offer, roster: newRoster(offer, c.link.log), tasks: map[int]*task{}}
	j.ctx, j.stop = context.WithCancelCause(c.link.alive)
	if err := j.start(ctx); err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

func (j *job) start(ctx context.Context) error {
	written, err := remote.Encode(terms{j.offer, ownIdentity(), j.options.AllowMismatch})
	if err != nil {
		return err
	}
	for subject, handle := range map[string]handler{
		termsSubject(j.id):  func([]byte) ([]byte, error) { return written, nil },
		reportSubject(j.id): j.onReport,
		resultSubject(j.id): j.onResult,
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
	if err := j.mendQueue(ctx, max(j.options.Lease, DefaultLease)); err != nil {
		return fmt.Errorf("making the job's queue: %w", err)
	}
	if err := j.joinIn(); err != nil {
		return err
	}
	j.group.Go(j.keepQueue)
	j.group.Go(j.keepTime)
	return nil
}

// joinIn takes the offer from memory, so the programs that it runs are the user's own.
func (j *job) joinIn() error {
	if j.options.Workers == 0 {
		return nil
	}
	host := remote.NewHost(j.options.Workers, j.offer.Programs)
	service, err := host.Open(j.offer)
	if err != nil {
		return err
	}
	j.own = &session{
		link: j.link, job: j.id, lease: j.options.Lease, parts: j.offer.Parts, service: service, isOwners: true,
		self: report{Worker: newID(), Name: "this machine", Cores: host.Cores()},
	}
	j.ownID = j.own.self.Worker
	j.group.Go(func() {
		j.ownError = j.own.run(j.ctx)
		j.stop(j.ownError)
	})
	return nil
}

func (j *job) keepTime() {
	j.announce(false)
	for sleep(j.ctx, beatOf(j.options.Lease)) {
		j.announce(false)
		j.mutex.Lock()
		j.review(time.Now(), j.options.Lease)
		j.mutex.Unlock()
	}
}

func (j *job) announce(over bool) {
	data, _ := json.Marshal(notice{remote.Version, j.id, j.options.Lease, over})
	_ = j.link.conn.Publish(noticeSubject, data) // another follows, or the workers give up by themselves
}

func (j *job) onReport(request []byte) ([]byte, error) {
	r, err := parseReport(request, j.offer.Parts)
	if err != nil {
		return nil, err
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	reply := j.hear(r, time.Now())
	reply.Consumer = j.consumer
	return remote.Encode(reply)
}

func (j *job) onRefusal(m *nats.Msg) {
	var r refusal
	if err := json.Unmarshal(m.Data, &r); err != nil || !isName(r.Worker) {
		j.log.dropped(m.Subject, errors.New("it is not a worker's refusal"))
		return
	}
	j.log.troublef("worker %s is turned away: %s", r.Worker, r.Reason)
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
	return j.ownError
}
