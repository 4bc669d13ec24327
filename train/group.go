package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/train/internal/store"
)

// group trains the runs that its file describes.
type group struct {
	*runfolder.Group
	settings *Settings
	start    *policy.Policy
	// named are found once for all runs, so that a file which changes meanwhile makes no
	// difference between them.
	named namedAgents
}

// GroupOptions are those of every run in a group, whose folder Dir is.
type GroupOptions struct {
	Options
	// Seeds has one for each run. A resume adds those that the group lacks.
	Seeds []uint64
	// OnStart and OnStop are called around each run. Runs go side by side if there are cores
	// for it, and otherwise take turns. No two callbacks overlap.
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
	g := group{Group: &runfolder.Group{Seeds: options.Seeds, Steps: options.Steps, For: options.For}}
	if err := errors.Join(options.check(), g.Check(), settings.Check()); err != nil {
		return "", err
	}
	if g.settings, g.start, g.named, err = freeze(settings, options.Options); err != nil {
		return "", err
	}
	if g.Game, g.Settings = settings.game(), g.settings.TOML(); g.start != nil {
		if g.Init, err = g.start.Encode(); err != nil {
			return "", err
		}
	}
	if runfolder.IsGroup(options.Dir) {
		return "", fmt.Errorf("%s already holds a group of runs: go on with --resume, or choose another folder", options.Dir)
	}
	f, err := store.Create(options.Dir, options.fs)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	return g.train(ctx, options)
}

// freeze finds all that the runs of a new group share.
func freeze(given *Settings, options Options) (s *Settings, start *policy.Policy, named namedAgents, err error) {
	s = new(*given)
	if start, err = s.findInit(options.Init); err == nil && start != nil {
		err = s.checkStart(start)
	}
	if err == nil {
		named, err = s.findAgents()
	}
	if err != nil {
		return nil, nil, named, err
	}
	changed, err := s.takeFingerprints(named, start)
	for _, warning := range changed {
		(&run{options: options}).warnf("%s", warning)
	}
	return s, start, named, err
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
	f, err := store.Open(options.Dir, options.fs)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	longest, err := g.thaw(options.Dir)
	if err != nil {
		return "", err
	}
	for _, seed := range options.Seeds {
		if !slices.Contains(g.Seeds, seed) {
			g.Seeds = append(g.Seeds, seed)
		}
	}
	if options.Steps > 0 || options.For > 0 {
		g.Steps, g.For = options.Steps, 0
	}
	if options.For > 0 {
		g.For = longest + options.For
	}
	if err := g.Check(); err != nil {
		return "", err
	}
	return g.train(ctx, options)
}

func runOf(dir string, seed uint64) string { return filepath.Join(dir, fmt.Sprint("seed-", seed)) }

// thaw finds what the runs share, with the policies as the checkpoints of any run have them.
// It returns the most time that a run has had.
func (g *group) thaw(dir string) (longest time.Duration, err error) {
	if g.settings, err = parseSettings(g.Game, g.Settings); err == nil && len(g.Init) > 0 {
		g.start, err = policy.Decode(g.Init)
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w", dir, err)
	}
	found := false
	for _, seed := range g.Seeds {
		c, _, _, unread := newestCheckpoint(runOf(dir, seed))
		if unread != nil { // it has not begun, or its resume will tell
			continue
		}
		if longest = max(longest, c.Run.Elapsed); !found {
			found = true
			_, g.named, err = c.settings()
		}
	}
	if !found {
		g.named, err = g.settings.findAgents()
	}
	return longest, err
}

func (g *group) train(ctx context.Context, options GroupOptions) (stop Stop, err error) {
	if err := g.Write(options.Dir); err != nil {
		return "", err
	}
	lanes := g.lanes(options.Options)
	each, stops := options.Options, make([]Stop, len(g.Seeds))
	each.Workers = cmp.Or(options.Workers, runtime.GOMAXPROCS(0)) / lanes
	var calling sync.Mutex
	each.OnUpdate = func(u Update) (err error) {
		callAlone(&calling, func(u Update) { err = options.OnUpdate(u) }, u, options.OnUpdate != nil)
		return err
	}
	each.OnWarning = func(message string) { callAlone(&calling, options.OnWarning, message, options.OnWarning != nil) }
	runs, failing := errgroup.WithContext(ctx)
	runs.SetLimit(lanes)
	for place, seed := range g.Seeds {
		runs.Go(func() error {
			if stops[place] = Interrupted; failing.Err() != nil {
				return nil
			}
			callAlone(&calling, options.OnStart, GroupProgress{runOf(options.Dir, seed), place + 1, len(g.Seeds)}, options.OnStart != nil)
			result, err := g.trainOne(failing, seed, each)
			if err != nil {
				return fmt.Errorf("seed %d of %s: %w", seed, options.Dir, err)
			}
			stops[place] = result.Stop
			callAlone(&calling, options.OnStop, result, options.OnStop != nil)
			return nil
		})
	}
	if err := runs.Wait(); err != nil {
		return "", err
	}
	if slices.Contains(stops, Interrupted) {
		return Interrupted, nil
	}
	return stops[len(stops)-1], nil
}

// callAlone calls a callback, if there is one, while no other is called.
func callAlone[T any](calling *sync.Mutex, callback func(T), argument T, given bool) {
	calling.Lock()
	defer calling.Unlock()
	if given {
		callback(argument)
	}
}

// lanes is the number of runs to train side by side: as many as leave each a core for each of its
// first shards, and fit in memory.
func (g *group) lanes(options Options) int {
	plan, err := g.settings.plan()
	if err != nil || options.Cluster != nil {
		return 1
	}
	lanes := min(cmp.Or(options.Workers, runtime.GOMAXPROCS(0))/plan.PPO.Shards, len(g.Seeds))
	for lanes > 1 && plan.checkMemory(lanes*plan.MostShards()) != nil {
		lanes--
	}
	return max(lanes, 1)
}

// trainOne resumes even a run that is at its goal, as a kill may have come
// between its last checkpoint and its policy file.
func (g *group) trainOne(ctx context.Context, seed uint64, options Options) (*Result, error) {
	s := *g.settings
	changed, err := s.takeFingerprints(g.named, g.start)
	if err != nil {
		return nil, err
	}
	if len(changed) > 0 {
		return nil, fmt.Errorf("%s, so the runs would differ in more than their seed: put it back, or start a new group", changed[0])
	}
	options.Dir, options.Steps, options.For, options.Init, options.inGroup = runOf(options.Dir, seed), g.Steps, g.For, nil, true
	if len(store.Checkpoints(options.Dir)) > 0 {
		return Resume(ctx, options)
	}
	s.Seed, options.Init = seed, g.start
	return start(ctx, &s, g.named, options)
}
