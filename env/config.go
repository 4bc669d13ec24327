package env

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/salvo/salvo/internal/suggest"
)

// Config describes an environment.
type Config struct {
	Rules    Rules
	Encoding string // empty for the game's default
	Symmetry bool   // see EncoderOptions
	// Reward gives the weights of reward terms by name. Terms that it leaves
	// out keep their default weights.
	Reward map[string]float64
	// MaxTurns, unless it is 0, truncates games that last longer.
	MaxTurns int
	// Reveal has a [Revealer] write Buffers.Secrets.
	Reveal bool
}

// DefaultConfig returns a registered game's default rules and encoding.
func DefaultConfig(game string) (Config, error) {
	found, err := Lookup(game)
	if err != nil {
		return Config{}, err
	}
	return Config{Rules: found.DefaultRules()}, nil
}

// Resolve checks the config, and looks up its game and encoding.
func (c Config) Resolve() (*Game, *Encoding, error) {
	if c.Rules == nil {
		return nil, nil, errors.New("the config has no rules: start from env.DefaultConfig")
	}
	if err := CheckRules(c.Rules); err != nil {
		return nil, nil, err
	}
	if c.MaxTurns < 0 {
		return nil, nil, fmt.Errorf("the turn limit is %d: use 0 for none", c.MaxTurns)
	}
	game, err := Lookup(c.Rules.Spec().Game)
	if err != nil {
		return nil, nil, err
	}
	var names []string
	for _, term := range game.RewardTerms() {
		names = append(names, term.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Reward)) {
		if !slices.Contains(names, name) {
			return nil, nil, suggest.Unknown("reward term", name, names)
		}
	}
	encoding, err := game.Encoding(c.Encoding)
	return game, encoding, err
}

// NewBuffers allocates the rows for a number of games under this config.
func (c Config) NewBuffers(games int) (*Buffers, error) {
	game, encoding, err := c.Resolve()
	if err != nil {
		return nil, err
	}
	encoder, err := encoding.New(c.Rules, EncoderOptions{Symmetry: c.Symmetry})
	if err != nil {
		return nil, err
	}
	return NewBuffers(encoder.Layout(), len(game.RewardTerms()), games*c.Rules.Spec().Seats), nil
}

func (c Config) weights(game *Game) []float32 {
	var weights []float32
	for _, term := range game.RewardTerms() {
		weight, set := c.Reward[term.Name]
		if !set {
			weight = term.Weight
		}
		weights = append(weights, float32(weight))
	}
	return weights
}
