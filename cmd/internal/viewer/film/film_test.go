package film_test

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/cmd/internal/viewer/film"
	_ "github.com/salvo/salvo/cmd/internal/viewer/games"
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
func selfPlay(t *testing.T, config env.Config) film.Take {
	network := must(policy.New(config, policy.Architecture{Width: 16, Depth: 1}, 1))
	take := film.Take{Record: &env.Record{Rules: config.Rules}}
	var players []env.Player
	for range config.Rules.Spec().Seats {
		players, take.Policies = append(players, must(network.NewPlayer(config.Rules))), append(take.Policies, network)
	}
	must(env.Play(t.Context(), config.Rules.NewState(), players, 5, take.Record))
	return take
}

func smallGame(game, rules, encoding string) env.Config {
	return env.Config{Rules: must(must(env.Lookup(game)).ParseRules([]byte(rules))), Encoding: encoding, Symmetry: true}
}

func TestAFilmThinksWhatThePlayerThought(t *testing.T) {
	const field = `{"fieldRadius": 5, "maxCount": 30, "asteroids": 3}`
	for _, config := range []env.Config{
		smallGame("tyckiting", field, "tracks"), smallGame("tyckiting", field, "planes"), smallGame("tiles", "{}", ""),
		smallGame("halite1", `{"width": 8, "height": 8}`, ""), smallGame("halite4", `{"size": 7, "episodeSteps": 20}`, ""), toygame.Config(3),
	} {
		take := selfPlay(t, config)
		shot, bare := must(film.Shoot(take)), must(film.Shoot(film.Take{Record: take.Record}))
		if must(json.Marshal(shot)); len(shot.Frames) != len(take.Record.Turns)+1 {
			t.Errorf("%s: %d frames of %d turns", shot.Game, len(shot.Frames), len(take.Record.Turns))
		}
		for turn, moves := range take.Record.Turns {
			if moves[1].Decision != nil {
				checkThought(t, moves[1], shot.Seats[1].Insight.Thoughts[turn])
				checkThought(t, moves[1], bare.Seats[1].Insight.Thoughts[turn])
			}
		}
		if !reflect.DeepEqual(shot.Blob, bare.Blob) {
			t.Errorf("%s: asking what other actions would mean changed the observations", shot.Game)
		}
	}
}

func checkThought(t *testing.T, move env.Move, thought film.Thought) {
	t.Helper()
	if math.Abs(thought.Value-float64(move.Decision.Value)) > 1e-4 || thought.Seen == nil {
		t.Fatalf("the value is %v, and the player's was %v", thought.Value, move.Decision.Value)
	}
	for unit, options := range thought.Options {
		chance := math.Exp(float64(move.Decision.LogProbs[unit]))
		taken := slices.IndexFunc(options, func(o film.Option) bool { return o.Taken })
		if chance < 1 && (taken < 0 || options[taken].Chance < chance-1e-4) {
			t.Fatalf("unit %d took an action with a chance of %v, and its options are %v", unit, chance, options)
		}
	}
}

func TestTheChancesOfABotsOptionsAddUpToOne(t *testing.T) {
	shot := must(film.Shoot(selfPlay(t, smallGame("tyckiting", `{"fieldRadius": 5, "maxCount": 20}`, "tracks"))))
	for turn, thought := range shot.Seats[0].Insight.Thoughts {
		for unit, options := range thought.Options {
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
