package builtin

import (
	"slices"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/eval"
	"github.com/salvo/salvo/internal/settings"
)

func find(t *testing.T, game, name string) agents.Agent {
	t.Helper()
	agent, err := agents.Find(game, name)
	if err != nil {
		t.Fatal(err)
	}
	return agent
}

func TestEveryGameHasASmallChampionThatSaysHowItWasMade(t *testing.T) {
	for _, game := range env.Names() {
		p := find(t, game, agents.Champion).Policy
		file, err := p.Encode()
		if err != nil || len(file) > 2e6 {
			t.Errorf("%s: %d bytes, %v", game, len(file), err)
		}
		if p.Notes["command"] == "" || p.Notes["steps"] == "" || p.Notes["cpu_time"] == "" {
			t.Errorf("%s: the notes are %q", game, p.Notes)
		}
	}
}

// A change to the rules or an encoding that spoils a champion shows here.
func TestChampionsBeatTheStrongestBots(t *testing.T) {
	for _, c := range []struct {
		game, rival, rule, value string
		games                    int
		least                    float64
	}{
		{"tyckiting", "hunter", "asteroids", "0", 200, 0.85},
		{"tyckiting", "hunter", "asteroids", "10", 200, 0.85},
		{"tiles", "spurious", "opening_moves", "0", 200, 0.9},
		{"tiles", "spurious", "opening_moves", "2", 200, 0.8},
		{"halite1", "overkill", "width", "30", 8, 0.8},
		{"halite4", "miner", "size", "21", 8, 0.8},
		{"halite4", "halite20", "size", "21", 4, 0.5},
	} {
		config, err := env.DefaultConfig(c.game)
		if err != nil {
			t.Fatal(err)
		}
		if err := settings.Of("", config.Rules).Set(c.rule, c.value); err != nil {
			t.Fatal(err)
		}
		rivals := slices.Repeat([]agents.Agent{find(t, c.game, c.rival)}, config.Rules.Spec().Seats-1)
		players := append([]agents.Agent{find(t, c.game, agents.Champion)}, rivals...)
		result, err := eval.Run(t.Context(), eval.Options{Rules: config.Rules, Agents: players, Games: c.games, Seed: 1})
		if err != nil {
			t.Fatal(err)
		}
		if score := result.Agents[0].Score; score < c.least {
			t.Errorf("%+v: the score is %.3f", c, score)
		}
	}
}
