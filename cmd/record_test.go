package cmd

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
)

func episodesIn(t *testing.T, dir string) (episodes []*datasets.Episode) {
	t.Helper()
	reader, err := datasets.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	for episode, err := range reader.Episodes() {
		if err != nil {
			t.Fatal(err)
		}
		episodes = append(episodes, episode)
	}
	return episodes
}

func recorded(t *testing.T, args ...string) []*datasets.Episode {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "new dätaset")
	succeeds(t, append([]string{"record", "--out", dir}, args...)...)
	return episodesIn(t, dir)
}

func TestRecordIsTheSameOnAnyWorkersAndInEitherFormat(t *testing.T) {
	call := []string{"tyckiting", "hunter", "random", "--games", "7", "--set", "rules.asteroids=3", "--set", "reward.result=2"}
	want := recorded(t, append(call, "--workers", "1")...)
	if got := recorded(t, append(call, "--workers", "3", "--format", "Parquet")...); len(want) != 7 || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %d and %d episodes, which differ", len(got), len(want))
	}
	if e := want[1]; !slices.Equal(e.Agents, []string{"random", "hunter"}) || e.Weights[0] != 2 || !strings.Contains(e.Rules, `"asteroids":3`) {
		t.Errorf("got %+v", e.Info)
	}
}

func TestRecordGoesOnWhereItStopped(t *testing.T) {
	dir, call := t.TempDir(), []string{"tiles", "random", "greedy", "safe-random", "--games"}
	again := func(games string) []string {
		return slices.Concat([]string{"record", "--out", dir}, call, []string{games})
	}
	succeeds(t, again("5")...)
	fails(t, 0, "Resuming after the 5 games", again("8")...)
	if got := succeeds(t, again("8")...); !strings.Contains(got, "8 games") || !reflect.DeepEqual(episodesIn(t, dir), recorded(t, append(call, "8")...)) {
		t.Errorf("the games differ from those of one command, which says %q", got)
	}
	fails(t, 1, "already holds 8 games", again("7")...)
}

func TestRecordKeepsItsGamesWhenNobodyReadsItsOutput(t *testing.T) {
	reader, pipe := io.Pipe()
	_ = reader.Close()
	dir := t.TempDir()
	Run(t.Context(), []string{"record", "tiles", "random", "greedy", "--games", "5", "--out", dir}, nil, pipe, pipe)
	if got := len(episodesIn(t, dir)); got != 5 {
		t.Errorf("%d games are kept", got)
	}
}

func TestEachGamesRecordingReplays(t *testing.T) {
	for game, args := range map[string][]string{
		"tyckiting": {"mastermind", "random"},
		"tiles":     {"greedy", "random"},
		"halite1":   {"overkill", "random", "--set", "rules.width=10", "--set", "rules.height=10"},
		"halite4":   {"miner", "random", "--set", "rules.size=7", "--set", "rules.episode_steps=40"},
	} {
		dir := t.TempDir()
		succeeds(t, slices.Concat([]string{"record", game, "--games", "2", "--out", dir}, args)...)
		succeeds(t, "dataset", "verify", dir)
	}
}

func TestRecordNeverStoresAGameTwice(t *testing.T) {
	var seeds []uint64
	for _, e := range recorded(t, "tiles", "random", "random", "--games", "6") {
		seeds = append(seeds, e.Seed)
	}
	if distinct := slices.Compact(slices.Clone(seeds)); len(distinct) != 6 {
		t.Errorf("the seeds are %v", seeds)
	}
}

func TestRecordFollowsAPolicyUnlessToldOtherwise(t *testing.T) {
	config, _ := env.DefaultConfig("halite1")
	config.Encoding = "sites-all"
	untrained, err := policy.New(config, policy.Architecture{Width: 16, Depth: 1}, 1)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "p.safetensors")
	if err := untrained.Save(path); err != nil {
		t.Fatal(err)
	}
	call := []string{"halite1", path, "random", "--games", "1", "--set", "rules.width=6", "--set", "rules.height=6"}
	e := recorded(t, call...)[0]
	if s := e.Steps; e.Encoding != "sites-all" || e.Symmetry || !s.Network[0] || s.Network[1] || slices.Min(s.LogProb[:e.Units]) >= 0 {
		t.Errorf("got %+v, with network %v", e.Info, s.Network[:2])
	}
	for _, change := range [][]string{{"--encoding", "sites"}, {"--set", "encoding.symmetry=true"}} {
		dir := t.TempDir()
		fails(t, 0, "log_prob and value will be 0", slices.Concat([]string{"record", "--out", dir}, call, change)...)
		if slices.Contains(episodesIn(t, dir)[0].Steps.Network, true) {
			t.Errorf("%v: decisions were kept", change)
		}
	}
}

func TestRecordReportsOrdersThatItCannotExpress(t *testing.T) {
	for encoding, want := range map[string]string{"sites": "cannot express, stored with action -1: ", "sites-all": "expresses every order"} {
		got := succeeds(t, "record", "halite1", "random", "random", "--games", "1", "--encoding", encoding,
			"--set", "rules.width=6", "--set", "rules.height=6", "--out", t.TempDir())
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %q", encoding, got)
		}
	}
}

func TestRecordRefusesWrongCallsBeforeItWrites(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")
	call := []string{"record", "tiles", "random", "greedy", "--games", "1", "--out", dir}
	fails(t, 2, "--out DIR", call[:6]...)
	fails(t, 2, "parquet", append(call, "--format", "parket")...)
	fails(t, 2, "monsters", append(call, "--encoding", "monster")...)
	fails(t, 2, "name an opponent", "record", "tiles", "random", "--out", dir)
	fails(t, 2, "name a game", "record", "--out", dir)
	if fileExists(dir) {
		t.Fatal("a wrong call made the folder")
	}
	succeeds(t, call...)
	fails(t, 1, "holds a dataset", append(call, "--games", "3", "--seed", "9")...)
	if got := len(episodesIn(t, dir)); got != 1 {
		t.Errorf("the dataset now has %d episodes", got)
	}
}

func TestAnInterruptedRecordLeavesItsFolderFree(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	dir, stderr := t.TempDir(), new(bytes.Buffer)
	code := Run(ctx, []string{"record", "tiles", "random", "greedy", "--out", dir}, nil, io.Discard, stderr)
	if left, _ := os.ReadDir(dir); code != 1 || !strings.Contains(stderr.String(), "interrupted") || len(left) > 0 {
		t.Errorf("exit %d with %q, leaving %v", code, stderr, left)
	}
}
