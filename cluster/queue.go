package cluster

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/salvo/salvo/internal/remote"
)

// task waits for an answer.
type task struct {
	data    []byte
	results chan result
}

func (j *job) Do(ctx context.Context, data []byte, accept remote.Accept) error {
	t := &task{data, make(chan result, 1)}
	j.mutex.Lock()
	number := j.nextTask
	j.tasks[number], j.nextTask = t, number+1
	j.mutex.Unlock()
	defer func() {
		j.mutex.Lock()
		defer j.mutex.Unlock()
		delete(j.tasks, number)
	}()
	queuing, cancel := context.WithTimeout(ctx, j.options.Lease)
	defer cancel()
	_ = j.enqueue(queuing, number, data) // syncQueue sees to a failure
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-j.ctx.Done():
			return context.Cause(j.ctx)
		case r := <-t.results:
			if r.Fatal != "" {
				return errors.New(oneLine(r.Fatal))
			}
			units, err := 0, errors.New(r.Malformed)
			if r.Malformed == "" {
				units, err = accept(r.Answer)
			}
			j.mutex.Lock()
			if m := j.find(r.Worker); m != nil {
				j.record(m, units, err)
			} else if err != nil {
				j.log.dropped(resultSubject(j.id), err)
			}
			j.mutex.Unlock()
			if err == nil {
				return nil
			}
		}
	}
}

// onResult thanks a worker for a late or repeated result too, and passes on none of those.
func (j *job) onResult(request []byte) ([]byte, error) {
	var r result
	if err := remote.Decode(request, &r); err != nil {
		return nil, err
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if t := j.tasks[r.Task]; t != nil && j.dismissed[r.Worker] == "" {
		select {
		case t.results <- r:
		default:
		}
	}
	return nil, nil
}

// enqueue does nothing if the queue has that task or part.
func (j *job) enqueue(ctx context.Context, number int, data []byte) error {
	_, err := j.link.js.Publish(ctx, workSubject(j.id, strconv.Itoa(number)), data, jetstream.WithExpectLastSequencePerSubject(0))
	if hasCode(err, server.JSStreamWrongLastSequenceErrF, server.JSStreamWrongLastSequenceConstantErr) { // the second is a replicated stream's
		return nil
	}
	return err
}

func (j *job) syncLoop() {
	const usualFailures = 3 // while a server starts
	for failures := 0; sleep(j.ctx, 2*heartbeatInterval(j.options.Lease)); {
		err := retryWhileFull(j.ctx, j.options.Lease, "this job in the stream "+queueStream, func() error { return j.syncQueue(j.ctx, j.options.Lease) })
		if isFatal(err) {
			j.stop(err)
		} else if err == nil || !j.link.conn.IsConnected() {
			failures = 0
		} else if failures++; failures%heartbeatsPerLease == usualFailures {
			j.log.warnf("the job's queue cannot be reached: %v", err)
		}
	}
}

// syncQueue makes the queue hold every task that is unanswered and every part that
// nobody holds. They go missing if the server loses its store.
func (j *job) syncQueue(ctx context.Context, limit time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	stream, err := j.ensureStreams(ctx)
	if err != nil {
		return err
	}
	if err := j.ensureConsumer(ctx, stream); err != nil {
		return err
	}
	before := j.wanted()
	if len(before) == 0 {
		return nil
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(workSubject(j.id, "*")))
	if err != nil {
		return err
	}
	var group errgroup.Group
	for number, data := range j.wanted() {
		if _, was := before[number]; was && info.State.Subjects[workSubject(j.id, strconv.Itoa(number))] == 0 {
			group.Go(func() error { return j.enqueue(ctx, number, data) })
		}
	}
	return group.Wait()
}

func (j *job) wanted() map[int][]byte {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	wanted := map[int][]byte{}
	for number, t := range j.tasks {
		wanted[number] = t.data
	}
	for part, holder := range j.holders {
		if holder == nil {
			wanted[part] = nil
		}
	}
	return wanted
}

// ensureConsumer gives a lost consumer's successor a new name. Otherwise workers
// that acknowledge the old one's messages would touch others with the same numbers.
func (j *job) ensureConsumer(ctx context.Context, stream jetstream.Stream) error {
	if j.consumer != "" {
		if _, err := stream.Consumer(ctx, j.consumer); !errors.Is(err, jetstream.ErrConsumerNotFound) {
			return err
		}
		j.generation++
		j.setConsumer("")
	}
	name := j.id + "-" + strconv.Itoa(j.generation)
	_, err := stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: name, Description: j.offer.About, FilterSubject: workSubject(j.id, "*"),
		AckPolicy: jetstream.AckExplicitPolicy, AckWait: j.options.Lease, MaxAckPending: -1, MaxWaiting: 1 << 15,
		InactiveThreshold: cmp.Or(stream.CachedInfo().Config.ConsumerLimits.InactiveThreshold, storeAge+j.options.Lease),
	})
	if err == nil {
		j.setConsumer(name)
	}
	return err
}

func (j *job) setConsumer(name string) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.consumer = name
}

// removeQueue leaves to expiry what it cannot remove.
func (j *job) removeQueue() {
	ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
	defer cancel()
	if stream, err := j.link.js.Stream(ctx, queueStream); err == nil {
		_ = stream.DeleteConsumer(ctx, j.consumer)
		_ = stream.Purge(ctx, jetstream.WithPurgeSubject(workSubject(j.id, "*")))
	}
}
