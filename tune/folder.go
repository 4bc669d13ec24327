package tune

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/atomicfile"
	"github.com/salvo/salvo/internal/settings"
	"github.com/salvo/salvo/internal/textfile"
)

// folderVersion rises when the files change, or the course of a search does.
const folderVersion = 1

// The contents of a folder. Each generation and each check is an eval.Folder.
const (
	manifestFile = "tune.json"
	resultFile   = "result.json"
	lockFile     = ".lock"
)

func generationDir(number int) string { return fmt.Sprintf("generation-%04d", number) }

func checkDir(generations, games int) string { return fmt.Sprintf("check-%04d-%d", generations, games) }

const largestManifest = 16 << 20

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
	return Options{Plan: stored.Plan, Goal: stored.Goal, Dir: dir}, nil
}

func parseManifest(text []byte) (*manifest, error) {
	var version struct{ Version int }
	if err := json.Unmarshal(text, &version); err != nil {
		return nil, fmt.Errorf("not the description of a search: %w", err)
	} else if version.Version < 1 {
		return nil, errors.New("not the description of a search: it has no version")
	} else if version.Version > folderVersion {
		return nil, fmt.Errorf("the format is version %d, and this salvo reads version %d: upgrade salvo", version.Version, folderVersion)
	}
	m := &manifest{}
	if err := json.Unmarshal(text, m); err != nil {
		return nil, fmt.Errorf("not the description of a search: %w", err)
	}
	game, err := env.Lookup(m.Game)
	if err != nil {
		return nil, err
	}
	if m.Rules, err = game.ParseRules(m.RawRules); err != nil {
		return nil, err
	}
	if m.Games == 0 || !m.hasEnd() {
		return nil, errors.New("not the description of a search: it lacks the number of games or of generations")
	}
	return m, Options{Plan: m.Plan, Goal: m.Goal}.checkNumbers()
}

// difference words how the stored plan is not the wanted one, or is empty.
func (m *manifest) difference(wanted Plan) string {
	if game := wanted.Rules.Spec().Game; m.Game != game {
		return fmt.Sprintf("its game is %q, not %q", m.Game, game)
	}
	return strings.Join(settings.Of("", &m.Plan).Differences(settings.Of("", &wanted)), "; ")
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
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("%s cannot be used as a folder: %w", dir, err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	isManifest := func(e os.DirEntry) bool { return e.Name() == manifestFile }
	isVisible := func(e os.DirEntry) bool { return e.Name()[0] != '.' }
	if !slices.ContainsFunc(entries, isManifest) && slices.ContainsFunc(entries, isVisible) {
		return nil, fmt.Errorf("%s already exists and holds no search: choose a new or empty folder", dir)
	}
	f := &folder{dir: dir, lock: flock.New(filepath.Join(dir, lockFile))}
	if locked, err := f.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("locking %s: %w", dir, err)
	} else if !locked {
		return nil, fmt.Errorf("another search is writing to %s: wait for it, or choose another folder", dir)
	}
	return f, nil
}

// read returns nil if no search has begun.
func (f *folder) read() (*manifest, error) {
	if f.dir == "" {
		return nil, nil
	}
	path := filepath.Join(f.dir, manifestFile)
	text, err := textfile.Read(path, largestManifest)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	m, err := parseManifest(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func (f *folder) describe(plan Plan, goal Goal) error {
	rules, err := json.Marshal(plan.Rules)
	if err != nil {
		return err
	}
	return f.write(manifestFile, manifest{Version: folderVersion, Game: plan.Rules.Spec().Game, Plan: plan, Goal: goal, RawRules: rules})
}

func (f *folder) write(name string, value any) error {
	if f.dir == "" {
		return nil
	}
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(f.dir, name), append(text, '\n'))
}

func (f *folder) close() error {
	if f.lock == nil {
		return nil
	}
	return f.lock.Unlock()
}
