package playback_test

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/salvo/salvo/agents/policy"
	_ "github.com/salvo/salvo/builtin"
	"github.com/salvo/salvo/cmd/internal/viewer/playback"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest/toygame"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// selfPlay records an untrained network in every seat.
func selfPlay(t *testing.T, config env.Config) playback.Game {
	network := must(policy.New(config, policy.Architecture{Width: 16, Depth: 1}, 1))
	game := playback.Game{Record: &env.Record{Rules: config.Rules}}
	var players []env.Player
	for range config.Rules.Spec().Seats {
		players, game.Policies = append(players, must(network.NewPlayer(config.Rules))), append(game.Policies, network)
	}
	must(env.Play(t.Context(), config.Rules.NewState(), players, 5, game.Record))
	return game
}

func smallGame(game, rules, encoding string) env.Config {
	return env.Config{Rules: must(must(env.Lookup(game)).ParseRules([]byte(rules))), Encoding: encoding, Symmetry: true}
}

func TestATraceHasThePlayersOwnOutputs(t *testing.T) {
	const field = `{"fieldRadius": 5, "maxCount": 30, "asteroids": 3}`
	for _, config := range []env.Config{
		smallGame("tyckiting", field, "tracks"), smallGame("tyckiting", field, "planes"), smallGame("tiles", "{}", ""),
		smallGame("halite1", `{"width": 8, "height": 8}`, ""), smallGame("halite4", `{"size": 7, "episodeSteps": 20}`, ""), toygame.Config(3),
	} {
		game := selfPlay(t, config)
		full, bare := must(playback.Build(game)), must(playback.Build(playback.Game{Record: game.Record}))
		if must(json.Marshal(full)); len(full.Frames) != len(game.Record.Turns)+1 {
			t.Errorf("%s: %d frames of %d turns", full.Info.Title, len(full.Frames), len(game.Record.Turns))
		}
		for turn, moves := range game.Record.Turns {
			if moves[1].Decision != nil {
				checkOutput(t, moves[1], full.Seats[1].Trace.Outputs[turn])
				checkOutput(t, moves[1], bare.Seats[1].Trace.Outputs[turn])
			}
		}
		if !reflect.DeepEqual(full.Blob, bare.Blob) {
			t.Errorf("%s: asking what other actions would mean changed the observations", full.Info.Title)
		}
	}
}

func checkOutput(t *testing.T, move env.Move, output playback.Output) {
	t.Helper()
	if math.Abs(*output.Value-float64(move.Decision.Value)) > 1e-4 || output.Input == nil {
		t.Fatalf("the value is %v, and the player's was %v", *output.Value, move.Decision.Value)
	}
	for unit, options := range output.Options {
		chance := math.Exp(float64(move.Decision.LogProbs[unit]))
		taken := slices.IndexFunc(options, func(o playback.Option) bool { return o.Taken })
		if chance < 1 && (taken < 0 || options[taken].Chance < chance-1e-4) {
			t.Fatalf("unit %d took an action with a chance of %v, and its options are %v", unit, chance, options)
		}
	}
}

func TestTheChancesOfABotsOptionsAddUpToOne(t *testing.T) {
	full := must(playback.Build(selfPlay(t, smallGame("tyckiting", `{"fieldRadius": 5, "maxCount": 20}`, "tracks"))))
	for turn, output := range full.Seats[0].Trace.Outputs {
		for unit, options := range output.Options {
			sum := 0.0
			for _, option := range options {
				sum += option.Chance
			}
			if len(options) > 0 && math.Abs(sum-1) > 0.01 {
				t.Fatalf("turn %d, bot %d: they add up to %v", turn, unit, sum)
			}
		}
	}
}
