// Package train learns a policy by self-play, with masked PPO and a league of
// its own snapshots and other agents. It holds the entry points, the settings and the
// run loop; the algorithm is in internal/ppo, and the opponents in internal/league.
//
// A run is split into shards, each with its own games and random stream, and
// their gradients are added in a fixed order. So the settings and the number of
// steps fix the weights to the bit, however many workers there are and however
// often the run is stopped or killed. Outside programs as opponents void that
// promise.
package train

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/atomicfile"
	"github.com/salvo/salvo/internal/remote"
	"github.com/salvo/salvo/train/internal/store"
)

// Options say where and for how long a run goes. Init aside, they have no
// effect on what it learns.
type Options struct {
	// Dir is the run folder. If it is empty, the run writes no files.
	Dir string
	// Steps stops the run after the first update that brings its total to this
	// many. For stops it after so much more time, not counting time asleep.
	// With neither, a new run goes on until its context ends, and a resumed one
	// keeps the limits that it had.
	Steps int
	For   time.Duration
	// Workers is the number of cores to use, or 0 for all.
	Workers int
	// Cluster, if not nil, runs the shards: it is a *cluster.Cluster. Workers then serves
	// only to add up gradients, to write trajectories and to play for the scores.
	Cluster *remote.Cluster
	// Init is the policy that a new run starts from. If it is nil, the setting init decides.
	Init *policy.Policy

	// OnUpdate is called after each update. An error stops the run, which is saved.
	OnUpdate func(Update) error
	// OnWarning is told of trouble that does not stop the run.
	OnWarning func(message string)

	inGroup bool // For is a total, and the run may be at its goal already
	fs      atomicfile.FS
}

// Stop is the reason why a run stopped.
type Stop string

// The reasons to stop.
const (
	StepsReached Stop = "steps reached"
	TimeUp       Stop = "time up"
	Interrupted  Stop = "interrupted" // the context ended
)

const resultVersion = 1

// Result is a run as it stands when it stops. As JSON, it is what `salvo train
// --json` prints.
type Result struct {
	Version  int            `json:"version"` // of the JSON
	Dir      string         `json:"dir"`
	Stop     Stop           `json:"stop"`
	Policy   *policy.Policy `json:"-"` // the best so far
	Updates  int            `json:"updates"`
	Steps    int            `json:"steps"`
	Episodes int            `json:"episodes"`
	Seconds  float64        `json:"seconds"` // in the whole run
	// Scores rate Policy against the scripted bots, as far as there was time.
	Scores []Score `json:"scores"`
	// Ladder is nil for a run with no folder or no rivals, and under progress.share=0.
	Ladder *Ladder `json:"ladder,omitempty"`
}

// Start begins a run. It refuses a folder that holds anything. If the context
// ends, the run is saved and returns without an error.
func Start(ctx context.Context, settings *Settings, options Options) (*Result, error) {
	if err := settings.checkValues(); err != nil {
		return nil, err
	}
	named, err := settings.findAgents()
	if err != nil {
		return nil, err
	}
	return start(ctx, settings, named, options)
}

func start(ctx context.Context, settings *Settings, named namedAgents, options Options) (result *Result, err error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	s, r := new(*settings), &run{options: options, runState: runState{Goal: goal{options.Steps, options.For}}}
	first, err := s.findInit(options.Init)
	if err != nil {
		return nil, err
	}
	changed, err := s.takeFingerprints(named, first)
	if err != nil {
		return nil, err
	}
	for _, warning := range changed {
		r.warnf("%s", warning)
	}
	if r.trainer, err = newTrainer(s, first, named, options); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.close()) }()
	if err := r.load(nil); err != nil {
		return nil, err
	}
	if options.Dir != "" {
		if r.folder, err = store.Create(options.Dir, options.fs); err != nil {
			return nil, err
		}
		// The checkpoint comes first: a folder with anything in it can then be resumed.
		if err := r.addCheckpoint(); err != nil {
			return nil, err
		}
	}
	return r.train(ctx)
}

// Resume goes on with the run in options.Dir from its newest whole checkpoint,
// exactly as if it had never stopped.
func Resume(ctx context.Context, options Options) (result *Result, err error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	if options.Init != nil {
		return nil, errors.New("a resumed run keeps its own weights: start a new run to begin from another policy")
	}
	if err := checkResumable(options.Dir); err != nil {
		return nil, err
	}
	r := &run{options: options}
	if r.folder, err = store.Open(options.Dir, options.fs); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.close()) }()
	if err := r.restore(); err != nil {
		return nil, err
	}
	changed, _ := new(*r.settings).takeFingerprints(namedAgents{}, nil) // a game that cannot be read has failed to start
	for _, change := range changed {
		r.warnf("%s", change)
	}
	if options.Steps > 0 || options.For > 0 {
		r.Goal = goal{Steps: options.Steps}
	}
	if options.inGroup {
		r.Goal.Elapsed = options.For
	} else if options.For > 0 {
		r.Goal.Elapsed = r.Elapsed + options.For
	}
	return r.train(ctx)
}

func (o Options) check() error {
	if o.Steps < 0 || o.For < 0 || o.Workers < 0 {
		return fmt.Errorf("steps (%d), time (%v) and workers (%d) cannot be negative", o.Steps, o.For, o.Workers)
	}
	return nil
}
