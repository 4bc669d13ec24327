package tyckiting_test

import (
	"slices"
	"testing"

	"github.com/salvo/salvo/agents"
	_ "github.com/salvo/salvo/agents/tyckiting"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tyckiting"
)

// A policy that reads one cell at a time, as a 1 x 1 convolution would: bot 0
// scans, and the others fire wherever a shot is worth anything.
func TestOneCellOfPlanesIsEnoughToBeatDummy(t *testing.T) {
	const games = 30
	rules := tyckiting.DefaultRules()
	game, err := env.New(env.Config{Rules: rules, Encoding: "planes", Symmetry: true}, nil)
	if err != nil {
		t.Fatal(err)
	}
	agent, _ := agents.Find(tyckiting.Name, "dummy")
	dummy, _ := agent.NewPlayer(rules)
	game.Seat(1, dummy)
	layout, obs := game.Buffers().Layout, game.Buffers().Observation(0)
	best := func(kind tyckiting.ActionKind, plane string) (action int32, most float32) {
		channels, channel := len(layout.FeatureNames), slices.Index(layout.FeatureNames, plane)
		for cell := range layout.Features() / channels {
			if worth := obs.Features[cell*channels+channel]; worth > most {
				action, most = int32(cell*len(layout.ActionNames)+int(kind)), worth
			}
		}
		return action, most
	}
	var score float64
	for seed := range uint64(games) {
		for game.Reset(seed); !game.Done(); {
			scan, _ := best(tyckiting.Radar, "scan_worth")
			shot, worth := best(tyckiting.Cannon, "shot_worth")
			if worth < 0.2 {
				shot = scan
			}
			actions := []int32{scan, shot, shot, 0, 0, 0}
			for unit := range layout.Units {
				if !obs.Mask[unit*layout.Actions+int(actions[unit])] {
					actions[unit] = 0
				}
			}
			if err := game.Step(actions); err != nil {
				t.Fatal(err)
			}
		}
		score += game.State().Score(0) / games
	}
	if score < 0.95 {
		t.Errorf("the score is %.2f", score)
	}
}
