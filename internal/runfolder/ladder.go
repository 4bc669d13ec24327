package runfolder

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/salvo/salvo/internal/workdir"
)

// LadderVersion is that of LadderFile.
const LadderVersion = 1

// Ladder is the contents of LadderFile: the run's snapshots and some fixed agents, on one Elo scale.
type Ladder struct {
	Version int    `json:"version"`
	Zero    string `json:"zero"` // the mark that is rated 0; each interval is of the lead over it
	Rungs   []Rung `json:"rungs"`
	Marks   []Rung `json:"marks"`
	// Attacks are the scores of the run's own exploiters.
	Attacks []Attack `json:"attacks"`
	// Verdict is "improving", "level", "declining" or "unknown", and Outlook gives its grounds.
	Verdict string  `json:"verdict"`
	Outlook string  `json:"outlook"`
	Matches []Match `json:"matches,omitempty"`
	// Program is the fingerprint of the program that played those matches, if the game has one.
	Program string `json:"program,omitempty"`
}

// Rung is a snapshot, or a mark, which has no steps or seconds. Without games it has no rating.
type Rung struct {
	Name    string  `json:"name"`
	Steps   int     `json:"steps,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
	Games   int     `json:"games"`
	Elo     float64 `json:"elo"`
	Low     float64 `json:"low"`
	High    float64 `json:"high"`
	// Fingerprint is a mark's, whose games count only while that stays the same.
	Fingerprint string `json:"fingerprint,omitempty"`
}

// Attack is an exploiter's score against the policy of some time.
type Attack struct {
	Steps   int     `json:"steps"`
	Seconds float64 `json:"seconds"`
	Exploit Exploit `json:"exploit"`
}

// Match holds the games between two names.
type Match struct {
	Between [2]string `json:"between"`
	Games   int       `json:"games"`
	Points  float64   `json:"points"` // the first's
}

// ReadLadder reads a run's LadderFile.
func ReadLadder(dir string) (ladder Ladder, err error) {
	err = workdir.Format{Of: "a ladder", Version: LadderVersion}.Read(filepath.Join(dir, LadderFile), &ladder)
	return ladder, err
}

// Span writes a time as briefly as a table needs it.
func Span(seconds float64) string {
	span := time.Duration(seconds * float64(time.Second))
	switch {
	case span >= 10*time.Minute:
		return strings.TrimSuffix(span.Round(time.Minute).String(), "0s")
	case span >= 10*time.Second:
		return span.Round(time.Second).String()
	}
	return fmt.Sprintf("%.1fs", seconds)
}
