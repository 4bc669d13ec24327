// Package report reads a run folder, also while it is being written, and says
// how the run is going.
package report

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/salvo/salvo/internal/runfolder"
)

// Report is a run as it stands.
type Report struct {
	Name     string  `json:"name"`
	Game     string  `json:"game"`
	Training bool    `json:"training"` // its metrics grew a moment ago
	Steps    float64 `json:"steps"`
	Episodes float64 `json:"episodes"`
	Seconds  float64 `json:"seconds"`

	Latest   []Rating `json:"latest"`
	Trend    Trend    `json:"trend"`
	Warnings []string `json:"warnings"`

	Ratings  []Rating              `json:"ratings"`
	Curves   map[string][]*float64 `json:"curves"`
	Averaged int                   `json:"averaged"` // updates in a point of a curve
	League   runfolder.League      `json:"league"`
	Exploits []runfolder.Note      `json:"exploits"`
	Settings map[string]string     `json:"settings"`
}

// Run follows one run folder, which it only reads. It is safe for concurrent use.
type Run struct {
	dir     string
	mutex   sync.Mutex
	metrics metrics
}

// Follow reads nothing yet.
func Follow(dir string) *Run { return &Run{dir: dir} }

// Report reads what is new. Only the metrics are needed: trouble with another
// file becomes a warning.
func (r *Run) Report() (*Report, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	m := &r.metrics
	if err := m.catchUp(filepath.Join(r.dir, runfolder.Metrics)); err != nil {
		return nil, err
	}
	if len(m.spans) == 0 && m.damaged > 0 {
		return nil, fmt.Errorf("%s has no line with an update's metrics", filepath.Join(r.dir, runfolder.Metrics))
	}
	report := &Report{
		Name: filepath.Clean(r.dir), Training: time.Since(m.modified) < m.patience(),
		Steps: m.last().steps, Episodes: m.episodes, Seconds: m.last().time,
		Latest: m.latest(), Ratings: append([]Rating{}, m.ratings...), Curves: m.curves(), Averaged: 1 << m.doublings,
		Warnings: []string{}, Exploits: []runfolder.Note{},
	}
	for _, read := range []func(string) error{report.readNotes, report.readLeague, report.readConfig} {
		if err := read(r.dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
			report.Warnings = append(report.Warnings, err.Error())
		}
	}
	report.Trend = report.trend()
	report.diagnose(m)
	return report, nil
}

// patience is how long a run that is training may write nothing.
func (m *metrics) patience() time.Duration {
	const shortest, updates = 30.0, 5
	perUpdate := m.last().time / float64(max(len(m.spans)<<m.doublings, 1))
	return time.Duration(max(shortest, updates*perUpdate) * float64(time.Second))
}

func (r *Report) readNotes(dir string) error {
	notes, err := runfolder.ReadNotes(dir)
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

func (r *Report) readLeague(dir string) (err error) {
	r.League, err = runfolder.ReadLeague(dir)
	return err
}

func (r *Report) readConfig(dir string) (err error) {
	r.Settings, err = runfolder.ReadSettings(dir)
	r.Game = r.Settings["game"]
	return err
}
