package agents

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/internal/workdir"
)

// Expand replaces each folder of policy files, and each pattern that the shell
// left alone, with the paths that it stands for.
func Expand(game string, names []string) ([]string, error) {
	var expanded []string
	for _, name := range names {
		paths, err := pathsFor(game, name)
		if err != nil {
			return nil, err
		}
		// Among names that differ in a number, the shorter has the lower.
		slices.SortFunc(paths, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
		expanded = append(expanded, paths...)
	}
	return expanded, nil
}

// IsRegistered reports whether [Find] takes a name for that of a bot, the
// champion, a search or an outside program, and so not for a path.
func IsRegistered(game, name string) bool {
	_, isBot := botOf(game, name)
	_, isProgram := schemeOf(game, name)
	return isBot || isProgram || strings.HasPrefix(name, SearchPrefix) || name == Champion && HasChampion(game)
}

func pathsFor(game, name string) ([]string, error) {
	info, err := os.Stat(name)
	switch {
	case IsRegistered(game, name):
	case err == nil && info.IsDir() && !exists(runfolder.PolicyPath(name)) && !exists(filepath.Join(name, runfolder.Latest)):
		return policiesIn(name)
	case err != nil && strings.ContainsAny(name, "*?["):
		paths, err := filepath.Glob(name)
		if paths = slices.DeleteFunc(paths, workdir.IsHidden); err != nil || len(paths) == 0 {
			return nil, nameError{fmt.Errorf("no file matches the pattern %q", name)}
		}
		return paths, nil
	}
	return []string{name}, nil
}

// policiesIn leaves a folder without any to Find, which says what is missing.
// It passes over the gzipped copy of a file that is there too.
func policiesIn(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	var paths []string
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		plain, packed := strings.CutSuffix(path, ".gz")
		if _, isPolicy := runfolder.CutPolicyExtension(path); isPolicy && !workdir.IsHidden(entry.Name()) && (!packed || !exists(plain)) {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 {
		return []string{folder}, err
	}
	return paths, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
