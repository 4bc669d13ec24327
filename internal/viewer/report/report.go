// Package report reads a run folder, also while it is being written, and says
// how the run is going.
package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/salvo/salvo/internal/runnotes"
	"github.com/salvo/salvo/internal/textfile"
)

const (
	metricsFile   = "metrics.jsonl"
	leagueFile    = "league.json"
	configFile    = "config.toml"
	leagueVersion = 1
	maxFile       = 64 << 20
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
	League   League                `json:"league"`
	Exploits []runnotes.Note       `json:"exploits"`
	Settings map[string]string     `json:"settings"`
}

// League is the contents of league.json.
type League struct {
	Version int    `json:"version"`
	Best    string `json:"best"`
	Rows    []struct {
		Name    string `json:"name"`
		Results []struct {
			Against string  `json:"against"`
			Games   float64 `json:"games"`
			Score   float64 `json:"score"`
		} `json:"results"`
	} `json:"rows"`
}

// Run follows one run folder, which it only reads. It is safe for concurrent use.
type Run struct {
	dir     string
	mutex   sync.Mutex
	metrics metrics
}

// IsRun reports whether a folder is that of a run.
func IsRun(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, metricsFile))
	return err == nil
}

// Follow reads nothing yet.
func Follow(dir string) *Run { return &Run{dir: dir} }

// Report reads what is new. Only the metrics are needed: trouble with another
// file becomes a warning.
func (r *Run) Report() (*Report, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	m := &r.metrics
	if err := m.catchUp(filepath.Join(r.dir, metricsFile)); err != nil {
		return nil, err
	}
	if len(m.spans) == 0 && m.damaged > 0 {
		return nil, fmt.Errorf("%s has no line with an update's metrics", filepath.Join(r.dir, metricsFile))
	}
	report := &Report{
		Name: filepath.Clean(r.dir), Training: time.Since(m.modified) < m.patience(),
		Steps: m.last().steps, Episodes: m.episodes, Seconds: m.last().time,
		Latest: m.latest(), Ratings: append([]Rating{}, m.ratings...), Curves: m.curves(), Averaged: 1 << m.doublings,
		Warnings: []string{}, Exploits: []runnotes.Note{}, Settings: map[string]string{},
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
	notes, err := runnotes.Read(dir)
	said := map[string]bool{"": true} // a resume may repeat itself
	for _, note := range notes {
		if note.Exploit != nil {
			r.Exploits = append(r.Exploits, note)
		} else if !said[note.Warning] {
			said[note.Warning], r.Warnings = true, append(r.Warnings, note.Warning)
		}
	}
	slices.SortStableFunc(r.Exploits, func(a, b runnotes.Note) int { return a.Steps - b.Steps })
	return err
}

func (r *Report) readLeague(dir string) error {
	path := filepath.Join(dir, leagueFile)
	text, err := textfile.Read(path, maxFile)
	if err != nil {
		return err
	}
	var league League
	if err = json.Unmarshal(text, &league); league.Version > leagueVersion {
		return fmt.Errorf("%s has version %d, and this salvo reads up to %d: update salvo", path, league.Version, leagueVersion)
	} else if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	r.League = league
	return nil
}

func (r *Report) readConfig(dir string) error {
	path := filepath.Join(dir, configFile)
	text, err := textfile.Read(path, maxFile)
	if err != nil {
		return err
	}
	var config map[string]any
	if err := toml.Unmarshal(text, &config); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	r.addSettings("", config)
	r.Game = r.Settings["game"]
	return nil
}

func (r *Report) addSettings(prefix string, table map[string]any) {
	for key, value := range table {
		switch value := value.(type) {
		case map[string]any:
			r.addSettings(prefix+key+".", value)
		case []any:
			text, _ := json.Marshal(value)
			r.Settings[prefix+key] = string(text)
		default:
			r.Settings[prefix+key] = fmt.Sprint(value)
		}
	}
}
