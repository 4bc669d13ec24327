// Package report reads run folders, also while they are being written, and says
// how the runs are going.
package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/internal/workdir"
	"github.com/salvo/salvo/train"
)

// Report is a run as it stands.
type Report struct {
	Name   string `json:"name"`
	Game   string `json:"game"`
	Status status `json:"status"`
	progress
	// Target is the agent that an exploiter attacks, and empty for any other run.
	Target string `json:"target,omitempty"`

	// Scores has the newest against each opponent: the final ones first, and then the lowest.
	Scores []score `json:"scores"`
	// HeldOut is that of an imitation which has ended.
	HeldOut  *train.HeldOut `json:"held_out,omitempty"`
	Trend    trend          `json:"trend"`
	Warnings []string       `json:"warnings,omitempty"`

	History  []score               `json:"history,omitempty"` // every score, the oldest first
	Curves   map[string][]*float64 `json:"curves,omitempty"`
	Averaged int                   `json:"averaged"` // updates in a point of a curve
	League   runfolder.League      `json:"league"`
	Ladder   runfolder.Ladder      `json:"ladder"`
	Exploits []runfolder.Note      `json:"exploits,omitempty"`
	Settings map[string]string     `json:"settings,omitempty"`

	planned bool // by the group.json beside its folder
}

// score is the policy's against one opponent, after some steps.
type score struct {
	train.Score
	Steps float64 `json:"steps"`
	// Final marks one that was printed when the run stopped, and so is of its policy
	// as it is now. Any other is a running estimate.
	Final bool `json:"final"`
}

// Run follows one run folder, which it only reads.
type Run struct {
	dir     string
	metrics metrics
}

// Follow reads nothing yet.
func Follow(dir string) *Run { return &Run{dir: filepath.Clean(dir)} }

// Report reads what is new. Only the metrics are needed: trouble with another
// file becomes a warning.
func (run *Run) Report() (*Report, error) {
	wasLocked, _ := workdir.InUse(run.dir) // an error comes up again
	m, path := &run.metrics, filepath.Join(run.dir, runfolder.Metrics)
	if err := m.catchUp(path); err != nil {
		return nil, err
	}
	if len(m.points) == 0 && m.damaged > 0 {
		return nil, fmt.Errorf("%s has no line with an update's metrics", path)
	}
	r := &Report{Name: run.dir, progress: m.last().progress, History: slices.Clone(m.scores), Curves: m.curves(), Averaged: 1 << m.doublings}
	for _, read := range []func() error{r.readNotes, r.readLeague, r.readLadder, r.readConfig, r.readResult, r.readLock} {
		if err := read(); err != nil && !errors.Is(err, fs.ErrNotExist) {
			r.Warnings = append(r.Warnings, err.Error())
		}
	}
	if wasLocked { // a trainer that has ended since may have added lines
		r.Status = training
	}
	r.Scores = newest(r.History)
	r.Trend = r.trend()
	r.diagnose(m)
	return r, nil
}

func newest(history []score) []score {
	scores := []score{}
	for _, s := range slices.Backward(history) {
		if !slices.ContainsFunc(scores, func(newer score) bool { return newer.Against == s.Against }) {
			scores = append(scores, s)
		}
	}
	rank := map[bool]int{true: 0, false: 1}
	slices.SortStableFunc(scores, func(a, b score) int {
		return cmp.Or(rank[a.Final]-rank[b.Final], cmp.Compare(a.Score.Score, b.Score.Score))
	})
	return scores
}

func (r *Report) readNotes() error {
	notes, err := runfolder.ReadNotes(r.Name)
	said := map[string]bool{"": true} // a resume may repeat itself
	for _, note := range notes {
		if note.Exploit != nil {
			r.Exploits = append(r.Exploits, note)
		} else if !said[note.Warning] {
			said[note.Warning], r.Warnings = true, append(r.Warnings, note.Warning)
		}
	}
	slices.SortStableFunc(r.Exploits, func(a, b runfolder.Note) int { return a.Steps - b.Steps })
	return err
}

func (r *Report) readLeague() (err error) {
	r.League, err = runfolder.ReadLeague(r.Name)
	return err
}

func (r *Report) readLadder() (err error) {
	r.Ladder, err = runfolder.ReadLadder(r.Name)
	r.Ladder.Matches = nil
	return err
}

func (r *Report) readConfig() (err error) {
	r.Settings, err = runfolder.ReadSettings(r.Name)
	r.Game = r.Settings["game"]
	var opponents []string
	if json.Unmarshal([]byte(r.Settings["league.opponents"]), &opponents) == nil && len(opponents) == 1 && r.Settings["league.share"] == "1" {
		r.Target = opponents[0]
	}
	return err
}
