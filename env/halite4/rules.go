package halite4

import (
	"encoding/json"
	"fmt"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/jsonfile"
	"github.com/salvo/salvo/internal/settings"
)

const (
	startingBank = 5000
	mostPlayers  = 4
	// largestCell bounds a cell's halite, so that its thousandths stay exact.
	largestCell = 1e9
)

// Rules are the game's settings. All but Players and OverageTime are keys of
// Kaggle's configuration.
type Rules struct {
	Players        int     `json:"players" help:"number of players: 1, 2 or 4" range:"1..4"`
	Size           int     `json:"size" help:"side of the square board" range:"2..128"`
	EpisodeSteps   int     `json:"episodeSteps" help:"number of states in a full game, which is one more than its turns" range:"1..100000"`
	StartingHalite int     `json:"startingHalite" help:"scale of the halite on the starting board" range:"0..1000000000"`
	SpawnCost      int     `json:"spawnCost" help:"price of a ship" range:"0..1000000000"`
	ConvertCost    int     `json:"convertCost" help:"price of a shipyard" range:"0..1000000000"`
	MoveCost       float64 `json:"moveCost" help:"fraction of its cargo that a ship loses with each move" range:"0..1"`
	CollectRate    float64 `json:"collectRate" help:"fraction of a cell that a ship mines in a turn" range:"0..1"`
	RegenRate      float64 `json:"regenRate" help:"fraction by which a cell grows in a turn" range:"0..100"`
	MaxCellHalite  int     `json:"maxCellHalite" help:"limit to which a cell grows" range:"0..1000000000"`
	ActTimeout     float64 `json:"actTimeout" clock:"true" help:"free seconds that a py: bot has in each turn" range:"0..1000000000"`
	OverageTime    float64 `json:"overageTime" clock:"true" help:"seconds beyond actTimeout that a py: bot may use over a game" range:"0..1000000000"`
}

// DefaultRules returns the contest's settings.
func DefaultRules() *Rules {
	return &Rules{
		Players: 4, Size: 21, EpisodeSteps: 400, StartingHalite: 24000, SpawnCost: 500, ConvertCost: 500,
		CollectRate: 0.25, RegenRate: 0.02, MaxCellHalite: 500, ActTimeout: 3, OverageTime: 60,
	}
}

// Validate implements [env.Rules].
func (r *Rules) Validate() error {
	if r.Players != 1 && r.Players != 2 && r.Players != mostPlayers {
		return fmt.Errorf("rules.players is %d, and must be 1, 2 or 4", r.Players)
	}
	return nil
}

// Spec implements [env.Rules].
func (r *Rules) Spec() env.Spec { return env.Spec{Game: Name, Seats: r.Players, MaxTurns: r.turns()} }

// turns is the length of a full game. The original plays one even if
// episodeSteps is 1.
func (r *Rules) turns() int { return max(r.EpisodeSteps-1, 1) }

// NewState implements [env.Rules]. The board comes from the low 32 bits of the
// seed, which are Kaggle's randomSeed. The state is an [env.Loader] whose start
// position is a [View] in JSON.
func (r *Rules) NewState() env.State { return newState(r) }

// Configuration returns the rules as Kaggle's configuration, without a seed.
func (r *Rules) Configuration() map[string]any {
	return map[string]any{
		"size": r.Size, "episodeSteps": r.EpisodeSteps, "startingHalite": r.StartingHalite,
		"spawnCost": r.SpawnCost, "convertCost": r.ConvertCost, "moveCost": r.MoveCost,
		"collectRate": r.CollectRate, "regenRate": r.RegenRate, "maxCellHalite": r.MaxCellHalite,
		"actTimeout": r.ActTimeout, "agentTimeout": 60, "runTimeout": 9600,
	}
}

// Configure takes over the settings in Kaggle's configuration, given as JSON.
// It passes over keys that have no bearing on the rules.
func (r *Rules) Configure(configuration []byte) error {
	var given map[string]json.RawMessage
	if err := jsonfile.UnmarshalPart(configuration, &given); err != nil {
		return fmt.Errorf("the configuration is not a JSON object of settings: %w", err)
	}
	table, kaggles := settings.Of("", r), r.Configuration()
	for _, setting := range table {
		text, isGiven := given[setting.Key]
		if _, isKaggles := kaggles[setting.Key]; !isGiven || !isKaggles {
			continue
		}
		if err := table.Set(setting.Key, excerpt(text)); err != nil {
			return fmt.Errorf("configuration: %w", err)
		}
	}
	return nil
}

func excerpt[T ~string | ~[]byte](text T) string { return jsonfile.Shorten(string(text)) }
