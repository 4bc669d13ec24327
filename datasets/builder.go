package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/gofrs/flock"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/ordered"
	"github.com/salvo/salvo/internal/workdir"
)

// firstPartBytes is the size, uncompressed, of a builder's first pair of files.
// Each later pair is as large as all before it, up to the writer's own limit, so
// a full disk or a kill early on still leaves half of the games.
const firstPartBytes = 2 << 20

// Builder makes a dataset from episodes that it encodes in parallel and writes in
// order. It serves one goroutine.
type Builder struct {
	dir      string
	lock     *flock.Flock
	writer   *Writer
	encoders []*Encoder // one for each slot of the queue
	queue    *ordered.Queue[encoded]

	flushed, added float64 // bytes, uncompressed
}

// NewBuilder starts a dataset, as [Create] does. Judge sees the outcome of each
// episode in order, and returns the error that should stop the work, if any.
func NewBuilder(dir string, options Options, judge func(error) error) (*Builder, error) {
	return openBuilder(dir, options, judge, func(*Builder) (Position, error) {
		if err := checkEmpty(dir); err != nil {
			return Position{}, err
		}
		return Position{}, removeManifest(dir)
	})
}

// openBuilder locks the folder, and then asks prepare where to go on from.
func openBuilder(dir string, options Options, judge func(error) error, prepare func(*Builder) (Position, error)) (b *Builder, err error) {
	b = &Builder{dir: dir}
	if b.encoders, err = newEncoders(options); err != nil {
		return nil, err
	}
	b.queue = ordered.New(len(b.encoders), func(made encoded) error {
		if made.later != nil {
			debug.FreeOSMemory() // the last large one is garbage by now
			made = made.later()
		}
		if err := judge(made.err); err != nil || made.err != nil {
			return err
		}
		return b.write(made.episode)
	})
	if err = checkPlace(dir); err == nil {
		err = os.MkdirAll(dir, 0o777)
	}
	if err == nil {
		b.lock, err = workdir.Lock(dir, "writer of datasets")
	}
	if err != nil {
		return nil, err
	}
	position, err := prepare(b)
	if err == nil {
		b.writer, err = resume(dir, options, position)
	}
	if err != nil {
		return nil, errors.Join(err, b.unlock())
	}
	return b, nil
}

func (b *Builder) unlock() error {
	_ = os.Remove(b.lock.Path()) // a finished dataset has no use for it
	return b.lock.Unlock()
}

// Add starts on the episode of a record. The name is for errors, and the source
// is the file that the record comes from, if any.
func (b *Builder) Add(name, source string, read func() (*env.Record, error)) error {
	return b.queue.Go(func(slot int) encoded {
		record, err := read()
		if err != nil {
			return encoded{err: err}
		}
		encode := func() encoded {
			e, err := b.encoders[slot].Encode(record, nil)
			if err != nil {
				return encoded{err: fmt.Errorf("%s: %w", name, err)}
			}
			e.Source = strings.ToValidUTF8(filepath.ToSlash(source), "\uFFFD")
			return encoded{episode: e}
		}
		if b.encoders[slot].size(record) > ordered.LargeJob {
			return encoded{later: encode}
		}
		return encode()
	})
}

func (b *Builder) write(e *Episode) error {
	err := b.writer.Add(e)
	if err == nil && b.endsPart(&e.Info) {
		_, err = b.writer.flush()
	}
	return err
}

// endsPart counts an episode, and reports whether it is the last of its files.
func (b *Builder) endsPart(i *Info) bool {
	if b.added += float64(float64(i.Rows) * i.rowBytes()); b.added < max(firstPartBytes, 2*b.flushed) {
		return false
	}
	b.flushed = b.added
	return true
}

// Close keeps the episodes that are done, even if the work has ended in a failure.
// It returns how many the dataset holds, and that failure or its own.
func (b *Builder) Close(failure error) (episodes int, err error) {
	failure = cmp.Or(failure, b.queue.Wait())
	kept, _ := b.writer.flush() // Close returns the same error
	failure = cmp.Or(failure, b.writer.Close())
	if kept.Episodes == 0 {
		failure = cmp.Or(failure, removeManifest(b.dir))
	}
	return kept.Episodes, cmp.Or(failure, b.unlock())
}

func removeManifest(dir string) error {
	if err := os.Remove(filepath.Join(dir, manifestFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Convert adds all of a dataset. Weights gives each episode's new reward weights. An
// episode is replayed only if they, or the builder's encoding, call for it, or if its
// observations are not stored.
func (b *Builder) Convert(from *Reader, weights func(*Info) (map[string]float64, error)) error {
	return from.each(func(e *Episode) error {
		reward, err := weights(&e.Info)
		if err != nil {
			return fmt.Errorf("episode %d: %w", e.Number, err)
		}
		return b.queue.GoHolding(e.Size(), func(slot int) (made encoded) {
			made.episode, made.err = b.encoders[slot].convert(e, reward)
			return made
		})
	})
}

func (c *Encoder) convert(e *Episode, reward map[string]float64) (_ *Episode, err error) {
	if config := c.config; !maps.Equal(reward, config.Reward) {
		config.Reward = reward
		if c, err = NewEncoder(config); err != nil {
			return nil, fmt.Errorf("episode %d: %w", e.Number, err)
		}
	}
	if c.fits(&e.Info) && e.absent == nil {
		return e, nil
	}
	return c.Recode(e)
}
