package datasets

import (
	"bytes"
	"encoding/gob"
	"errors"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
)

// simulate returns the update at which each game of a sample was taken, if a
// run finishes so many games an update and each takes so many bytes.
func simulate(updates int, games float64, size int64) (taken []int, spent int64) {
	s := &Sampler{state: &SamplerState{}, budget: usualBudget}
	for update := range updates {
		for range s.Due(int(float64(update+1)*games) - int(float64(update)*games)) {
			if s.state.GameBytes = size; size <= s.budget-s.state.Bytes {
				taken, s.state.Bytes = append(taken, update), s.state.Bytes+size
				s.state.Games++
			}
		}
	}
	return taken, s.state.Bytes
}

func TestANightKeepsAThousandGamesFromAllAlong(t *testing.T) {
	for name, night := range map[string]struct {
		updates int
		games   float64
		size    int64
	}{
		"few large updates": {3000, 50, 280e3},
		"long games":        {600_000, 0.43, 400e3},
		"very long games":   {400_000, 0.32, 400e3},
		"short games":       {2_000_000, 100, 40e3},
		"many cores":        {2_000_000, 23, 250e3},
	} {
		taken, spent := simulate(night.updates, night.games, night.size)
		tenths := make([]int, 10)
		for _, update := range taken {
			tenths[10*update/night.updates]++
		}
		if len(taken) < 1000 || slices.Min(tenths) < 4 || spent > usualBudget {
			t.Errorf("%s: %d games in %d bytes, by tenths of the run %v", name, len(taken), spent, tenths)
		}
	}
}

// A champion's games are long and full of units, as those late in a run are.
func TestANightOfEachGameKeepsAThousandGames(t *testing.T) {
	for _, game := range []string{"tyckiting", "tiles", "halite1", "halite4"} {
		config, champion := must(env.DefaultConfig(game)), must(agents.Find(game, "champion"))
		config.Encoding, config.Symmetry = champion.Policy.Encoding, champion.Policy.Symmetry
		record, players := &env.Record{Rules: config.Rules}, make([]env.Player, config.Rules.Spec().Seats)
		for seat := range players {
			players[seat] = must(champion.NewPlayer(config.Rules))
		}
		must(env.Play(t.Context(), config.Rules.NewState(), players, 1, record))
		var state SamplerState
		s := must(NewSampler(t.TempDir(), Options{Env: config}, usualBudget, &state))
		succeed(t, errors.Join(s.Add([]Game{{Record: record}}, 0), s.Close()))
		t.Log(game, len(record.Turns), state.GameBytes)
		if taken, _ := simulate(400_000, 0.32, state.GameBytes); state.Position.Episodes != 1 || len(taken) < 1000 {
			t.Errorf("%s: a night keeps %d games of %d bytes", game, len(taken), state.GameBytes)
		}
	}
}

func TestAShortRunKeepsGamesAndRecordsFew(t *testing.T) {
	for _, games := range []float64{0.32, 23, 100} {
		taken, _ := simulate(1500, games, 80e3)
		if len(taken) < 15 || float64(len(taken)) > 1+1500*min(games/32, 0.5) {
			t.Errorf("%d are recorded of %v games an update", len(taken), games)
		}
	}
}

func someGames(count int) (Options, []Game) {
	games := make([]Game, count)
	for n := range games {
		games[n].Record = nthRecord(n)
	}
	return Options{Env: toyConfig()}, games
}

func TestOnlyLargeGamesAreSampledWithoutObservations(t *testing.T) {
	for game, large := range map[string]bool{"tyckiting": false, "tiles": false, "halite1": true, "halite4": true} {
		for _, budget := range []int64{1e6, usualBudget, 1e12} {
			var state SamplerState
			succeed(t, must(NewSampler(t.TempDir(), Options{Env: must(env.DefaultConfig(game))}, budget, &state)).Close())
			if state.NoObservations != (large && budget < 1e12) {
				t.Errorf("%s with a budget of %d: got %+v", game, budget, state)
			}
		}
	}
}

func episodesOf(games []Game) (episodes []*Episode) {
	encoder := must(NewEncoder(toyConfig()))
	for n, game := range games {
		episodes = append(episodes, must(encoder.Encode(game.Record, game.Updates)))
		episodes[n].Number = n
	}
	return episodes
}

func storesObservations(dir string) (stored []bool) {
	for e, err := range must(Open(dir)).Select(Selection{}) {
		stored = append(stored, must(e, err).HasSamples())
	}
	return stored
}

func TestObservationsThatDoNotFitAreComputedOnReading(t *testing.T) {
	options, games := someGames(4)
	want := episodesOf(games)
	for _, options.Format = range formats {
		for budget, stored := range map[int64]bool{usualBudget: false, 0: true} {
			dir := t.TempDir()
			s := must(NewSampler(dir, options, budget, &SamplerState{NoObservations: true}))
			succeed(t, s.Add(games, 0))
			succeed(t, s.Close())
			if got := storesObservations(dir); !slices.Equal(got, []bool{stored, stored, stored, stored}) {
				t.Errorf("%s with a budget of %d stores observations: %v", options.Format, budget, got)
			}
			holds(t, dir, want)
			if !reflect.DeepEqual(must(must(Open(dir)).Episode(1)), want[1]) {
				t.Errorf("%s: episode 1 differs when it is looked up", options.Format)
			}
		}
	}
}

func TestASampleGivesUpObservationsOnceGamesTakeTooMuch(t *testing.T) {
	dir, state := t.TempDir(), &SamplerState{}
	games := []Game{{Record: nthRecord(0)}, {Record: nthRecord(1)}, {Record: nthRecord(2)}}
	s := must(NewSampler(dir, Options{Env: toyConfig()}, usualBudget, state))
	succeed(t, s.Add(games[:1], 0))
	state.GameBytes = 1e6
	succeed(t, s.Add(games[1:], 0))
	succeed(t, s.Close())
	if got := storesObservations(dir); !slices.Equal(got, []bool{true, false, false}) || state.GameBytes > 50e3 {
		t.Errorf("observations are stored for %v, and the state is %+v", got, state)
	}
	holds(t, dir, episodesOf(games))
}

func TestTheBudgetHoldsWhereverFilesAreCut(t *testing.T) {
	const budget = 80e3
	for _, format := range formats {
		var states [2]SamplerState
		for i := range states {
			dir, options := t.TempDir(), Options{Env: toyConfig(), Format: format}
			s := must(NewSampler(dir, options, budget, &states[i]))
			for n := range 16 {
				s.Due(20)
				succeed(t, s.Add([]Game{{Record: nthRecord(n)}}, 0))
				if i == 1 {
					succeed(t, s.Close())
					s = must(NewSampler(dir, options, budget, &states[i]))
				}
			}
			succeed(t, s.Close())
			if _, size := filesIn(dir); size > budget || states[i].Position.Episodes < 3 || states[i].Position.Episodes == 16 {
				t.Errorf("%s: %d bytes, with the state %+v", format, size, states[i])
			}
		}
		if states[0] != states[1] {
			t.Errorf("%s: got %+v straight through, and %+v with resumes", format, states[0], states[1])
		}
	}
}

func TestASampleGoesOnFromTheFirstRelease(t *testing.T) {
	options, games := someGames(4)
	want := episodesOf(games)
	dir := write(t, Arrow, want[:2], 2)
	var stored bytes.Buffer
	var state SamplerState
	succeed(t, gob.NewEncoder(&stored).Encode(struct {
		Position Position
		Bytes    int64
	}{Position{2}, usualBudget - 1}))
	succeed(t, gob.NewDecoder(&stored).Decode(&state))
	s := must(NewSampler(dir, options, usualBudget, &state))
	if _, size := filesIn(dir); state.Bytes != size || s.Due(0) != 1 {
		t.Fatalf("the files take %d bytes, and the state is %+v", size, state)
	}
	succeed(t, s.Add(games[2:], 0))
	succeed(t, s.Close())
	holds(t, dir, want)
}

func TestASampleLeavesRoomOnTheDisk(t *testing.T) {
	s := must(NewSampler(filepath.Join(t.TempDir(), "sample"), Options{Env: toyConfig()}, 0, &SamplerState{}))
	refused(t, s.Add([]Game{{Record: nthRecord(0)}}, math.MaxInt64/2), "nearly full")
	succeed(t, s.Close())
}
