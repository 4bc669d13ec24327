package tune

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/salvo/salvo/env"
)

// The defaults and limits of a search.
const (
	defaultPopulation = 16

	minPopulation  = 4
	maxPopulation  = 200
	maxGenerations = 9999
	maxGames       = 1_000_000
)

// Plan is all that decides the course of a search.
type Plan struct {
	Rules env.Rules `json:"rules"`
	// Agent is a bot or an outside program. The search starts from the values in
	// its name, or else from the defaults, or else from the middle of each range.
	Agent  string  `json:"agent"`
	Ranges []Range `json:"ranges"`
	// Against names the rivals. Under rules with one seat there are none.
	Against []string `json:"against"`
	Seed    uint64   `json:"seed"`
	// Population is the number of candidates in a generation: 4 to 200, or 0 for 16.
	Population int `json:"population"`
	// Games is how many each candidate plays, or 0 to go by the length of a game.
	// It is rounded up until every rival has had every seat equally often.
	Games int `json:"games"`
}

// Goal says when a search ends. It may change when the search is resumed.
type Goal struct {
	// Generations counts those of earlier runs too. If it and For are both 0, a
	// resumed search keeps its own, and a new one has more where games are quick.
	Generations int `json:"generations,omitempty"`
	// For ends the search with the generation in which this much time has passed.
	For time.Duration `json:"for_ns,omitempty"`
	// CheckGames is how many the winner plays on unseen seeds, as does each agent
	// that it is compared with. It is rounded as Games is. For 0, it is a tenth of
	// the games of the search, and at least 25 times Games.
	CheckGames int `json:"check_games,omitempty"`
}

// Options describes a search.
type Options struct {
	Plan
	Goal
	// Dir, if not empty, keeps the search on disk. If it holds the start of the
	// same plan, Run goes on from there. It refuses a folder with anything else.
	//
	// An outside program can change unseen. So a stored search with one
	// is moved to earlier-N within Dir, and the search starts again.
	Dir string
	// Resume goes on from the stored generations even of outside programs, as [Load]
	// asks. Their final check is played anew all the same.
	Resume bool
	// OnSetAside, if not nil, is told where a stored search was moved.
	OnSetAside func(dir string)
	// FixedRules are the keys of rules, such as "rules.opening_moves", that must stay
	// as they are even if games repeat: see [eval.VaryOpenings].
	FixedRules []string
	// Workers is the number of games played at once, or 0 for one on each core.
	Workers int
	// OnGeneration, if not nil, gets each generation, those read from Dir included.
	OnGeneration func(Generation)
	// OnGame, if not nil, is called after each game that is really played.
	OnGame func(Progress)
}

// Progress says how far a generation, or the final check, has come.
type Progress struct {
	Generation  int // from 1, or 0 in the check
	Game, Games int
}

// Check reports what is wrong with the options, without playing.
func (o Options) Check() error {
	_, err := newSearch(o)
	return err
}

func (o Options) checkNumbers() error {
	if o.Rules == nil {
		return errors.New("the search has no rules: start from env.DefaultConfig")
	}
	within := func(what string, number, low, high int) error {
		if number != 0 && (number < low || number > high) {
			return fmt.Errorf("the number of %s is %d, and must be from %d to %d", what, number, low, high)
		}
		return nil
	}
	return cmp.Or(
		within("candidates", o.Population, minPopulation, maxPopulation), within("generations", o.Generations, 1, maxGenerations),
		within("games", o.Games, 1, maxGames), within("games in the check", o.CheckGames, 1, maxGames), env.CheckRules(o.Rules),
	)
}

func (g Goal) hasEnd() bool { return g.Generations > 0 || g.For > 0 }
