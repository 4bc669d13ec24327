package train

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/textfile"
)

const (
	groupFile    = "group.json"
	groupVersion = 1
	mostSeeds    = 1000
)

// Group describes runs that differ only in their seed. It is all that is needed
// to start those that have not begun, and is kept as group.json beside their folders.
type Group struct {
	Version int      `json:"version"`
	Seeds   []uint64 `json:"seeds"`
	// Steps and For are the totals at which each run stops; 0 is no limit.
	Steps    int           `json:"steps"`
	For      time.Duration `json:"nanoseconds"`
	Game     string        `json:"game"`
	Settings string        `json:"settings"`       // as a config file
	Init     []byte        `json:"init,omitempty"` // the file of the policy that they start from
}

// GroupOptions are those of every run in a group, whose folder Dir is.
type GroupOptions struct {
	Options
	// Seeds has one for each run. A resume adds those that the group lacks.
	Seeds []uint64
	// OnStart and OnStop are called around each run. They take turns, each on all workers.
	OnStart func(dir string, place, runs int)
	OnStop  func(dir string, result *Result)
}

// ReadGroup fails with an error that wraps [fs.ErrNotExist] if a folder holds no group.
func ReadGroup(dir string) (*Group, error) {
	const largest = 512 << 20
	path, g := filepath.Join(dir, groupFile), &Group{}
	text, err := textfile.Read(path, largest)
	if err != nil {
		return nil, err
	}
	if err = json.Unmarshal(text, g); g.Version > groupVersion {
		return nil, fmt.Errorf("%s has version %d, and this salvo reads up to %d: upgrade salvo", path, g.Version, groupVersion)
	}
	if err == nil {
		err = g.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; its runs can still be resumed one by one", path, err)
	}
	return g, nil
}

// CheckSeeds reports why these cannot be the seeds of a group, if they cannot.
func CheckSeeds(seeds []uint64) error {
	if len(seeds) == 0 || len(seeds) > mostSeeds {
		return fmt.Errorf("a group has from 1 to %d seeds, not %d", mostSeeds, len(seeds))
	}
	for i, seed := range seeds {
		if seed > math.MaxInt64 {
			return fmt.Errorf("seed %d is past the largest, %d", seed, math.MaxInt64)
		}
		if slices.Contains(seeds[:i], seed) {
			return fmt.Errorf("seed %d is given twice, and would make the same run twice", seed)
		}
	}
	return nil
}

func (g *Group) check() error {
	if g.Steps <= 0 && g.For <= 0 {
		return errors.New("a group needs a number of steps or a time, or its first run would never end")
	}
	return CheckSeeds(g.Seeds)
}

// StartGroup makes a run for each seed, in a folder seed-N. Each is exactly the
// run that [Start] would make. It returns why the last one stopped.
func StartGroup(ctx context.Context, settings *Settings, options GroupOptions) (stop Stop, err error) {
	g := &Group{Version: groupVersion, Seeds: options.Seeds, Steps: options.Steps, For: options.For}
	if err := errors.Join(options.check(), g.check(), settings.Check()); err != nil {
		return "", err
	}
	g.Game, g.Settings = settings.game(), settings.TOML()
	if options.Init != nil {
		if err := settings.checkStart(options.Init); err != nil {
			return "", err
		}
		if g.Init, err = options.Init.Encode(); err != nil {
			return "", err
		}
	}
	if _, err := ReadGroup(options.Dir); err == nil {
		return "", fmt.Errorf("%s already holds a group of runs: go on with --resume, or choose another folder", options.Dir)
	}
	f, err := createFolder(options.Dir, options.disk)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, f.close()) }()
	_ = os.Remove(f.path(checkpointDir)) // it would stay empty
	return g.train(ctx, f, options)
}

// ResumeGroup takes every run of the group in options.Dir to its goal. For counts
// from the time of the run that has had the most.
func ResumeGroup(ctx context.Context, options GroupOptions) (stop Stop, err error) {
	if err := options.check(); err != nil {
		return "", err
	}
	if options.Init != nil {
		return "", errors.New("a resumed group keeps its own weights: start a new one to begin from another policy")
	}
	g, err := ReadGroup(options.Dir)
	if err != nil {
		return "", err
	}
	f := &folder{dir: options.Dir, disk: options.disk}
	if err := f.acquire(); err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, f.close()) }()
	for _, seed := range options.Seeds {
		if !slices.Contains(g.Seeds, seed) {
			g.Seeds = append(g.Seeds, seed)
		}
	}
	if options.Steps > 0 || options.For > 0 {
		g.Steps, g.For = options.Steps, 0
	}
	if options.For > 0 {
		g.For = g.longestTime(f) + options.For
	}
	if err := g.check(); err != nil {
		return "", err
	}
	return g.train(ctx, f, options)
}

func (f *folder) runOf(seed uint64) *folder { return &folder{dir: f.path(fmt.Sprint("seed-", seed))} }

func (g *Group) longestTime(f *folder) (longest time.Duration) {
	for _, seed := range g.Seeds {
		run := f.runOf(seed)
		for _, path := range run.checkpoints() {
			if c, err := run.readCheckpointFile(path); err == nil { // a resume deals with the others
				longest = max(longest, c.Run.Elapsed)
				break
			}
		}
	}
	return longest
}

func (g *Group) train(ctx context.Context, f *folder, options GroupOptions) (Stop, error) {
	text, err := json.MarshalIndent(g, "", "  ")
	if err == nil {
		err = f.disk.Write(f.path(groupFile), append(text, '\n'))
	}
	if err != nil {
		return "", err
	}
	var stop Stop
	for place, seed := range g.Seeds {
		if ctx.Err() != nil {
			return Interrupted, nil
		}
		run := f.runOf(seed)
		if options.OnStart != nil {
			options.OnStart(run.dir, place+1, len(g.Seeds))
		}
		result, err := g.trainOne(ctx, run, seed, options.Options)
		if err != nil {
			return "", fmt.Errorf("seed %d of %s: %w", seed, f.dir, err)
		}
		if stop = result.Stop; options.OnStop != nil {
			options.OnStop(run.dir, result)
		}
	}
	return stop, nil
}

// trainOne resumes even a run that is at its goal, as a kill may have come
// between its last checkpoint and its policy file.
func (g *Group) trainOne(ctx context.Context, run *folder, seed uint64, options Options) (*Result, error) {
	options.Dir, options.Steps, options.For, options.Init, options.inGroup = run.dir, g.Steps, g.For, nil, true
	if len(run.checkpoints()) > 0 {
		return Resume(ctx, options)
	}
	changes, err := parseConfig("the group's settings", []byte(g.Settings), g.Game)
	if err != nil {
		return nil, err
	}
	settings, err := buildSettings(g.Game, changes)
	if err == nil && len(g.Init) > 0 {
		options.Init, err = policy.Decode(g.Init)
	}
	if err != nil {
		return nil, err
	}
	settings.Seed = seed
	return Start(ctx, settings, options)
}
