// Package pace times updates of default Space Tyckiting training, with its games and files.
package pace

import (
	"context"
	"flag"
	"os"
	"time"

	_ "github.com/salvo/salvo/builtin" // the game
	"github.com/salvo/salvo/internal/cputime"
	"github.com/salvo/salvo/train"
)

// Trial is a stretch of a run.
type Trial struct {
	From  string // a run folder, or empty for a new run
	Steps int
}

// Flags returns the trial that the command line will describe.
func Flags() *Trial {
	t := &Trial{}
	flag.StringVar(&t.From, "run", "", "go on with a copy of this run, since batches grow; the default is a new one")
	flag.IntVar(&t.Steps, "steps", 1_000_000, "length of each stretch of training")
	return t
}

// Pace holds the sums over a stretch.
type Pace struct {
	Weights, Updates, Steps int
	Wall, CPU               time.Duration
}

// PerSecond counts steps.
func (p Pace) PerSecond() float64 { return float64(p.Steps) / p.Wall.Seconds() }

// PerCPUSecond counts steps, over the time of this process.
func (p Pace) PerCPUSecond() float64 { return float64(p.Steps) / p.CPU.Seconds() }

// Measure leaves out the first update, which builds the games and networks. It calls
// mark as the stretch begins and as it ends.
func (t *Trial) Measure(options train.Options, mark func(begins bool) error) (p Pace, err error) {
	if options.Dir, err = os.MkdirTemp("", "salvo-bench"); err != nil {
		return p, err
	}
	defer os.RemoveAll(options.Dir)
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	var first train.Update
	var began time.Time
	var cpuBegan time.Duration
	options.For, options.OnUpdate = 24*time.Hour, func(u train.Update) error {
		switch {
		case began.IsZero():
			first, began, cpuBegan = u, time.Now(), cputime.Now()
			return mark(true)
		case u.Steps-first.Steps >= t.Steps && ctx.Err() == nil:
			p = Pace{Updates: u.Update - first.Update, Steps: u.Steps - first.Steps, Wall: time.Since(began), CPU: cputime.Now() - cpuBegan}
			stop()
			return mark(false)
		}
		return nil
	}
	result, err := t.train(ctx, options)
	if err == nil {
		p.Weights = len(result.Policy.Weights)
	}
	return p, err
}

func (t *Trial) train(ctx context.Context, options train.Options) (*train.Result, error) {
	if t.From != "" {
		if err := os.CopyFS(options.Dir, os.DirFS(t.From)); err != nil {
			return nil, err
		}
		return train.Resume(ctx, options)
	}
	settings, err := train.NewSettings("tyckiting")
	if err != nil {
		return nil, err
	}
	return train.Start(ctx, settings, options)
}

// Unmarked is for a stretch that needs no marks.
func Unmarked(bool) error { return nil }
