package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/salvo/salvo/internal/runfolder"
)

// Reader reads a dataset of either format, with one batch of each table in
// memory. It keeps no file open between calls, and is safe for concurrent use.
//
// It also reads tables that other tools have filtered and rewritten, as long as
// the rows are still in order. An episode then has the rows that are left.
type Reader struct {
	dir             string
	steps, episodes []string
	allocator       memory.Allocator
}

// Open lists the files of a dataset, or of a training run's. The reader does not
// see files that are added later.
func Open(dir string) (*Reader, error) {
	switch kept := filepath.Join(dir, runfolder.Trajectories); {
	case isFolder(filepath.Join(kept, episodesTable)):
		dir = kept
	case runfolder.IsRun(dir) && !hasTable(dir, episodesTable):
		return nil, fmt.Errorf("%s is a run that has kept no games: train it for longer, or with trajectories.keep=all", dir)
	}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", dir, fs.ErrNotExist)
	}
	episodes, err := tableFiles(dir, episodesTable) // first, because a writer completes them last
	if err != nil {
		return nil, err
	}
	steps, err := tableFiles(dir, stepsTable)
	if err != nil {
		return nil, err
	}
	r := &Reader{dir: dir, steps: steps, episodes: episodes, allocator: memory.DefaultAllocator}
	return r, r.checkPairs()
}

// checkPairs notices a lost steps file, unless another tool has named the files.
func (r *Reader) checkPairs() error {
	present := map[int]bool{}
	for _, path := range r.steps {
		first, ours := parsePartName(filepath.Base(path))
		if !ours {
			return nil
		}
		present[first] = true
	}
	for _, path := range r.episodes {
		if first, ours := parsePartName(filepath.Base(path)); ours && !present[first] || len(r.steps) == 0 {
			return fmt.Errorf("%s has lost its file in %s: restore that, or remove this one", path, stepsTable)
		}
	}
	return nil
}

// Infos goes through the episodes table without touching the steps. It stops
// after an error.
func (r *Reader) Infos() iter.Seq2[*Info, error] {
	return func(yield func(*Info, error) bool) {
		episodes, columns := r.cursor(r.episodes), episodeColumns()
		defer episodes.close()
		for previous := -1; ; {
			info, err := readInfo(episodes, columns, previous)
			if info == nil && err == nil || !yield(info, err) || err != nil {
				return
			}
			previous = info.Number
		}
	}
}

// infosOf is Infos for some episodes, numbered in rising order.
func (r *Reader) infosOf(numbers []int) iter.Seq2[*Info, error] {
	return func(yield func(*Info, error) bool) {
		episodes, columns := r.cursor(r.episodes), episodeColumns()
		defer episodes.close()
		for _, number := range numbers {
			var info *Info
			key, err := episodes.moveTo(number)
			if err == nil && (key != number || key == pastEnd) {
				err = fmt.Errorf("%s has no episode %d", r.dir, number)
			} else if err == nil {
				info, err = readInfo(episodes, columns, -1)
			}
			if !yield(info, err) || err != nil {
				return
			}
		}
	}
}

func (r *Reader) cursor(paths []string) *cursor {
	return &cursor{paths: paths, allocator: r.allocator}
}

// Episodes goes through the episodes in order, and stops after an error.
// Observations that are not stored are computed by replay, so their game must be
// registered.
func (r *Reader) Episodes() iter.Seq2[*Episode, error] { return r.stream(Selection{}, whole) }

// Episode is Episodes for one, which it finds by its number in a few batches.
func (r *Reader) Episode(number int) (*Episode, error) {
	return first(r.stream(Selection{Numbers: []int{number}}, whole))
}

// Moves is Episode without the observations, for a caller that only replays it.
func (r *Reader) Moves(number int) (*Episode, error) {
	return first(r.Select(Selection{Numbers: []int{number}, NoObservations: true}))
}

func first(episodes iter.Seq2[*Episode, error]) (e *Episode, err error) {
	for e, err = range episodes {
		break
	}
	return e, err
}

// each visits the episodes as they are stored, until the first error.
func (r *Reader) each(visit func(*Episode) error) error {
	for e, err := range r.stream(Selection{}, asStored) {
		if err == nil {
			err = visit(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readMode says what becomes of columns that the steps table lacks.
type readMode int

const (
	whole    readMode = iota // observations are computed, and all else must be there
	asStored                 // observations stay out, and all else must be there
	lenient                  // see [Reader.Select]
)

func (r *Reader) stream(selection Selection, mode readMode) iter.Seq2[*Episode, error] {
	return func(yield func(*Episode, error) bool) {
		steps := &stepReader{cursor: r.cursor(r.steps)}
		defer steps.close()
		steps.steps, steps.lenient = true, mode == lenient
		if selection.NoObservations {
			steps.unwanted = observationColumns
		}
		infos, move := r.Infos(), steps.skipTo
		if selection.Numbers != nil {
			infos, move = r.infosOf(selection.Numbers), steps.moveTo
		}
		var replays replayer
		for info, err := range infos {
			if err == nil && selection.Keep != nil && !selection.Keep(info) {
				continue
			}
			var e *Episode
			if err == nil {
				_, err = move(info.Number)
			}
			if err == nil {
				e, err = steps.episode(info)
			}
			if err == nil && mode == whole && e.absent != nil {
				if err = replays.restore(e); err != nil {
					e, err = nil, fmt.Errorf("%s holds no observations, and cannot compute them: %w", r.dir, err)
				}
			}
			if !yield(e, err) || err != nil {
				return
			}
		}
	}
}

// readInfo returns nil at the end of the table.
func readInfo(episodes *cursor, columns []column, previous int) (*Info, error) {
	key, err := episodes.key()
	if err != nil || key == pastEnd {
		return nil, err
	}
	e, most := &Episode{Info: Info{Number: key}}, 1
	if key == previous {
		most = 0
	}
	if err := episodes.read(e, columns, most); err != nil {
		return nil, err
	}
	if err := e.check(); err != nil {
		return nil, fmt.Errorf("%s: episode %d: %w", episodes.paths[episodes.file], key, err)
	}
	return &e.Info, nil
}

// stepReader is a cursor in the steps table.
type stepReader struct {
	*cursor
	terms   []string
	columns []column // for those terms
}

func (s *stepReader) episode(info *Info) (*Episode, error) {
	if s.columns == nil || !slices.Equal(s.terms, info.Terms) {
		s.terms, s.columns = slices.Clone(info.Terms), stepColumns(info.Terms)
	}
	e := &Episode{Info: *info}
	for _, name := range observationColumns {
		if !s.wants(name) || s.cursor.columns != nil && s.cursor.columns[name] == nil {
			e.absent = append(e.absent, name)
		}
	}
	e.reserve(s.columns, e.Rows)
	for {
		key, err := s.skipTo(e.Number)
		if err != nil {
			return nil, err
		}
		if key != e.Number {
			return e, nil
		}
		first := e.Steps.Len()
		if err := s.read(e, s.columns, e.Rows-first); err != nil {
			return nil, err
		}
		if err := e.checkRows(first); err != nil {
			return nil, fmt.Errorf("%s: episode %d: %w", s.paths[s.file], e.Number, err)
		}
	}
}

// checkRows makes the rows from first on safe to use as indices.
func (e *Episode) checkRows(first int) error {
	s := &e.Steps
	for row := first; row < s.Len(); row++ {
		step, seat := int(s.Step[row]), int(s.Seat[row])
		if step < 0 || step > e.Turns || seat < 0 || seat >= len(e.Agents) {
			return fmt.Errorf("step %d, seat %d is outside a game of %d turns and %d seats", step, seat, e.Turns, len(e.Agents))
		}
		if row > 0 && cmp.Or(cmp.Compare(s.Step[row-1], s.Step[row]), cmp.Compare(s.Seat[row-1], s.Seat[row])) >= 0 {
			return fmt.Errorf("step %d, seat %d is out of order: sort the table by episode, step and seat", step, seat)
		}
		for _, action := range rowOf(s.Action, e.Units, row) {
			if action < -1 || int(action) >= e.Actions {
				return fmt.Errorf("step %d, seat %d: there is no action %d", step, seat, action)
			}
		}
	}
	return nil
}
