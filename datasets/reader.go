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
	r := &Reader{dir: dir, steps: steps, episodes: episodes}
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

// Files lists the files of both tables.
func (r *Reader) Files() []string { return slices.Concat(r.steps, r.episodes) }

// Infos goes through the episodes table without touching the steps. It stops
// after an error.
func (r *Reader) Infos() iter.Seq2[*Info, error] {
	return func(yield func(*Info, error) bool) {
		episodes, columns := &cursor{paths: r.episodes}, episodeColumns()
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

// Episodes goes through the episodes in order. It stops after an error.
func (r *Reader) Episodes() iter.Seq2[*Episode, error] {
	return r.stream(cursor{paths: r.steps}, func(*Info) bool { return true })
}

func (r *Reader) stream(start cursor, keep func(*Info) bool) iter.Seq2[*Episode, error] {
	return func(yield func(*Episode, error) bool) {
		steps := &stepReader{cursor: start}
		defer steps.close()
		for info, err := range r.Infos() {
			if err == nil && !keep(info) {
				continue
			}
			var e *Episode
			if err == nil {
				e, err = steps.episode(info)
			}
			if !yield(e, err) || err != nil {
				return
			}
		}
	}
}

// Episode finds one episode by its number, reading only a few batches.
func (r *Reader) Episode(number int) (*Episode, error) {
	episodes, steps := &cursor{paths: r.episodes}, &stepReader{cursor: cursor{paths: r.steps}}
	defer episodes.close()
	defer steps.close()
	key, err := episodes.seek(number)
	if err != nil {
		return nil, err
	}
	if key != number || key == pastEnd {
		return nil, fmt.Errorf("%s has no episode %d", r.dir, number)
	}
	info, err := readInfo(episodes, episodeColumns(), -1)
	if err != nil {
		return nil, err
	}
	if _, err := steps.seek(number); err != nil {
		return nil, err
	}
	return steps.episode(info)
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

type stepReader struct {
	cursor
	terms   []string
	columns []column // for those terms
}

func (s *stepReader) episode(info *Info) (*Episode, error) {
	if s.columns == nil || !slices.Equal(s.terms, info.Terms) {
		s.terms, s.columns = slices.Clone(info.Terms), stepColumns(info.Terms)
	}
	e := &Episode{Info: *info, absent: slices.Clone(s.unwanted)}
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
