package report

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/salvo/salvo/env/replays"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/internal/workdir"
)

// Page is the reports of some runs.
type Page struct {
	Runs   []*Report `json:"runs,omitempty"`
	Groups []group   `json:"groups,omitempty"`
	// Problems say what could not be read, and is left out.
	Problems []string `json:"problems,omitempty"`
}

// Runs follows the runs that some paths stand for, as those come and go. It is
// safe for concurrent use.
type Runs struct {
	paths    []string
	mutex    sync.Mutex
	followed map[string]*Run
}

// FollowAll takes runs, groups, folders of either, and patterns. It reads nothing yet.
func FollowAll(paths []string) *Runs { return &Runs{paths: paths} }

// Find lists the runs that a folder is or holds, those in its groups too.
func Find(dir string) []string {
	runs, _ := find(dir)
	return runs
}

// find follows no links, as they may lead out of the folder.
func find(dir string) (runs, groups []string) {
	if dir = filepath.Clean(dir); runfolder.IsRun(dir) {
		return []string{dir}, nil
	}
	if runfolder.IsGroup(dir) {
		groups = []string{dir}
	}
	entries, _ := os.ReadDir(dir) // then it holds none
	for _, entry := range entries {
		if inner := filepath.Join(dir, entry.Name()); entry.IsDir() && (runfolder.IsRun(inner) || runfolder.IsGroup(inner)) {
			innerRuns, innerGroups := find(inner)
			runs, groups = append(runs, innerRuns...), append(groups, innerGroups...)
		}
	}
	return runs, groups
}

// Page reads what is new. It fails only if there is no run to show.
func (all *Runs) Page() (Page, error) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	var page Page
	runs, groups, problems := all.find()
	followed := map[string]*Run{}
	for _, dir := range runs {
		if followed[dir] != nil { // it was named twice
			continue
		}
		followed[dir] = cmp.Or(all.followed[dir], Follow(dir))
		if report, err := followed[dir].Report(); err != nil {
			problems = append(problems, err)
		} else {
			page.Runs = append(page.Runs, report)
		}
	}
	all.followed = followed
	for _, dir := range groups {
		if err := page.addSeeds(dir); err != nil {
			problems = append(problems, err)
		}
	}
	if len(page.Runs) == 0 {
		return page, errors.Join(problems...)
	}
	for _, problem := range problems {
		page.Problems = append(page.Problems, problem.Error())
	}
	page.Groups = groupsOf(page.Runs)
	return page, nil
}

func (all *Runs) find() (runs, groups []string, problems []error) {
	for _, path := range all.paths {
		dirs, before := []string{path}, len(runs)+len(groups)
		if _, err := os.Stat(path); err != nil {
			dirs = replays.Matches(path)
		}
		for _, dir := range dirs {
			ownRuns, ownGroups := find(dir)
			runs, groups = append(runs, ownRuns...), append(groups, ownGroups...)
		}
		if len(runs)+len(groups) == before {
			problems = append(problems, fmt.Errorf("there is no run in %s any more", path))
		}
	}
	return runs, groups, problems
}

// addSeeds tells a group's runs of their goal, and adds those that have not begun.
func (p *Page) addSeeds(dir string) error {
	g, err := runfolder.ReadGroup(dir)
	if err != nil {
		return err
	}
	locked, err := workdir.InUse(dir)
	for _, seed := range g.Seeds {
		name := runfolder.RunOfSeed(dir, seed)
		at := slices.IndexFunc(p.Runs, func(r *Report) bool { return r.Name == name })
		if at < 0 && runfolder.IsRun(name) { // it could not be read
			continue
		}
		if at < 0 {
			at, p.Runs = len(p.Runs), append(p.Runs, &Report{
				Name: name, Game: g.Game, Status: notStarted, Scores: []score{}, Trend: trend{Verdict: unknown},
				Settings: map[string]string{"seed": fmt.Sprint(seed)},
			})
		}
		p.Runs[at].join(g, locked)
	}
	return err
}
