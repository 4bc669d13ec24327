package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/runfolder"
)

// A pair of files is completed once its steps reach either size.
const (
	partBytes   = 64 << 20
	partBatches = 256
)

var errClosed = errors.New("the dataset is closed")

// Options describe a dataset.
type Options struct {
	// Env gives the game, encoding and symmetry that all episodes share.
	Env    env.Config
	Format Format // Arrow if empty
}

// Position is a point that [Resume] can return to. The zero Position is that of
// an empty dataset.
type Position struct {
	Episodes int `json:"episodes"`
}

// Writer adds episodes to a dataset, with two open files and a few megabytes of
// memory. It serves one goroutine.
//
// Files appear only when they are whole, a steps file and then its episodes
// file. After a failure both tables hold the same episodes, every one up to the
// last Flush among them, and all further calls return the error.
type Writer struct {
	shared          Info
	steps, episodes tableWriter
	added, durable  int
	durableBytes    int64
	err             error
}

// Create starts a dataset in a folder, which it makes if need be. If the folder
// holds a dataset already, the error wraps [fs.ErrExist].
func Create(dir string, options Options) (*Writer, error) {
	w, err := newWriter(dir, options)
	if err != nil {
		return nil, err
	}
	if runfolder.IsRun(dir) {
		return nil, fmt.Errorf("%s holds a training run, which has a dataset of its own: choose another folder", dir)
	}
	if name := filepath.Base(filepath.Clean(dir)); (name == stepsTable || name == episodesTable) && isFolder(filepath.Join(dir, "..", episodesTable)) {
		return nil, fmt.Errorf("%s is a table of another dataset: choose another folder", dir)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	if len(wholeTables(dir, episodesTable)) > 0 {
		err = fs.ErrExist
	} else if err = os.Mkdir(w.steps.folder, 0o777); err == nil {
		if err = os.Mkdir(w.episodes.folder, 0o777); err != nil {
			_ = os.Remove(w.steps.folder)
		}
	}
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s holds a dataset (%w): choose another folder", dir, fs.ErrExist)
	}
	if err != nil {
		return nil, err
	}
	return w, nil
}

func newWriter(dir string, options Options) (*Writer, error) {
	format, err := ParseFormat(string(cmp.Or(options.Format, Arrow)))
	if err != nil {
		return nil, err
	}
	encoder, err := NewEncoder(options.Env)
	if err != nil {
		return nil, err
	}
	table := func(name string, columns []column) tableWriter {
		return tableWriter{
			folder: filepath.Join(dir, name), format: format,
			columns: columns, schema: newSchema(columns, encoder.env.Buffers().Layout),
		}
	}
	return &Writer{
		shared:   encoder.shared,
		steps:    table(stepsTable, encoder.columns),
		episodes: table(episodesTable, episodeColumns()),
	}, nil
}

// Add appends an episode, and sets its Number. An episode that does not fit the
// dataset is refused, and the writer stays usable.
func (w *Writer) Add(e *Episode) error {
	if w.err != nil {
		return w.err
	}
	if err := w.checkEpisode(e); err != nil {
		return fmt.Errorf("the episode does not fit the dataset: %w", err)
	}
	e.Number = w.added
	if err := w.add(e); err != nil {
		return w.fail(err)
	}
	w.added++
	if w.steps.sink.written >= partBytes || w.steps.batches >= partBatches {
		_, err := w.Flush()
		return err
	}
	return nil
}

func (w *Writer) checkKind(i *Info) error {
	kind := func(i *Info) string {
		return fmt.Sprintf("%s version %d in encoding %s version %d with symmetry %t", i.Game, i.GameVersion, i.Encoding, i.EncodingVersion, i.Symmetry)
	}
	if got, want := kind(i), kind(&w.shared); got != want {
		return fmt.Errorf("it is of %s, not of %s", got, want)
	}
	if !slices.Equal(i.Terms, w.shared.Terms) {
		return fmt.Errorf("it has the reward terms %v, not %v", i.Terms, w.shared.Terms)
	}
	return nil
}

func (w *Writer) checkEpisode(e *Episode) error {
	if err := cmp.Or(w.checkKind(&e.Info), e.check()); err != nil {
		return err
	}
	if len(e.Steps.Terms) != len(e.Terms) {
		return fmt.Errorf("its steps have %d reward terms, not %d", len(e.Steps.Terms), len(e.Terms))
	}
	for _, column := range w.steps.columns {
		if err := column.check(e, e.Steps.Len()); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) add(e *Episode) error {
	if w.added == w.durable {
		if err := errors.Join(w.steps.open(w.added), w.episodes.open(w.added)); err != nil {
			return err
		}
	}
	rows := e.Steps.Len()
	if err := w.steps.add(w.added, e, rows, e.Size()/int64(max(1, rows))); err != nil {
		return err
	}
	const smallColumns = 1 << 10
	return w.episodes.add(w.added, e, 1, int64(smallColumns+len(e.Rules)+len(e.Start)))
}

// Bytes is the size of the files so far, those that are not complete included.
func (w *Writer) Bytes() int64 {
	if w.steps.path == "" {
		return w.durableBytes
	}
	return w.durableBytes + w.steps.sink.written + w.episodes.sink.written
}

// Flush makes all that was added durable and readable. It starts a new pair of
// files, so call it for a checkpoint rather than for each episode. Even with an
// error, the position is that of what the dataset holds.
func (w *Writer) Flush() (Position, error) {
	if w.err == nil && w.added > w.durable {
		if err := w.commit(); err != nil {
			return Position{w.durable}, w.fail(err)
		}
	}
	return Position{w.durable}, w.err
}

func (w *Writer) commit() error {
	for _, stage := range []func() error{w.steps.finish, w.episodes.finish, w.steps.file.Commit, w.episodes.file.Commit} {
		if err := stage(); err != nil {
			return err
		}
	}
	w.durable, w.durableBytes = w.added, w.Bytes()
	w.steps.path, w.episodes.path = "", ""
	return nil
}

// fail takes back the open pair of files, however far they had got.
func (w *Writer) fail(err error) error {
	for _, table := range []*tableWriter{&w.episodes, &w.steps} {
		if table.path != "" {
			table.file.Discard()
			_ = os.Remove(table.path)
			table.path = ""
		}
	}
	w.err = err
	return err
}

// Close flushes the dataset. One with no episodes leaves no tables behind.
func (w *Writer) Close() error {
	if errors.Is(w.err, errClosed) {
		return nil
	}
	_, err := w.Flush()
	if w.durable == 0 {
		_, _ = os.Remove(w.episodes.folder), os.Remove(w.steps.folder)
	}
	w.err = errClosed
	return err
}
