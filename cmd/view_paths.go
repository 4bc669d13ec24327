package cmd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/salvo/salvo/cmd/internal/viewer/report"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/replays"
	"github.com/salvo/salvo/internal/suggest"
)

// pathsToView finds what some arguments stand for, all of which must be there.
// It expands patterns, since Windows' shells do not.
func pathsToView(args []string) ([]string, error) {
	var paths []string
	for i, arg := range args {
		matches := []string{arg}
		if _, err := os.Stat(arg); err != nil {
			matches = replays.Matches(arg)
			switch isWord := filepath.Base(arg) == arg && filepath.Ext(arg) == ""; {
			case len(matches) > 0:
			case i == 0 && len(args) > 1 && isWord:
				return nil, wrongCallf("%w, or the path of a replay, dataset or run", suggest.Unknown("game", arg, env.Names()))
			case errors.Is(err, fs.ErrNotExist):
				return nil, fmt.Errorf("%q: no such file or folder", arg)
			default:
				return nil, err
			}
		}
		for _, match := range matches {
			paths = append(paths, runsOrItself(match)...)
		}
	}
	return paths, nil
}

// runsOrItself lets a folder of runs, or of groups of runs, stand for them.
func runsOrItself(path string) []string {
	if runs := report.Find(path); len(runs) > 0 {
		return runs
	}
	return []string{path}
}

// liesWithin is false for a link that leads out of a folder.
func liesWithin(folder, path string) bool {
	resolve := func(path string) string {
		path, _ = filepath.Abs(path)
		path, _ = filepath.EvalSymlinks(path) // empty, and so outside, after an error
		return path
	}
	relative, err := filepath.Rel(resolve(folder), resolve(path))
	return err == nil && filepath.IsLocal(relative)
}
