package cmd

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/internal/settings"
	"github.com/salvo/salvo/internal/workdir"
)

// expandAgents replaces each folder of policy files, and each pattern that the
// shell left alone, with the paths that it stands for.
func expandAgents(game string, names []string) ([]string, error) {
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

// expandRivals reads the lists of --against.
func expandRivals(game string, lists []string) ([]string, error) {
	var names []string
	for _, list := range lists {
		listed := []string{list}
		if !fileExists(list) {
			listed = settings.SplitCommas(list)
		}
		if len(listed) == 0 {
			return nil, wrongCallf("--against needs the names of rivals, as in --against X,Y,Z")
		}
		names = append(names, listed...)
	}
	return expandAgents(game, names)
}

func pathsFor(game, name string) ([]string, error) {
	info, err := os.Stat(name)
	switch {
	case isRegisteredAgent(game, name):
	case err == nil && info.IsDir() && !fileExists(runfolder.PolicyPath(name)) && !fileExists(filepath.Join(name, runfolder.Latest)):
		return policiesIn(name)
	case err != nil && strings.ContainsAny(name, "*?["):
		paths, err := filepath.Glob(name)
		if paths = slices.DeleteFunc(paths, workdir.IsHidden); err != nil || len(paths) == 0 {
			return nil, wrongCallf("no file matches the pattern %q", name)
		}
		return paths, nil
	}
	return []string{name}, nil
}

// isRegisteredAgent follows agents.Find in putting names before paths.
func isRegisteredAgent(game, name string) bool {
	return name == agents.Champion && agents.HasChampion(game) ||
		slices.ContainsFunc(agents.Bots(game), func(b agents.Bot) bool { return strings.HasPrefix(name+":", b.Name+":") }) ||
		slices.ContainsFunc(agents.Schemes(game), func(s agents.Scheme) bool { return strings.HasPrefix(name, s.Prefix+":") })
}

// policiesIn leaves a folder without any to agents.Find, which says what is missing.
// It passes over the gzipped copy of a file that is there too.
func policiesIn(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	var paths []string
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		plain, packed := strings.CutSuffix(path, ".gz")
		if _, isPolicy := runfolder.CutPolicyExtension(path); isPolicy && !workdir.IsHidden(entry.Name()) && (!packed || !fileExists(plain)) {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 {
		return []string{folder}, err
	}
	return paths, err
}
