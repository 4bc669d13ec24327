package runfolder

import (
	"path/filepath"

	"github.com/salvo/salvo/internal/workdir"
)

// LeagueVersion is that of LeagueFile.
const LeagueVersion = 1

// League is the contents of LeagueFile: the payoff table, and which row is the best.
type League struct {
	Version int         `json:"version"`
	Best    string      `json:"best"`
	Rows    []LeagueRow `json:"rows"`
}

// LeagueRow is the learner or one of its past selves.
type LeagueRow struct {
	Name    string       `json:"name"`
	Results []LeagueCell `json:"results"`
}

// LeagueCell is a row's score against one rival.
type LeagueCell struct {
	Against string  `json:"against"`
	Games   float64 `json:"games"`
	Score   float64 `json:"score"`
}

// ReadLeague reads a run's LeagueFile.
func ReadLeague(dir string) (league League, err error) {
	err = workdir.Format{Of: "a league", Version: LeagueVersion}.Read(filepath.Join(dir, LeagueFile), &league)
	return league, err
}
