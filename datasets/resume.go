package datasets

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/salvo/salvo/internal/atomicfile"
)

// resume goes on from a position that flush returned, and removes all
// that was written after it. It may itself be interrupted and called again. The
// oldest files, or the whole folder, may have been deleted to make room.
func resume(dir string, options Options, position Position) (*Writer, error) {
	if position.Episodes < 0 {
		return nil, fmt.Errorf("%s: cannot resume after %d episodes", dir, position.Episodes)
	}
	w, err := newWriter(dir, options)
	if err != nil {
		return nil, err
	}
	w.added, w.durable = position.Episodes, position.Episodes
	keptEpisodes, laterEpisodes, err := w.sortFiles(w.episodes.folder)
	if err != nil {
		return nil, err
	}
	_, laterSteps, err := w.sortFiles(w.steps.folder)
	if err != nil {
		return nil, err
	}
	if len(keptEpisodes) > 0 {
		if err := w.checkEnd(keptEpisodes[len(keptEpisodes)-1]); err != nil {
			return nil, err
		}
	}
	slices.Reverse(laterEpisodes) // an interruption must leave no gap, and no episode without its steps
	for _, path := range append(laterEpisodes, laterSteps...) {
		if err := os.Remove(path); err != nil {
			return nil, err
		}
	}
	return w, nil
}

// sortFiles parts a table's files into those before the writer's position,
// whose size it counts, and the rest. It ignores files that no writer made.
func (w *Writer) sortFiles(folder string) (kept, later []string, err error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, nil, err
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range entries {
		name, incomplete := strings.CutSuffix(entry.Name(), atomicfile.TempSuffix)
		if incomplete {
			name = strings.TrimPrefix(name, ".")
		}
		first, ours := parsePartName(name)
		path := filepath.Join(folder, entry.Name())
		switch {
		case !ours:
		case incomplete || first >= w.durable:
			later = append(later, path)
		default:
			info, err := entry.Info()
			if err != nil {
				return nil, nil, err
			}
			kept, w.durableBytes = append(kept, path), w.durableBytes+info.Size()
		}
	}
	return kept, later, nil
}

func parsePartName(name string) (first int, ok bool) {
	digits, _, _ := strings.Cut(name, ".")
	first, err := strconv.Atoi(digits)
	return first, err == nil && (name == partName(first, Arrow) || name == partName(first, Parquet))
}

// checkEnd makes sure that the last episodes file to be kept ends at the
// writer's position, and is of the kind that it writes.
func (w *Writer) checkEnd(path string) error {
	if filepath.Ext(path) != "."+string(w.episodes.options.Format) {
		return fmt.Errorf("%s: the dataset cannot go on as %s", path, w.episodes.options.Format)
	}
	last := &Info{Number: -1}
	for info, err := range (&Reader{episodes: []string{path}, allocator: w.episodes.options.allocator}).Infos() {
		if err != nil {
			return err
		}
		last = info
	}
	if last.Number != w.durable-1 {
		return fmt.Errorf("%s ends with episode %d, but the position is after episode %d", path, last.Number, w.durable-1)
	}
	if err := w.checkKind(last); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	_, err := os.Stat(filepath.Join(w.steps.folder, filepath.Base(path)))
	return err
}
