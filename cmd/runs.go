package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/cmd/internal/viewer/report"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/train"
)

// defaultRunTime applies to a new run with neither --steps nor --for.
const defaultRunTime = 10 * time.Minute

// runFlags are shared by the commands that train.
type runFlags struct {
	*settingsFlags
	steps, workers              *int
	seed                        *uint64
	duration                    span
	out, resume, encoding, init string
	asJSON                      bool
	cluster                     *clusterFlags
}

func addRunFlags(c *cobra.Command) *runFlags {
	f := &runFlags{settingsFlags: addSettingsFlags(c), workers: workersFlag(c), seed: seedFlag(c)}
	f.steps = countFlag(c, "steps", 0, 1, math.MaxInt, "stop when the run has this many steps in all, such as 10M")
	c.Flags().Var(&f.duration, "for", "stop after this long awake, such as 8h (default 10m, without --steps)")
	c.Flags().StringVar(&f.out, "out", "", "the run's `FOLDER` (default: a fresh runs/GAME-N)")
	return f
}

// runSources adds the flags that stand for settings, which beat the config only if they are
// given, and loads any policy to start from.
func (f *runFlags) runSources(c *cobra.Command, game string) (train.Sources, error) {
	sources := f.sources(c)
	if f.encoding != "" {
		sources.Set = append(sources.Set, "encoding.name="+f.encoding)
	}
	if c.Flags().Changed("seed") {
		sources.Set = append(sources.Set, fmt.Sprint("seed=", *f.seed))
	}
	if c.Flags().Changed("init") {
		if _, err := lookUpAgent(game, f.init); err != nil {
			return sources, fmt.Errorf("--init: %w", err)
		}
		sources.Set = append(sources.Set, "init="+f.init)
	}
	sources, err := sources.LoadInit(game)
	if errors.Is(err, train.ErrNoWeights) {
		err = wrongCall(err)
	}
	return sources, err
}

func (f *runFlags) options(c *cobra.Command) (train.Options, *trainingDisplay) {
	display := newTrainingDisplay(c.ErrOrStderr())
	options := train.Options{
		Dir: cmp.Or(f.resume, f.out), Steps: *f.steps, For: time.Duration(f.duration), Workers: *f.workers, OnUpdate: display.update, OnWarning: display.warn,
		Cluster: f.cluster.joined,
	}
	if !c.Flags().Changed("resume") && options.Steps == 0 && options.For == 0 {
		options.For = defaultRunTime
	}
	return options, display
}

// ensureFolder fills in an empty name with a fresh runs/STEM-N. It makes that folder, so
// that no other command can take the same; tidy removes it if the work never began.
func ensureFolder(dir *string, stem string) (tidy func(), err error) {
	const parent = "runs"
	if *dir != "" {
		return func() {}, nil
	}
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return nil, err
	}
	for n := 1; ; n++ {
		*dir = filepath.Join(parent, fmt.Sprint(fileStem(stem), "-", n))
		if err := os.Mkdir(*dir, 0o777); !errors.Is(err, fs.ErrExist) {
			return func() { _ = os.Remove(*dir) }, err
		}
	}
}

// checkResume refuses what a resumed run takes from its folder.
func (f *runFlags) checkResume(c *cobra.Command, args []string) error {
	if len(args) > 1 || len(args) == 1 && !env.InFamily(args[0]) { // naming a program allows it to run
		return wrongCallf("a resumed run knows its game: leave out %q", args[len(args)-1])
	}
	if fixed := firstOf(c.Flags().Changed, "set", "config", "seed", "init", "encoding", "out"); fixed != "" {
		return wrongCallf("a resumed run keeps its folder and settings, so --%s cannot be used: to change them, start a new run%s", fixed, initHint(f.resume))
	}
	return nil
}

// initHint gives the command that starts from a run's policy, or from that of a group's first run.
func initHint(dir string) string {
	for _, run := range report.Find(dir) {
		if settings, err := runfolder.ReadSettings(run); err == nil {
			return fmt.Sprintf(", as in: salvo train %s --init %s", quoteForShell(settings["game"]), quoteForShell(run))
		}
	}
	return ""
}
