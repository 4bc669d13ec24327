package store

import (
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/internal/runfolder"
)

// Trajectories writes training games to the run's dataset. Trouble with the disk stops it,
// with a warning, and never the run. Its methods do nothing on nil.
type Trajectories struct {
	folder  *Folder
	sampler *datasets.Sampler // nil once stopped
	warnf   func(format string, args ...any)
}

// OpenTrajectories takes the dataset back to a state, which it then keeps up to date.
// A budget of 0 bytes keeps every game that is added.
func (f *Folder) OpenTrajectories(options datasets.Options, budget int64, state *datasets.SamplerState, warnf func(string, ...any)) *Trajectories {
	options.FS = f.FS
	sampler, err := datasets.NewSampler(f.Path(runfolder.Trajectories), options, budget, state)
	if err != nil {
		warnf("no trajectories are written until %s is repaired or removed, and training goes on: %v", f.Path(runfolder.Trajectories), err)
		return nil
	}
	return &Trajectories{f, sampler, warnf}
}

// Active reports whether games are being written.
func (t *Trajectories) Active() bool { return t != nil && t.sampler != nil }

// Due is the number of games to start recording, given how many have just finished.
func (t *Trajectories) Due(finished int) int {
	if !t.Active() {
		return 0
	}
	return t.sampler.Due(finished)
}

// Add leaves room on the disk for several more checkpoints, which matter more.
func (t *Trajectories) Add(games []datasets.Game) {
	const spare = 64 << 20
	if t.Active() && len(games) > 0 {
		t.stopAfter(t.sampler.Add(games, spare+4*t.folder.checkpointSize))
	}
}

// Flush comes before a checkpoint.
func (t *Trajectories) Flush() {
	if t.Active() {
		t.stopAfter(t.sampler.Flush())
	}
}

func (t *Trajectories) stopAfter(err error) {
	if err != nil {
		t.warnf("no more trajectories are written, and training goes on: %v", err)
		t.Close()
	}
}

// Close ignores errors, as nothing after the last flush is part of the run.
func (t *Trajectories) Close() {
	if t.Active() {
		_ = t.sampler.Close()
		t.sampler = nil
	}
}
