package cluster

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// All jobs share one work queue and one object store. What a killed process leaves
// in them expires. A job puts back what expires too soon.
const (
	queueStream = "SALVO_WORK"
	queueAge    = time.Hour
	queueBytes  = 3 << 20 // some 15,000 tasks

	storeBucket   = "SALVO"
	storeStream   = "OBJ_" + storeBucket
	storeAge      = 15 * time.Minute
	storeBytes    = 4 << 30
	chunkSubjects = "$O." + storeBucket + ".C."
	metaSubjects  = "$O." + storeBucket + ".M."

	minStreamBytes = 16 << 10
)

// hasCode looks for both of the client's error types, as its object store reads through the older API.
func hasCode(err error, codes ...server.ErrorIdentifier) bool {
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		return slices.Contains(codes, server.ErrorIdentifier(refusal.ErrorCode))
	}
	refusal, ok := errors.AsType[*nats.APIError](err)
	return ok && slices.Contains(codes, server.ErrorIdentifier(refusal.ErrorCode))
}

// isFull holds if a stream, the account or the server is at one of its limits.
func isFull(err error) bool {
	return hasCode(err, server.JSStreamStoreFailedF, server.JSStreamMessageExceedsMaximumErr, server.JSStreamMaxStreamBytesExceeded,
		server.JSAccountResourcesExceededErr, server.JSInsufficientResourcesErr, server.JSMemoryResourcesExceededErr,
		server.JSStorageResourcesExceededErr, server.JSMaximumConsumersLimitErr, server.JSMaximumStreamsLimitErr)
}

// retryWhileFull gives others time to take out what they have put in, and then gives up for good.
func retryWhileFull(ctx context.Context, limit time.Duration, what string, try func() error) error {
	for began := time.Now(); ; {
		err := try()
		if !isFull(err) {
			return err
		}
		if time.Since(began) > limit {
			return fatalError{fmt.Errorf("the NATS server has had no room for %s for %v: raise the limits of that stream or of the account (%w)", what, limit, err)}
		}
		if !sleep(ctx, rand.N(4*heartbeatInterval(limit))) { // at random, or writers that fit one at a time would keep colliding
			return ctx.Err()
		}
	}
}

// ensureStreams leaves alone those that exist and can do the job, so that an operator
// can make them with replicas and limits.
func (o *owner) ensureStreams(ctx context.Context) (jetstream.Stream, error) {
	js, work := o.link.js, workSubject("*", "*")
	queue, err := o.ensureStream(ctx, queueStream, queueBytes, func(size int64, storage jetstream.StorageType) error {
		_, err := js.CreateStream(ctx, jetstream.StreamConfig{
			Name: queueStream, Subjects: []string{work}, Retention: jetstream.WorkQueuePolicy,
			MaxAge: queueAge, MaxBytes: size, Discard: jetstream.DiscardNew, Storage: storage,
		})
		return err
	})
	if err == nil {
		err = checkStream(queue.CachedInfo().Config, jetstream.WorkQueuePolicy, work)
	}
	if err != nil {
		return nil, err
	}
	store, err := o.ensureStream(ctx, storeStream, storeBytes, func(size int64, storage jetstream.StorageType) error {
		_, err := js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: storeBucket, TTL: storeAge, MaxBytes: size, Storage: storage})
		return err
	})
	if err != nil {
		return nil, err
	}
	return queue, checkStream(store.CachedInfo().Config, jetstream.LimitsPolicy, chunkSubjects+"*", metaSubjects+"*")
}

// ensureStream halves the size until the server can reserve it, as a client cannot read
// all the limits that apply. An account may also have memory alone.
func (o *owner) ensureStream(ctx context.Context, name string, largest int64, create func(int64, jetstream.StorageType) error) (jetstream.Stream, error) {
	stream, err := o.link.js.Stream(ctx, name)
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return stream, err
	}
	storages := []jetstream.StorageType{jetstream.FileStorage, jetstream.MemoryStorage}
	if o.server != nil {
		storages = storages[1:]
	}
sizing:
	for _, storage := range storages {
		for size := largest; size >= minStreamBytes; size /= 2 {
			if err = create(size, storage); !isFull(err) && !hasCode(err, server.JSClusterNoPeersErrF) {
				break sizing
			}
		}
	}
	stream, lookup := o.link.js.Stream(ctx, name) // another command may have made it first
	if lookup != nil && err != nil {
		return nil, fmt.Errorf("making the stream %s: %w", name, err)
	}
	return stream, lookup
}

func checkStream(config jetstream.StreamConfig, retention jetstream.RetentionPolicy, subjects ...string) error {
	unfit := func(format string, args ...any) error {
		return fatalError{fmt.Errorf("the stream %s %s: change it, or delete it and salvo will make it anew", config.Name, fmt.Sprintf(format, args...))}
	}
	for _, subject := range subjects {
		if !slices.ContainsFunc(config.Subjects, func(filter string) bool { return server.SubjectMatchesFilter(subject, filter) }) {
			return unfit("has the subjects %q, and needs %s", config.Subjects, subject)
		}
	}
	for _, subject := range []string{heartbeatSubject("*"), workerSubject("*")} { // the stream would answer these requests itself
		if slices.ContainsFunc(config.Subjects, func(filter string) bool { return server.SubjectsCollide(subject, filter) }) {
			return unfit("has the subjects %q, and must leave out %s", config.Subjects, subject)
		}
	}
	switch {
	case config.Retention != retention:
		return unfit("has the retention %v, and needs %v", config.Retention, retention)
	case config.Sealed || config.NoAck:
		return unfit("is sealed, or does not acknowledge messages")
	}
	return nil
}
