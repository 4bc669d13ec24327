package train

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/runfolder"
)

// group trains the runs that its file describes.
type group struct{ *runfolder.Group }

// GroupOptions are those of every run in a group, whose folder Dir is.
type GroupOptions struct {
	Options
	// Seeds has one for each run. A resume adds those that the group lacks.
	Seeds []uint64
	// OnStart and OnStop are called around each run. They take turns, each on all workers.
	OnStart func(GroupProgress)
	OnStop  func(*Result)
}

// GroupProgress says which run of a group is next.
type GroupProgress struct {
	Dir       string
	Run, Runs int // from 1, of all
}

// StartGroup makes a run for each seed, in a folder seed-N. Each is exactly the
// run that [Start] would make. It returns why the last one stopped.
func StartGroup(ctx context.Context, settings *Settings, options GroupOptions) (stop Stop, err error) {
	g := group{&runfolder.Group{Seeds: options.Seeds, Steps: options.Steps, For: options.For}}
	if err := errors.Join(options.check(), g.Check(), settings.Check()); err != nil {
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
	if runfolder.IsGroup(options.Dir) {
		return "", fmt.Errorf("%s already holds a group of runs: go on with --resume, or choose another folder", options.Dir)
	}
	f, err := createFolder(options.Dir)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, f.close()) }()
	_ = os.Remove(f.path(runfolder.Checkpoints)) // it would stay empty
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
	var g group
	if g.Group, err = runfolder.ReadGroup(options.Dir); err != nil {
		return "", err
	}
	f := &folder{dir: options.Dir}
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
	if err := g.Check(); err != nil {
		return "", err
	}
	return g.train(ctx, f, options)
}

func (f *folder) runOf(seed uint64) *folder { return &folder{dir: f.path(fmt.Sprint("seed-", seed))} }

func (g group) longestTime(f *folder) (longest time.Duration) {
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

func (g group) train(ctx context.Context, f *folder, options GroupOptions) (Stop, error) {
	if err := g.Write(f.dir); err != nil {
		return "", err
	}
	var stop Stop
	for place, seed := range g.Seeds {
		if ctx.Err() != nil {
			return Interrupted, nil
		}
		run := f.runOf(seed)
		if options.OnStart != nil {
			options.OnStart(GroupProgress{run.dir, place + 1, len(g.Seeds)})
		}
		result, err := g.trainOne(ctx, run, seed, options.Options)
		if err != nil {
			return "", fmt.Errorf("seed %d of %s: %w", seed, f.dir, err)
		}
		if stop = result.Stop; options.OnStop != nil {
			options.OnStop(result)
		}
	}
	return stop, nil
}

// trainOne resumes even a run that is at its goal, as a kill may have come
// between its last checkpoint and its policy file.
func (g group) trainOne(ctx context.Context, run *folder, seed uint64, options Options) (*Result, error) {
	options.Dir, options.Steps, options.For, options.Init, options.inGroup = run.dir, g.Steps, g.For, nil, true
	if len(run.checkpoints()) > 0 {
		return Resume(ctx, options)
	}
	settings, err := parseSettings(g.Game, g.Settings)
	if err == nil && len(g.Init) > 0 {
		options.Init, err = policy.Decode(g.Init)
	}
	if err != nil {
		return nil, err
	}
	settings.Seed = seed
	return Start(ctx, settings, options)
}
