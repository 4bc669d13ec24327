package train

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env/envtest/toygame"
	"github.com/salvo/salvo/internal/runfolder"
)

func init() {
	toygame.Config(2)
	agents.Register(agents.Bot{Game: toygame.Name, Name: "random", New: toygame.NewRandom})
	agents.Register(agents.Bot{Game: toygame.Name, Name: "sharp", New: toygame.NewSharp})
}

// tiny gives settings under which a few thousand steps reach every part of the
// trainer: past selves come and go, a bot plays, rules vary and games are kept.
func tiny(t testing.TB, set ...string) *Settings {
	t.Helper()
	settings, err := NewSettings(toygame.Name, slices.Concat([]string{
		"net.width=16", "net.depth=1", "ppo.shards=3", "ppo.max_shards=3", "ppo.games=4", "ppo.horizon=4", "ppo.minibatches=2",
		"league.opponents=random", "league.past=0.5", "league.every=2", "league.size=2",
		"vary.rules=hp=6", "progress.share=0", "checkpoint_every=1h",
	}, set)...)
	if err != nil {
		t.Fatal(err)
	}
	return settings
}

func mustStart(t testing.TB, settings *Settings, options Options) *Result {
	t.Helper()
	result, err := Start(t.Context(), settings, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func mustResume(t testing.TB, options Options) *Result {
	t.Helper()
	result, err := Resume(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// contents is all of a run folder that must not depend on how the run went.
type contents struct {
	Policy, Latest, League []byte
	Metrics                []Update
	Episodes               []*datasets.Episode
}

func readFile(t testing.TB, names ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(names...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func readRun(t testing.TB, dir string) contents {
	t.Helper()
	c := contents{Policy: readFile(t, dir, runfolder.Policy), Latest: readFile(t, dir, runfolder.Latest), League: readFile(t, dir, runfolder.LeagueFile)}
	for line := range bytes.Lines(readFile(t, dir, runfolder.Metrics)) {
		var u Update
		if err := json.Unmarshal(line, &u); err != nil {
			t.Fatal(err)
		}
		u.Seconds, u.StepsPerSecond, u.Scores = 0, 0, nil
		c.Metrics = append(c.Metrics, u)
	}
	if written, _ := filepath.Glob(filepath.Join(dir, runfolder.Trajectories, "episodes", "*")); len(written) == 0 {
		return c
	}
	reader, err := datasets.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	for episode, err := range reader.Episodes() {
		if err != nil {
			t.Fatal(err)
		}
		c.Episodes = append(c.Episodes, episode)
	}
	return c
}

func sameRun(t testing.TB, what string, got, want contents) {
	t.Helper()
	gotValue, wantValue := reflect.ValueOf(got), reflect.ValueOf(want)
	for i := range gotValue.NumField() {
		if !reflect.DeepEqual(gotValue.Field(i).Interface(), wantValue.Field(i).Interface()) {
			t.Errorf("%s: %s differs from that of a run left alone", what, gotValue.Type().Field(i).Name)
		}
	}
}
