package report

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/internal/workdir"
	"github.com/salvo/salvo/train"
)

// status follows from a run's lock and files, and never from the clock.
type status string

const (
	training   status = "training"    // a trainer holds its lock
	finished   status = "finished"    // it reached its goal
	stopped    status = "stopped"     // it is saved, and not known to be at its goal
	killed     status = "killed"      // its trainer died or failed before it had saved
	waiting    status = "waiting"     // its group's trainer will come to it
	notStarted status = "not started" // it is in a group that nobody is training
)

// result is what train.Result and train.Imitation have for a report.
type result struct {
	Stop    train.Stop     `json:"stop"`
	Updates float64        `json:"updates"`
	Steps   float64        `json:"steps"`
	Seconds float64        `json:"seconds"`
	Scores  []train.Score  `json:"scores"`
	HeldOut *train.HeldOut `json:"held_out"`
}

var resultFormat = workdir.Format{Of: "a run's result", Version: 1}

// readResult takes in how the run last stopped, unless it has moved since. It sets
// the status that the run has if no trainer is at work.
func (r *Report) readResult() error {
	var last result
	err := resultFormat.Read(filepath.Join(r.Name, runfolder.Result), &last)
	if errors.Is(err, fs.ErrNotExist) {
		err = resultFormat.Read(filepath.Join(r.Name, runfolder.Imitation), &last)
	}
	switch saved, known := runfolder.SavedUpdates(r.Name); {
	case err == nil && last.Updates == r.Update && last.Steps == r.Steps:
		r.takeIn(last)
	case err == nil, known && float64(saved) < r.Update:
		r.Status = killed
	default: // 0.1.0 wrote no result
		r.Status = stopped
	}
	return err
}

func (r *Report) takeIn(last result) {
	r.Status, r.Seconds, r.HeldOut = finished, last.Seconds, last.HeldOut
	if last.Stop == train.Interrupted {
		r.Status = stopped
	}
	for _, final := range last.Scores {
		r.History = slices.DeleteFunc(r.History, func(s score) bool { return s.Against == final.Against && s.Steps == r.Steps })
		r.History = append(r.History, score{Score: final, Steps: r.Steps, Final: true})
	}
}

func (r *Report) readLock() error {
	locked, err := workdir.InUse(r.Name)
	if locked {
		r.Status = training
	} else if err != nil {
		r.Status = "" // it cannot be known
	}
	return err
}

// join makes the run one of a group, whose goal may have risen since the run stopped.
func (r *Report) join(g *runfolder.Group, groupIsTraining bool) {
	const rounding = 0.001 // of stored seconds
	r.planned = true
	switch atGoal := g.Steps > 0 && r.Steps >= float64(g.Steps) || g.For > 0 && r.Seconds+rounding >= g.For.Seconds(); {
	case atGoal && r.Status == stopped:
		r.Status = finished
	case atGoal || r.Status == training:
	case groupIsTraining:
		r.Status = waiting
	case r.Status == finished:
		r.Status = stopped
	}
}
