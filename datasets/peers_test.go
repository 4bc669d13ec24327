package datasets

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/salvo/salvo/internal/peers"
)

// The rows are spelled out here, so that the test does not share the schema's mistakes.
type stepRow struct {
	Episode, Step, Seat   int
	Features, Scalars     []float32
	Mask                  []bool
	Action                []int32
	Orders, Fault         string
	Network               bool
	LogProb               []float32 `json:"log_prob"`
	Value, Reward         float32
	Result                float32 `json:"reward_result"`
	Hits                  float32 `json:"reward_hits"`
	Terminated, Truncated bool
}

type episodeRow struct {
	Episode, Version                     int
	Game, Rules, Start, Source, Encoding string
	GameVersion                          int `json:"game_version"`
	EncodingVersion                      int `json:"encoding_version"`
	Seed                                 uint64
	Symmetry, Truncated                  bool
	Shape, Updates, Unexpressed          []int
	Scalars, Units, Actions, Turns       int
	Rows                                 int `json:"step_rows"`
	Terms, Agents                        []string
	Weights                              []float32
	Scores                               []float64
}

func rowsOf(episodes []*Episode) (steps []stepRow, games []episodeRow) {
	for _, e := range episodes {
		games = append(games, episodeRow{
			e.Number, 1, e.Game, e.Rules, e.Start, e.Source, e.Encoding, e.GameVersion, e.EncodingVersion, e.Seed, e.Symmetry, e.Truncated,
			e.Shape, e.Updates, e.Unexpressed, e.Scalars, e.Units, e.Actions, e.Turns, e.Rows, e.Terms, e.Agents, e.Weights, e.Scores,
		})
		s := &e.Steps
		for i := range s.Len() {
			obs := e.Observation(i)
			steps = append(steps, stepRow{
				e.Number, int(s.Step[i]), int(s.Seat[i]), obs.Features, obs.Scalars, obs.Mask, rowOf(s.Action, e.Units, i), s.Orders[i], s.Fault[i],
				s.Network[i], rowOf(s.LogProb, e.Units, i), s.Value[i], s.Reward[i], s.Terms[0][i], s.Terms[1][i], s.Terminated[i], s.Truncated[i],
			})
		}
	}
	return steps, games
}

func TestPythonLibrariesReadTheSameValues(t *testing.T) {
	python := peers.Python(t, "", "duckdb", "pandas", "polars", "pyarrow")[0]
	episodes, rewritten := encodeSome(10), t.TempDir()
	for _, e := range episodes[:5] { // a whole file of empty lists, as from an encoding with no scalars
		e.Scalars, e.Steps.Scalars = 0, []float32{}
	}
	script := exec.CommandContext(t.Context(), python, filepath.Join("testdata", "peers.py"), rewritten)
	for _, format := range formats {
		dir := write(t, format, episodes, 5)
		unfinished := must(resume(dir, Options{Env: toyConfig(), Format: format}, Position{len(episodes)}))
		succeed(t, unfinished.Add(encodeSome(1)[0])) // its files must stay out of sight
		t.Cleanup(func() { succeed(t, unfinished.Close()) })
		holds(t, dir, episodes)
		script.Args = append(script.Args, dir)
	}
	script.Stderr = os.Stderr
	output, err := script.Output()
	succeed(t, err)
	if bytes.Contains(output, []byte("null")) {
		t.Error("a library sees nulls")
	}
	var seen map[Format]struct {
		Steps    map[string][]stepRow
		Episodes map[string][]episodeRow
	}
	decoder := json.NewDecoder(bytes.NewReader(output))
	decoder.DisallowUnknownFields()
	succeed(t, decoder.Decode(&seen))

	steps, games := rowsOf(episodes)
	kept := slices.Delete(episodes, 1, 2)
	for _, format := range formats {
		for _, library := range []string{"pyarrow", "polars", "duckdb"} {
			if !reflect.DeepEqual(seen[format].Steps[library], steps) || !reflect.DeepEqual(seen[format].Episodes[library], games) {
				t.Errorf("%s reads other values from %s", library, format)
			}
		}
		for _, library := range []string{"pyarrow", "polars", "pandas", "duckdb", "pages"} {
			t.Run(string(format)+" rewritten by "+library, func(t *testing.T) {
				dir := filepath.Join(rewritten, string(format), library)
				holds(t, dir, kept)
				for _, want := range kept {
					if got := must(must(Open(dir)).Episode(want.Number)); !reflect.DeepEqual(got, want) {
						t.Errorf("episode %d differs when it is looked up", want.Number)
					}
				}
			})
		}
	}
}
