package datasets

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest/toygame"
)

// recordingOf plays a list, and notes the game that it last began from.
func recordingOf(games []Game, began *int) Recording {
	return Recording{Agents: []agents.Agent{{Name: "network"}}, Games: len(games), Play: func(first int, add func(*env.Record) error) error {
		*began = first
		for _, game := range games[first:] {
			if err := add(game.Record); err != nil {
				return err
			}
		}
		return nil
	}}
}

func TestRecordGoesOnAfterAKillOrAFullDisk(t *testing.T) {
	var games []Game
	for seed := range uint64(3) { // the second ends the first pair of files
		games = append(games, Game{Record: playRecord(&toygame.Rules{Seats: 2, Lanes: 300, HP: 10000, Turns: 200}, seed)})
	}
	dir, full, began := t.TempDir(), errors.New("the disk is full"), 0
	left := map[string]int{dir: 2} // the games that each folder keeps
	options := Options{Env: toyConfig(), Workers: 1}
	options.FS.Fault = func(operation, path string) error {
		if operation != "rename" || filepath.Base(filepath.Dir(path)) != episodesTable {
			return nil
		}
		killed := t.TempDir() // a copy is what a kill would leave
		succeed(t, os.CopyFS(killed, os.DirFS(dir)))
		if left[killed] = 0; filepath.Base(path) == partName(0, Arrow) {
			return nil
		}
		left[killed] = 2
		return full
	}
	if kept, err := Record(dir, options, recordingOf(games, &began)); kept != 2 || !errors.Is(err, full) || len(left) != 3 {
		t.Fatalf("%d games are kept, with the error %v", kept, err)
	}
	want := episodesOf(games)
	for dir, kept := range left {
		holds(t, dir, want[:kept])
		if got := must(Record(dir, Options{Env: toyConfig()}, recordingOf(games, &began))); got != 3 || began != kept {
			t.Errorf("after %d games it goes on from %d to %d", kept, began, got)
		}
		holds(t, dir, want)
	}
}

func TestRecordGoesOnOnlyWithTheSameGames(t *testing.T) {
	options, games := someGames(2)
	dir, began := t.TempDir(), 0
	learner := func(seed uint64) []agents.Agent {
		return []agents.Agent{agents.FromPolicy("p", must(policy.New(toyConfig(), policy.Architecture{Width: 16, Depth: 1}, seed)))}
	}
	recording := recordingOf(games[:1], &began)
	recording.Agents = learner(1)
	must(Record(dir, options, recording))
	for message, change := range map[string]func(*Options, *Recording){
		"has changed since": func(_ *Options, r *Recording) { r.Agents = learner(2) },
		"its seed":          func(_ *Options, r *Recording) { r.Seed = 5 },
		"its agent 1":       func(_ *Options, r *Recording) { r.Agents = []agents.Agent{{Name: "q"}} },
		"its format":        func(o *Options, _ *Recording) { o.Format = Parquet },
		"its rules.seats":   func(o *Options, _ *Recording) { o.Env.Rules = toygame.Config(2).Rules },
		"its reward.hits":   func(o *Options, _ *Recording) { o.Env.Reward = map[string]float64{"hits": 2} },
	} {
		o, r := options, recording
		change(&o, &r)
		_, err := Record(dir, o, r)
		refused(t, err, message)
	}
	holds(t, dir, episodesOf(games[:1]))
	_, err := Record(write(t, Arrow, encodeSome(1), 1), options, recording)
	refused(t, err, "holds a dataset")

	recording.Games, recording.Play = 2, func(int, func(*env.Record) error) error {
		_, err := Record(dir, options, recording)
		return err
	}
	_, err = Record(dir, options, recording)
	refused(t, err, "is in use")
}

func TestAnOutsideProgramPlaysAnewUnlessVouchedFor(t *testing.T) {
	options, games := someGames(3)
	dir, began, aside := t.TempDir(), 0, ""
	record := func(games []Game, resume bool) {
		r := recordingOf(games, &began)
		r.Agents[0].Outside, r.Resume, r.OnSetAside = true, resume, func(dir string) { aside = dir }
		must(Record(dir, options, r))
	}
	record(games[:1], false)
	if record(games[:2], true); began != 1 || aside != "" {
		t.Errorf("it goes on from game %d, and sets aside %q", began, aside)
	}
	other := []Game{games[2], games[1], games[0]}
	record(other, false)
	holds(t, dir, episodesOf(other))
	holds(t, aside, episodesOf(games[:2]))
}

func TestForfeitsToAProgramThatNeverPlayedAreNotKept(t *testing.T) {
	dir, silent := t.TempDir(), errors.New("it gave no orders")
	record := playRecord(&toygame.Rules{Seats: 2, Lanes: 300, HP: 10000, Turns: 400}, 1) // enough to end a pair of files
	for _, moves := range record.Turns {
		moves[0].Decision, moves[1] = nil, env.Move{Fault: env.FaultTimeout}
	}
	kept, err := Record(dir, Options{Env: toyConfig(), Workers: 1}, Recording{Games: 9, Play: func(_ int, add func(*env.Record) error) error {
		succeed(t, errors.Join(add(record), add(record)))
		return silent
	}})
	if left := must(os.ReadDir(dir)); kept != 0 || !errors.Is(err, silent) || len(left) > 0 {
		t.Errorf("%d games and %v are kept, with the error %v", kept, left, err)
	}
}

func TestConvertStoresTheObservationsThatASampleLeftOut(t *testing.T) {
	options, games := someGames(3)
	sample, dir := t.TempDir(), t.TempDir()
	s := must(NewSampler(sample, options, usualBudget, &SamplerState{NoObservations: true}))
	succeed(t, errors.Join(s.Add(games, 0), s.Close()))
	same := func(err error) error { return err }
	succeed(t, must(Open(sample)).Verify(1, same))
	b := must(NewBuilder(dir, options, same))
	must(b.Close(b.Convert(must(Open(sample)), func(*Info) (map[string]float64, error) { return options.Env.Reward, nil })))
	holds(t, dir, episodesOf(games))
	if got := storesObservations(dir); !reflect.DeepEqual(got, []bool{true, true, true}) {
		t.Errorf("observations are stored for %v", got)
	}
}
