package tune

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/atomicfile"
	"github.com/salvo/salvo/internal/settings"
	"github.com/salvo/salvo/internal/workdir"
)

// The version rises when the files change, or the course of a search does.
var folderFormat = workdir.Format{Of: "a search", Version: 1}

// The contents of a folder. Each generation and each check is an eval.Folder.
const (
	manifestFile = "tune.json"
	resultFile   = "result.json"
)

func generationDir(number int) string { return fmt.Sprintf("generation-%04d", number) }

func checkDir(generations, games int) string { return fmt.Sprintf("check-%04d-%d", generations, games) }

type manifest struct {
	Version int    `json:"version"`
	Game    string `json:"game"`
	Plan
	Goal
	// RawRules hides Plan.Rules, which only the game can read.
	RawRules json.RawMessage `json:"rules"`
}

// Load returns the options with which the search in a folder goes on.
func Load(dir string) (Options, error) {
	stored, err := (&folder{dir: dir}).read()
	if err != nil {
		return Options{}, err
	} else if stored == nil {
		return Options{}, fmt.Errorf("%s holds no search: it has no %s", dir, manifestFile)
	}
	return Options{Plan: stored.Plan, Goal: stored.Goal, Dir: dir, Resume: true}, nil
}

// resolve reads the rules, and checks the rest.
func (m *manifest) resolve() error {
	game, err := env.Lookup(m.Game)
	if err != nil {
		return err
	}
	if m.Rules, err = game.ParseRules(m.RawRules); err != nil {
		return err
	}
	if m.Games == 0 || !m.hasEnd() {
		return errors.New("not the description of a search: it lacks the number of games or of generations")
	}
	return Options{Plan: m.Plan, Goal: m.Goal}.checkNumbers()
}

// difference words how the stored plan is not the wanted one, or is empty.
func (m *manifest) difference(wanted Plan) string {
	if game := wanted.Rules.Spec().Game; m.Game != game {
		return fmt.Sprintf("its game is %q, not %q", m.Game, game)
	}
	return strings.Join(settings.Of("", &m.Plan).WithoutClocks().Differences(settings.Of("", &wanted).WithoutClocks()), "; ")
}

// folder is where a search is kept. Without a dir it keeps nothing.
type folder struct {
	dir  string
	lock *flock.Flock
}

func openFolder(dir string) (*folder, error) {
	if dir == "" {
		return &folder{}, nil
	}
	lock, err := workdir.Claim(dir, manifestFile, "search")
	return &folder{dir: dir, lock: lock}, err
}

// read returns nil if no search has begun.
func (f *folder) read() (*manifest, error) {
	if f.dir == "" {
		return nil, nil
	}
	path, m := filepath.Join(f.dir, manifestFile), &manifest{}
	if err := folderFormat.Read(path, m); errors.Is(err, os.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := m.resolve(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func (f *folder) writeManifest(plan Plan, goal Goal) error {
	rules, err := json.Marshal(plan.Rules)
	if err != nil {
		return err
	}
	return f.write(manifestFile, manifest{Version: folderFormat.Version, Game: plan.Rules.Spec().Game, Plan: plan, Goal: goal, RawRules: rules})
}

func (f *folder) write(name string, value any) error {
	if f.dir == "" {
		return nil
	}
	return atomicfile.WriteJSON(filepath.Join(f.dir, name), value)
}

// setAside moves what matches the patterns out of the way, if anything does, and says where to.
func (f *folder) setAside(patterns ...string) (string, error) {
	matches := func(pattern string) bool { found, _ := fs.Glob(os.DirFS(f.dir), pattern); return len(found) > 0 }
	if f.dir == "" || !slices.ContainsFunc(patterns, matches) {
		return "", nil
	}
	return workdir.SetAside(f.dir, manifestFile, patterns...)
}

func (f *folder) close() error {
	if f.lock == nil {
		return nil
	}
	return f.lock.Unlock()
}
