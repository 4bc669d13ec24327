package cluster

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// cleanupTimeout is how long an exit waits for the removal of what would expire in any case.
const cleanupTimeout = 5 * time.Second

// withStore allows for a network as slow as a megabyte a second.
func (l *link) withStore(ctx context.Context, size int, timeout time.Duration, do func(context.Context, jetstream.ObjectStore) error) error {
	what := fmt.Sprintf("an object of %d bytes in the object store %s", size, storeBucket)
	err := retryWhileFull(ctx, timeout, what, func() error {
		ctx, cancel := context.WithTimeout(ctx, timeout+time.Duration(size)*time.Microsecond)
		defer cancel()
		store, err := l.js.ObjectStore(ctx, storeBucket)
		if err != nil {
			return err
		}
		return do(ctx, store)
	})
	if err != nil && !isFatal(err) && ctx.Err() == nil && l.conn.IsConnected() {
		l.log.warnf("could not transfer %s: %v", what, err)
	}
	return err
}

func (l *link) put(ctx context.Context, data []byte, timeout time.Duration) (name string, err error) {
	err = l.withStore(ctx, len(data), timeout, func(ctx context.Context, store jetstream.ObjectStore) error {
		name = newID()
		_, err := store.Put(ctx, jetstream.ObjectMeta{Name: name, Opts: &jetstream.ObjectMetaOptions{ChunkSize: uint32(l.pieceSize())}}, bytes.NewReader(data))
		if err != nil { // its description may have fitted where its chunks did not
			l.remove(name)
		}
		return err
	})
	return name, err
}

// take reads an object and removes it, as each has one reader.
func (l *link) take(ctx context.Context, name string, size int, timeout time.Duration) ([]byte, error) {
	defer l.remove(name)
	var data []byte
	err := l.withStore(ctx, size, timeout, func(ctx context.Context, store jetstream.ObjectStore) error {
		object, err := store.Get(ctx, name)
		if err != nil {
			return err
		}
		read := make(chan error, 1)
		go func() { // a read heeds only the context's deadline
			defer object.Close()
			var err error
			if data, err = io.ReadAll(io.LimitReader(object, int64(size)+1)); err == nil && len(data) != size {
				err = fmt.Errorf("it has %d bytes", len(data))
			}
			read <- err
		}()
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err = <-read:
			return err
		}
	})
	if err != nil {
		return nil, err
	}
	return data, nil
}

// remove works in the background. If it fails, the object expires. The store's own Delete
// will not do: it writes a marker first, and so fails on a full store.
func (l *link) remove(name string) {
	l.cleanups.start(func() {
		ctx, cancel := context.WithTimeout(l.alive, maxLease)
		defer cancel()
		store, err := l.js.ObjectStore(ctx, storeBucket)
		if err != nil {
			return
		}
		info, err := store.GetInfo(ctx, name)
		if err != nil || !isID(info.NUID) {
			return
		}
		if stream, err := l.js.Stream(ctx, storeStream); err == nil {
			_ = stream.Purge(ctx, jetstream.WithPurgeSubject(chunkSubjects+info.NUID))
			_ = stream.Purge(ctx, jetstream.WithPurgeSubject(metaSubjects+base64.URLEncoding.EncodeToString([]byte(name))))
		}
	})
}
