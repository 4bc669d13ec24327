package cluster

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// All jobs share one work queue and one object store. What a killed process leaves
// in them expires. A job puts back what expires too soon.
const (
	queueStream = "SALVO_WORK"
	queueAge    = time.Hour
	storeBucket = "SALVO"
	storeStream = "OBJ_" + storeBucket
	storeAge    = 15 * time.Minute
)

// ensureStreams leaves alone those that exist, so that an operator can make them
// with replicas and limits.
func (c *Cluster) ensureStreams(ctx context.Context) (queue jetstream.Stream, err error) {
	js, storage := c.link.js, jetstream.FileStorage
	if c.server != nil {
		storage = jetstream.MemoryStorage
	}
	if _, err = js.ObjectStore(ctx, storeBucket); errors.Is(err, jetstream.ErrBucketNotFound) {
		_, err = js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: storeBucket, TTL: storeAge, Storage: storage})
	}
	if err != nil {
		return nil, err
	}
	if queue, err = js.Stream(ctx, queueStream); !errors.Is(err, jetstream.ErrStreamNotFound) {
		return queue, err
	}
	return js.CreateStream(ctx, jetstream.StreamConfig{
		Name: queueStream, Subjects: []string{workSubject("*", "*")}, Retention: jetstream.WorkQueuePolicy, MaxAge: queueAge, Storage: storage,
	})
}

// transferring allows for a network as slow as a megabyte a second.
func transferring(ctx context.Context, size int, patience time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, patience+time.Duration(size)*time.Microsecond)
}

func (l *link) put(ctx context.Context, data []byte, patience time.Duration) (name string, err error) {
	limited, cancel := transferring(ctx, len(data), patience)
	defer cancel()
	store, err := l.js.ObjectStore(limited, storeBucket)
	if err == nil {
		name = newID()
		_, err = store.Put(limited, jetstream.ObjectMeta{Name: name, Opts: &jetstream.ObjectMetaOptions{ChunkSize: uint32(l.pieceSize())}}, bytes.NewReader(data))
	}
	if err != nil && ctx.Err() == nil && l.conn.IsConnected() {
		l.log.troublef("could not put %d bytes in the object store: %v", len(data), err)
	}
	return name, err
}

// take reads an object and removes it, as each has one reader.
func (l *link) take(ctx context.Context, name string, size int, patience time.Duration) ([]byte, error) {
	ctx, cancel := transferring(ctx, size, patience)
	defer cancel()
	store, err := l.js.ObjectStore(ctx, storeBucket)
	if err != nil {
		return nil, err
	}
	defer l.remove(name)
	object, err := store.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	var data []byte
	read := make(chan error, 1)
	go func() { // a read heeds only the context's deadline
		defer object.Close()
		var err error
		data, err = io.ReadAll(io.LimitReader(object, int64(size)+1))
		read <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err = <-read:
	}
	if err == nil && len(data) != size {
		err = fmt.Errorf("the object does not have %d bytes", size)
	}
	return data, err
}

// remove works in the background, and also purges the marker that Delete leaves. If it
// fails, the object expires.
func (l *link) remove(name string) {
	l.tidying.start(func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		store, err := l.js.ObjectStore(ctx, storeBucket)
		if err != nil || store.Delete(ctx, name) != nil {
			return
		}
		if stream, err := l.js.Stream(ctx, storeStream); err == nil {
			_ = stream.Purge(ctx, jetstream.WithPurgeSubject("$O."+storeBucket+".M."+base64.URLEncoding.EncodeToString([]byte(name))))
		}
	})
}

// tidyTime is how long an exit waits for the removal of what would expire in any case.
const tidyTime = 5 * time.Second
