package cmd

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/salvo/salvo/datasets"
)

func sameDatasetFiles(t *testing.T, a, b string) bool {
	t.Helper()
	same := true
	for _, name := range []string{"steps/000000000000.arrow", "episodes/000000000000.arrow"} {
		first, firstErr := os.ReadFile(filepath.Join(a, name))
		second, err := os.ReadFile(filepath.Join(b, name))
		if err := errors.Join(firstErr, err); err != nil {
			t.Fatal(err)
		}
		same = same && bytes.Equal(first, second)
	}
	return same
}

func TestDatasetInfoReadsNoSteps(t *testing.T) {
	t.Chdir(t.TempDir())
	succeeds(t, "record", "tiles", "greedy", "random", "--games", "6", "--out", "data")
	if err := os.WriteFile("data/steps/000000000000.arrow", []byte("damaged"), 0o600); err != nil {
		t.Fatal(err)
	}
	var got datasets.Summary
	if err := json.Unmarshal([]byte(succeeds(t, "dataset", "info", "data", "--json")), &got); err != nil {
		t.Fatal(err)
	}
	if got.Game != "tiles" || got.Episodes != 6 || got.Rows != 2*(got.Turns+6) || got.Agents[0].Seats != 6 || got.Agents[0].Score < 0.5 {
		t.Errorf("got %+v", got)
	}
	if text := succeeds(t, "dataset", "info", "data"); !strings.Contains(text, "greedy") {
		t.Error(text)
	}
	fails(t, 1, "000000000000.arrow", "dataset", "verify", "data")
	fails(t, 1, "nowhere: file does not exist", "dataset", "info", "nowhere")
	fails(t, 2, "verify", "dataset", "verfy", "data")
}

func TestDatasetConvertGivesWhatRecordWould(t *testing.T) {
	t.Chdir(t.TempDir())
	record := []string{"record", "tyckiting", "hunter", "mastermind", "--games", "3", "--set", "rules.fieldRadius=6"}
	changes := []string{"--encoding", "planes", "--set", "encoding.symmetry=false", "--set", "reward.result=2"}
	succeeds(t, append(record, "--out", "tracks")...)
	succeeds(t, append(append(record, "--out", "planes"), changes...)...)

	succeeds(t, "dataset", "convert", "tracks", "--out", "parquet", "--format", "parquet")
	succeeds(t, "dataset", "convert", "parquet", "--out", "back", "--format", "arrow")
	succeeds(t, append([]string{"dataset", "convert", "tracks", "--out", "recoded"}, changes...)...)
	if !sameDatasetFiles(t, "tracks", "back") || !sameDatasetFiles(t, "planes", "recoded") {
		t.Error("a conversion changes the data")
	}
	succeeds(t, "dataset", "convert", "parquet", "--out", "kept", "--set", "reward.result=0")
	if !fileExists("kept/steps/000000000000.parquet") {
		t.Error("the format is not kept")
	}
	for _, dir := range []string{"tracks", "recoded", "kept"} {
		succeeds(t, "dataset", "verify", dir)
	}
	fails(t, 1, "holds a dataset", "dataset", "convert", "tracks", "--out", "tracks")
	fails(t, 2, "rules.bots", "dataset", "convert", "tracks", "--out", "new", "--set", "rules.bots=2")
	fails(t, 2, "planes", "dataset", "convert", "tracks", "--out", "new", "--encoding", "plane")
}

func TestDatasetVerifyNamesASpoiltEpisode(t *testing.T) {
	t.Chdir(t.TempDir())
	succeeds(t, "record", "tiles", "greedy", "greedy", "--games", "3", "--out", "data")
	episodes := episodesIn(t, "data")
	config, _ := episodes[0].Config()
	writer, err := datasets.Create("spoilt", datasets.Options{Env: config})
	if err != nil {
		t.Fatal(err)
	}
	episodes[1].Observation(3).Features[5] = 42
	for _, e := range episodes {
		err = errors.Join(err, writer.Add(e))
	}
	if err := errors.Join(err, writer.Close()); err != nil {
		t.Fatal(err)
	}
	got := salvo(t, "dataset", "verify", "spoilt")
	if got.code != 1 || !strings.Contains(got.stdout, "episode 1: step 1, seat 1: features[5] is 42") || !strings.Contains(got.stderr, "1 of 3 games") {
		t.Errorf("got %+v", got)
	}
}

func TestDatasetInfoShowsThatRulesAreMixed(t *testing.T) {
	call := []string{"tyckiting", "hunter", "random", "--set", "rules.maxCount=5", "--games"}
	episodes := append(recorded(t, append(call, "1", "--set", "rules.asteroids=3")...), recorded(t, append(call, "2")...)...)
	config, _ := episodes[0].Config()
	dir := t.TempDir()
	writer, err := datasets.Create(dir, datasets.Options{Env: config})
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range episodes {
		err = errors.Join(err, writer.Add(e))
	}
	var got datasets.Summary
	if err := errors.Join(err, writer.Close(), json.Unmarshal([]byte(succeeds(t, "dataset", "info", dir, "--json")), &got)); err != nil {
		t.Fatal(err)
	}
	if len(got.Rules) != 2 || got.Rules[0].Episodes != 2 || got.Rules[1].Values != "asteroids=3" || got.Rules[1].Agents[0].Seats != 1 {
		t.Errorf("got %+v", got)
	}
	if text := succeeds(t, "dataset", "info", dir); !strings.Contains(text, "2 different sets") || !strings.Contains(text, "asteroids=3") {
		t.Error(text)
	}
}
