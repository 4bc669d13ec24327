package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/atomicfile"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/internal/workdir"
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
	// Workers bounds the games that are replayed at once; 0 is one on each core.
	Workers int
	// FS lets a test make writes fail.
	FS atomicfile.FS

	allocator memory.Allocator // the default if nil
}

// Position is a point that a writer can return to. The zero Position is that of
// an empty dataset.
type Position struct {
	Episodes int `json:"episodes"`
}

// Writer adds episodes to a dataset, with two open files and a few megabytes of
// memory. It serves one goroutine.
//
// Files appear only when they are whole, a steps file and then its episodes
// file. After a failure both tables hold the same episodes, every one up to the
// last flush among them, and all further calls return the error.
type Writer struct {
	shared          Info
	layout          env.Layout
	noObservations  bool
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
	if err := cmp.Or(checkPlace(dir), checkEmpty(dir)); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	if err = os.Mkdir(w.steps.folder, 0o777); err == nil { // only one of two writers gets past this
		if err = os.Mkdir(w.episodes.folder, 0o777); err != nil {
			_ = os.Remove(w.steps.folder)
		}
	}
	if errors.Is(err, fs.ErrExist) {
		return nil, holdsDataset(dir)
	}
	if err != nil {
		return nil, err
	}
	return w, nil
}

// checkPlace refuses the folders in which no dataset belongs.
func checkPlace(dir string) error {
	if runfolder.IsRun(dir) {
		return fmt.Errorf("%s holds a training run, which has a dataset of its own: choose another folder", dir)
	}
	if name := filepath.Base(filepath.Clean(dir)); (name == stepsTable || name == episodesTable) && isFolder(filepath.Join(dir, "..", episodesTable)) {
		return fmt.Errorf("%s is a table of another dataset: choose another folder", dir)
	}
	return nil
}

// checkEmpty allows only the hidden files of a writer that was killed early.
func checkEmpty(dir string) error {
	for _, table := range []string{stepsTable, episodesTable} {
		entries, _ := os.ReadDir(filepath.Join(dir, table)) // no folder, no files
		if len(wholeTables(dir, table)) > 0 || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !workdir.IsHidden(e.Name()) }) {
			return holdsDataset(dir)
		}
	}
	return nil
}

func holdsDataset(dir string) error {
	return fmt.Errorf("%s holds a dataset (%w): choose another folder", dir, fs.ErrExist)
}

func newWriter(dir string, options Options) (w *Writer, err error) {
	if options.Format, err = ParseFormat(string(cmp.Or(options.Format, Arrow))); err != nil {
		return nil, err
	}
	options.allocator = cmp.Or(options.allocator, memory.DefaultAllocator)
	encoder, err := NewEncoder(options.Env)
	if err != nil {
		return nil, err
	}
	w = &Writer{shared: encoder.shared, layout: encoder.env.Buffers().Layout}
	table := func(name string, columns []column) tableWriter {
		return tableWriter{options: options, folder: filepath.Join(dir, name), columns: columns, schema: newSchema(columns, &w.layout)}
	}
	w.steps, w.episodes = table(stepsTable, encoder.columns), table(episodesTable, episodeColumns())
	return w, nil
}

// omitObservations leaves those columns out of the files from here on.
func (w *Writer) omitObservations() error {
	_, err := w.flush()
	w.noObservations, w.steps.compact = true, true
	w.steps.columns = slices.DeleteFunc(w.steps.columns, isObservation)
	w.steps.schema = newSchema(w.steps.columns, &w.layout)
	return err
}

// rowBytes is about what a row that is written takes uncompressed, but for its orders.
func (w *Writer) rowBytes(i *Info) float64 {
	if w.noObservations {
		return i.moveBytes()
	}
	return i.rowBytes()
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
		_, err := w.flush()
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
	return w.addRows(w.added, e)
}

func (w *Writer) addRows(number int, e *Episode) error {
	rows := e.Steps.Len()
	if err := w.steps.add(number, e, rows, int64(w.rowBytes(&e.Info))+e.ordersBytes()/int64(max(1, rows))); err != nil {
		return err
	}
	const smallColumns = 1 << 10
	return w.episodes.add(number, e, 1, int64(smallColumns+len(e.Rules)+len(e.Start)))
}

// sizeAlone is the size of a pair of files that would hold one episode. The
// writer must have no file open.
func (w *Writer) sizeAlone(number int, e *Episode) (int64, error) {
	err := errors.Join(w.steps.begin(io.Discard), w.episodes.begin(io.Discard))
	if err == nil {
		err = errors.Join(w.addRows(number, e), w.steps.finish(), w.episodes.finish())
	}
	if err != nil {
		return 0, w.fail(err)
	}
	return w.steps.sink.written + w.episodes.sink.written, nil
}

// size is that of the files so far, those that are not complete included.
func (w *Writer) size() int64 {
	if w.steps.path == "" {
		return w.durableBytes
	}
	return w.durableBytes + w.steps.sink.written + w.episodes.sink.written
}

// flush makes all that was added durable and readable. It starts a new pair of
// files, so call it for a checkpoint rather than for each episode. Even with an
// error, the position is that of what the dataset holds.
func (w *Writer) flush() (Position, error) {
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
	w.durable, w.durableBytes = w.added, w.size()
	w.steps.path, w.episodes.path = "", ""
	return nil
}

// fail takes back the open pair of files.
func (w *Writer) fail(err error) error {
	w.episodes.discard()
	w.steps.discard()
	w.err = err
	return err
}

// Close flushes the dataset. One with no episodes leaves no tables behind.
func (w *Writer) Close() error {
	if errors.Is(w.err, errClosed) {
		return nil
	}
	_, err := w.flush()
	if w.durable == 0 {
		_, _ = os.Remove(w.episodes.folder), os.Remove(w.steps.folder)
	}
	w.err = errClosed
	return err
}
