package policy

import (
	"math"
	"slices"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

var small = Architecture{Width: 8, Depth: 2}

func TestNewDependsOnItsSeedAlone(t *testing.T) {
	config := env.Config{Rules: rowsOf(3, 7, 2, 5)}
	first, again, other := must(New(config, small, 1)), must(New(config, small, 1)), must(New(config, small, 2))
	if !slices.Equal(first.Weights, again.Weights) || slices.Equal(first.Weights, other.Weights) || first.Encoding != "noise" {
		t.Errorf("seeds 1, 1 and 2 start with %v, %v and %v", first.Weights[0], again.Weights[0], other.Weights[0])
	}
}

func TestANewPolicyPlaysEvenly(t *testing.T) {
	eachNetwork(t, 2, func(t *testing.T, tr *trial) {
		tr.network.SetWeights(must(New(env.Config{Rules: tr.Rules}, tr.Architecture, 1)).Weights)
		for unit, logProb := range must(tr.act(tr.network, tr.rows)).LogProbs {
			mask := slices.Clone(tr.samples.Obs.Mask[unit*tr.layout.Actions:][:tr.layout.Actions])
			legal := len(slices.DeleteFunc(mask, func(legal bool) bool { return !legal }))
			if even := -math.Log(float64(legal)); math.Abs(float64(logProb)-even) > 0.1 {
				t.Fatalf("unit %d: log-probability %g, want about %g", unit, logProb, even)
			}
		}
	})
}

func TestNewRefuses(t *testing.T) {
	rules, odd := rowsOf(3, 7, 2, 5), rowsOf(3, 7, 2, 5)
	odd.Form = "spiral"
	for words, c := range map[string]struct {
		config env.Config
		arch   Architecture
	}{
		"net.width":         {env.Config{Rules: rules}, Architecture{Depth: 1}},
		"the limit is":      {env.Config{Rules: rules}, Architecture{Width: 4096, Depth: 32}},
		"no rules":          {env.Config{}, small},
		`"noisy"`:           {env.Config{Rules: rules, Encoding: "noisy"}, small},
		`the form "spiral"`: {env.Config{Rules: odd}, small},
	} {
		_, err := New(c.config, c.arch, 1)
		wantError(t, err, words)
	}
}

func TestOtherRules(t *testing.T) {
	board := func(form env.Form, side, units int) *shapes { return boardOf(form, side, side, 3, 1, units, 4, true) }
	for _, c := range []struct {
		trained, played *shapes
		refusal         string
	}{
		{rowsOf(3, 7, 2, 5), rowsOf(3, 7, 2, 5), ""},
		{rowsOf(3, 7, 2, 5), rowsOf(5, 7, 2, 5), ""},
		{rowsOf(3, 7, 2, 5), rowsOf(3, 8, 1, 5), "give 8 features, 1 scalars"},
		{rowsOf(3, 7, 2, 5), rowsOf(3, 7, 2, 6), "rules.actions is 6"},
		{board(env.CellUnits, 3, 2), board(env.CellUnits, 40, 2), ""},
		{board(env.CellUnits, 3, 2), board(env.CellUnits, 3, 1), "1 units a cell"},
		{board(env.CellActions, 5, 2), board(env.CellActions, 2, 2), ""},
		{board(env.CellActions, 5, 2), board(env.CellActions, 5, 3), "3 units"},
	} {
		p := must(New(env.Config{Rules: c.trained}, small, 1))
		warning, checkErr := p.Check(c.played)
		player, err := p.NewPlayer(c.played)
		if c.refusal != "" {
			wantError(t, checkErr, c.refusal)
			wantError(t, err, "these rules give")
			continue
		}
		if checkErr != nil || err != nil || (warning == "") != (*c.trained == *c.played) {
			t.Fatalf("%v under %v: %q, %v, %v", c.trained, c.played, warning, checkErr, err)
		}
		if actions := *must(player.Act(t.Context(), nil)).(*[]int32); len(actions) != c.played.layout().Units {
			t.Errorf("%v gives %d actions", c.played, len(actions))
		}
	}
}

func TestAPlayerIsItsEncoderAndNetwork(t *testing.T) {
	eachNetwork(t, 1, func(t *testing.T, tr *trial) {
		player := must(tr.NewPlayer(tr.Rules))
		for _, seed := range []uint64{7, 8, 7} {
			encoder, random := noiseEncoder{layout: tr.layout}, rng.New(seed, samplingStream)
			encoder.Reset(seed)
			player.Reset(seed)
			for range 3 {
				encoder.Observe(nil, tr.samples.Obs.Observation(0))
				if err := tr.network.Act(tr.samples.Obs, tr.rows, &random, tr.choices); err != nil {
					t.Fatal(err)
				}
				orders, d := *must(player.Act(t.Context(), nil)).(*[]int32), player.(env.Decider).Decision()
				if !sameChoices(Choices{d.Actions, d.LogProbs, []float32{d.Value}, nil, nil}, tr.choices) || !slices.Equal(orders, d.Actions) {
					t.Fatalf("seed %d: the player decided %+v, and the network %+v", seed, d, tr.choices)
				}
			}
		}
	})
}
