package tiles

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
	"github.com/salvo/salvo/internal/textfile"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func recording(name string) []byte {
	return must(textfile.Read(filepath.Join("testdata", name+".json.gz"), largestReplay))
}

func decoded(text []byte) (file map[string]any) {
	if err := json.Unmarshal(text, &file); err != nil {
		panic(err)
	}
	return file
}

func written(t *testing.T, record *env.Record) []byte {
	t.Helper()
	var text bytes.Buffer
	if err := writeReplay(&text, record); err != nil {
		t.Fatal(err)
	}
	return text.Bytes()
}

func TestRecordingsOfTheOriginalAreReproducedAndWrittenBack(t *testing.T) {
	paths := must(filepath.Glob("testdata/*.json.gz"))
	if len(paths) != 41 {
		t.Fatalf("found %d recordings", len(paths))
	}
	for _, path := range paths {
		text := must(textfile.Read(path, largestReplay))
		record, err := readReplay(text)
		if err != nil {
			t.Errorf("%s: %v", path, err)
			continue
		}
		want, got := decoded(text), decoded(written(t, record))
		for _, file := range []map[string]any{want, got} {
			for _, turn := range file["turns"].([]any) {
				delete(turn.(map[string]any), "replies") // a record keeps no junk words
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s is written back differently", path)
		}
		score := map[any]float64{"home": 1, "away": 0, "draw": 0.5, "none": 0.5}[want["result"].(map[string]any)["winner"]]
		if end := must(record.Replay(nil)); end.Score(0) != score || end.Score(1) != 1-score {
			t.Errorf("%s: scores %v and %v, want %v for home", path, end.Score(0), end.Score(1), score)
		}
	}
}

// alterEach changes each scalar under a value in turn, calls check, and restores it.
func alterEach(value any, path string, set func(any), check func(path string)) {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			if key != "replies" {
				alterEach(inner, path+"."+key, func(v any) { value[key] = v }, check)
			}
		}
		return
	case []any:
		for i, inner := range value {
			alterEach(inner, fmt.Sprintf("%s[%d]", path, i), func(v any) { value[i] = v }, check)
		}
		return
	case float64:
		set(value + 1)
	case bool:
		set(!value)
	default:
		set("other")
	}
	check(path)
	set(value)
}

func TestAnyOneAlteredValueIsNamed(t *testing.T) {
	for _, name := range []string{"default-idle-vs-idle", "waffletown-script-exception", "inthemiddle-load-failure-both"} {
		file := decoded(recording(name))
		for _, key := range []string{"turns", "final", "result"} {
			alterEach(file[key], key, func(v any) { file[key] = v }, func(path string) {
				if _, err := readReplay(must(json.Marshal(file))); err == nil || !strings.HasPrefix(err.Error(), path+": ") {
					t.Errorf("%s, altered at %s: %v", name, path, err)
				}
			})
		}
	}
}

func TestDamagedReplaysAreExplained(t *testing.T) {
	type file = map[string]any
	turns := func(f file) []any { return f["turns"].([]any) }
	replyWith := func(reply file) func(file) {
		return func(f file) { turns(f)[1].(file)["replies"].(file)["away"] = reply }
	}
	for want, damage := range map[string]func(file){
		`"tiles-replay-2": upgrade salvo`:      func(f file) { f["format"], f["turns"] = "tiles-replay-2", 7 },
		`format: the file has ""`:              func(f file) { delete(f, "format") },
		`did you mean "Hourglass"`:             func(f file) { f["board"] = "Hourglas" },
		"turns[0].state.tileStates[1][0]":      func(f file) { f["board"] = "Hourglass" },
		"turns: the file ends after 2":         func(f file) { f["turns"] = turns(f)[:2] },
		"turns[3]: the file goes on":           func(f file) { f["turns"] = append(turns(f), turns(f)[0]) },
		"turns must be a list":                 func(f file) { f["turns"] = 7 },
		"failed to load has none":              func(f file) { f["loadFailed"] = []string{"home"} },
		`a side is home or away, not "left"`:   func(f file) { f["loadFailed"] = []string{"left"} },
		"final: the file has nothing":          func(f file) { delete(f, "final") },
		"opening.moves: rules.opening_moves":   func(f file) { f["opening"] = file{"moves": 99, "seed": "0"} },
		"turns[0].moves.away[":                 func(f file) { f["opening"] = file{"moves": 1, "seed": "0"} },
		"turns[1].replies.away: must have":     replyWith(file{"error": "tired"}),
		`turns[1].moves.away[0]: the file has`: replyWith(file{"value": []string{"west"}}),
	} {
		f := decoded(recording("default-idle-vs-idle"))
		damage(f)
		if _, err := readReplay(must(json.Marshal(f))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLayoutAndExtraKeysOfAReplayAreFree(t *testing.T) {
	text := recording("waffletown-junk-move-means-stay")
	file := decoded(text)
	file["note"], file["final"].(map[string]any)["note"] = "mine", 1
	got, err := readReplay(bytes.ReplaceAll(must(json.MarshalIndent(file, "", "\t")), []byte("\n"), []byte("\r\n")))
	if err != nil || !reflect.DeepEqual(got, must(readReplay(text))) {
		t.Errorf("the record differs: %v", err)
	}
}

func TestOpeningsSurviveAReplay(t *testing.T) {
	for seed := range uint64(40) {
		rules := DefaultRules()
		rules.OpeningMoves = int(seed % 11)
		if seed%3 == 0 {
			rules.Board = "hourglass"
		}
		record := &env.Record{Rules: rules, Seed: 1<<63 + seed, Agents: []string{"a", "b"}}
		state, random := rules.newState(), rng.New(seed)
		for state.Reset(record.Seed); !state.Over(); {
			orders := mostlySafeOrders(state, &random)
			if err := record.AddTurn(orders); err != nil {
				t.Fatal(err)
			}
			state.Step(orders)
		}
		back := must(readReplay(written(t, record)))
		end := must(back.Replay(nil)).(*State)
		if !reflect.DeepEqual(back.Turns, record.Turns) || end.position != state.position || end.tally != state.tally {
			t.Errorf("seed %d: the game came back changed", seed)
		}
		record.Turns = record.Turns[:len(record.Turns)-1]
		if err := writeReplay(new(bytes.Buffer), record); err == nil {
			t.Errorf("seed %d: an unfinished game was written", seed)
		}
	}
}

func FuzzReadReplay(f *testing.F) {
	f.Add(recording("waffletown-script-exception"))
	f.Add(recording("default-load-failure-one"))
	f.Fuzz(func(t *testing.T, text []byte) {
		if record, err := readReplay(text); err == nil {
			if _, err := readReplay(written(t, record)); err != nil {
				t.Fatalf("a replay that was accepted does not survive being written: %v", err)
			}
		}
	})
}
