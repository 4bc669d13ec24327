package halite1

import (
	"fmt"
	"math"
	"slices"

	"github.com/salvo/salvo/env"
)

// The game's fixed limits.
const (
	MaxPlayers  = 6
	MaxStrength = 255
	MaxSide     = 128 // of a map

	maxProduction = 15
)

// Rules are the settings of the original engine's command line.
type Rules struct {
	Width      int `json:"width" range:"1..128" help:"width asked of the map generator, which may round it down"`
	Height     int `json:"height" range:"1..128" help:"height asked of the map generator, which may round it down"`
	Players    int `json:"players" range:"1..6" help:"number of players; one alone races to fill the map"`
	MapPlayers int `json:"map_players" range:"0..6" help:"for a player alone, the number that the map is made for; 0 for rules.players"`

	StartSeconds float64 `json:"start_seconds" clock:"true" range:"0..3600" help:"seconds for an exec: bot to start and give its name; 0 for no limit"`
	TurnSeconds  float64 `json:"turn_seconds" clock:"true" range:"0..3600" help:"seconds for an exec: bot to answer each turn; 0 for no limit"`
}

// DefaultRules returns two players on 30 x 30, with the original's time limits.
func DefaultRules() *Rules {
	return &Rules{Width: 30, Height: 30, Players: 2, StartSeconds: 30, TurnSeconds: 1.5}
}

// RulesFor returns default rules under which a game can start from a board.
// They ask for the board's own size, or for the next larger one if the
// generator would round that down.
func RulesFor(start *Board) (*Rules, error) {
	if err := start.check(); err != nil {
		return nil, err
	}
	rules := DefaultRules()
	rules.Width, rules.Height, rules.Players = start.Width, start.Height, max(1, int(slices.Max(start.Owner)))
	for rules.Validate() != nil || !rules.bounds().fits(start.size()) {
		rules.Width, rules.Height = rules.Width+1, rules.Height+1
	}
	return rules, env.CheckRules(rules)
}

// Validate refuses a map that is too small to divide among its players.
func (r *Rules) Validate() error {
	if r.Players > 1 && r.MapPlayers != 0 && r.MapPlayers != r.Players {
		return fmt.Errorf("rules.map_players is %d, and must be 0 unless rules.players is 1", r.MapPlayers)
	}
	least := r.mapPlayers() * tilesAcross(r.mapPlayers())
	tooSmall := func(key string, side int) error {
		return fmt.Errorf("rules.%s is %d, and must be from %d to %d on a map for %d players", key, side, least, MaxSide, r.mapPlayers())
	}
	switch {
	case r.Width < least:
		return tooSmall("width", r.Width)
	case r.Height < least:
		return tooSmall("height", r.Height)
	}
	return nil
}

// Spec describes the game to code that names none.
func (r *Rules) Spec() env.Spec {
	return env.Spec{Game: Name, Seats: r.Players, MaxTurns: r.bounds().turnLimit()}
}

// NewState returns a game that is also an [env.Loader] of a [Board] as JSON.
func (r *Rules) NewState() env.State { return newState(r) }

func (r *Rules) mapPlayers() int {
	if r.MapPlayers == 0 {
		return max(r.Players, 1)
	}
	return r.MapPlayers
}

// bounds is the smallest size that fits the map of every seed.
func (r *Rules) bounds() size {
	asked := size{r.Width, r.Height}
	a, b := newTiling(asked, r.mapPlayers(), true).size(), newTiling(asked, r.mapPlayers(), false).size()
	upright, turned := a.union(b), a.union(b.transposed())
	if turned.sites() < upright.sites() {
		return turned
	}
	return upright
}

type size struct{ width, height int }

func (s size) sites() int { return s.width * s.height }

func (s size) transposed() size { return size{s.height, s.width} }

func (s size) union(other size) size {
	return size{max(s.width, other.width), max(s.height, other.height)}
}

func (s size) holds(inner size) bool { return s.union(inner) == s }

// fits is holds, either way round.
func (s size) fits(inner size) bool { return s.holds(inner) || s.holds(inner.transposed()) }

func (s size) turnLimit() int { return int(10 * math.Sqrt(float64(s.sites()))) }
