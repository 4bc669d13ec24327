package halite4

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/textfile"
)

// The episodes in testdata were recorded from kaggle-environments 1.32.7.
const (
	shortEpisode  = "testdata/2p-size4-both-eliminated-together.json.gz"
	faultyEpisode = "testdata/4p-size7-error-invalid-and-ignored-orders.json.gz"
)

type object = map[string]any

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	text, err := textfile.Read(path, 1<<26)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func decode(t testing.TB, text []byte) (tree object) {
	t.Helper()
	if err := json.Unmarshal(text, &tree); err != nil {
		t.Fatal(err)
	}
	return tree
}

// readTree also shows that the order of keys does not matter, as it sorts them.
func readTree(tree object) (*env.Record, error) {
	text, err := json.Marshal(tree)
	if err != nil {
		panic(err)
	}
	return readEpisode(text)
}

// entryAt returns a player's part of a step.
func entryAt(tree object, step, player int) object {
	return tree["steps"].([]any)[step].([]any)[player].(object)
}

func TestRecordedEpisodesAreReproducedAndWrittenBack(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.json.gz")
	if len(paths) == 0 {
		t.Fatal("no episodes")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			original := readFile(t, path)
			record, err := readEpisode(original)
			if err != nil {
				t.Fatal(err)
			}
			var written bytes.Buffer
			if err := writeEpisode(&written, record); err != nil {
				t.Fatal(err)
			}
			want, got := decode(t, original), decode(t, written.Bytes())
			for _, key := range []string{"name", "version", "configuration", "info", "rewards", "statuses", "steps"} {
				if !reflect.DeepEqual(withoutLosses(got[key]), withoutLosses(want[key])) {
					t.Errorf("%s is not written as it was read", key)
				}
			}
		})
	}
}

// withoutLosses removes what a record does not keep: clocks, and orders for a
// key that is no id.
func withoutLosses(tree any) any {
	switch tree := tree.(type) {
	case object:
		delete(tree, "remainingOverageTime")
		delete(tree, "nobody")
		for _, value := range tree {
			withoutLosses(value)
		}
	case []any:
		for _, value := range tree {
			withoutLosses(value)
		}
	}
	return tree
}

// alterEach changes one number or status at a time, and calls check each time.
func alterEach(value any, set func(any), path string, check func(path string)) {
	switch value := value.(type) {
	case object:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if key != "action" && key != "remainingOverageTime" {
				alterEach(value[key], func(v any) { value[key] = v }, path+"."+key, check)
			}
		}
		return
	case []any:
		for i := range value {
			alterEach(value[i], func(v any) { value[i] = v }, fmt.Sprintf("%s[%d]", path, i), check)
		}
		return
	case float64:
		set(value + 1)
	case string:
		set(map[bool]string{true: "DONE", false: "ACTIVE"}[value == "ACTIVE"])
	case nil:
		set(0)
	}
	check(path)
	set(value)
}

func TestAnyAlteredValueIsCaughtAtItsStep(t *testing.T) {
	for path, steps := range map[string][]int{shortEpisode: {0, 1, 9, 20}, faultyEpisode: {13}} {
		tree := decode(t, readFile(t, path))
		delete(tree, "specification")
		expect := func(place string) func(string) {
			return func(altered string) {
				if _, err := readTree(tree); err == nil || !strings.HasPrefix(err.Error(), place) {
					t.Errorf("%s: altering %s%s gave the error %v", path, place, altered, err)
				}
			}
		}
		for _, step := range steps {
			alterEach(tree["steps"].([]any)[step], nil, "", expect(fmt.Sprintf("step %d: ", step)))
		}
		alterEach(tree["rewards"], nil, "", expect("rewards["))
		alterEach(tree["statuses"], nil, "", expect("statuses["))
	}
}

func TestAnEpisodeWithoutASeedStartsFromItsBoard(t *testing.T) {
	tree := decode(t, readFile(t, shortEpisode))
	delete(tree["configuration"].(object), "randomSeed")
	record, err := readTree(tree)
	if err != nil || len(record.Start) == 0 {
		t.Fatalf("got %+v, %v", record, err)
	}
	var written bytes.Buffer
	if err := writeEpisode(&written, record); err != nil {
		t.Fatal(err)
	}
	if again, err := readEpisode(written.Bytes()); err != nil || !reflect.DeepEqual(again, record) {
		t.Errorf("written and read again, it is %+v, %v", again, err)
	}
	alterEach(entryAt(tree, 0, 0), nil, "", func(altered string) {
		if _, err := readTree(tree); err == nil {
			t.Errorf("altering %s went unnoticed", altered)
		}
	})
}

func TestBadEpisodesAreExplained(t *testing.T) {
	observed := func(tree object, step int) object { return entryAt(tree, step, 0)["observation"].(object) }
	ships := func(tree object, step, player int) object {
		return observed(tree, step)["players"].([]any)[player].([]any)[2].(object)
	}
	for want, spoil := range map[string]func(object){
		`Kaggle's game "connectx"`:                            func(e object) { e["name"] = "connectx" },
		"schema_version 2":                                    func(e object) { e["schema_version"] = 2 },
		"has no steps":                                        func(e object) { e["steps"] = []any{} },
		"steps must be a list, not a JSON string":             func(e object) { e["steps"] = "many" },
		"ends at step 4, before":                              func(e object) { e["steps"] = e["steps"].([]any)[:5] },
		"step 21: the game was over at step 20":               func(e object) { e["steps"] = append(e["steps"].([]any), e["steps"].([]any)[20]) },
		"size is 1000, and must be from 2 to 128":             func(e object) { e["configuration"].(object)["size"] = 1000 },
		"randomSeed must be a whole number":                   func(e object) { e["configuration"].(object)["randomSeed"] = -1 },
		`step 1: halite[0] is "null"`:                         func(e object) { observed(e, 1)["halite"].([]any)[0] = nil },
		"step 1: halite[4] (row 1, column 0) is 3.061 in the": func(e object) { observed(e, 1)["halite"].([]any)[4] = 3.061 },
		"step 2: player 0: remainingOverageTime rises":        func(e object) { observed(e, 1)["remainingOverageTime"] = 59 },
		"step 1: player 1: ship 0-2 is in the game":           func(e object) { clear(ships(e, 1, 1)) },
		"step 1: player 0: ship 1-9 is in the file":           func(e object) { ships(e, 1, 0)["1-9"] = []int{3, 0} },
		"step 1: player 1: the position of ship 0-2 is 14":    func(e object) { entryAt(e, 1, 1)["action"] = object{} },
		`step 1: player 1: action: unit "0-2"`:                func(e object) { entryAt(e, 1, 1)["action"] = object{"0-2": "south"} },
	} {
		tree := decode(t, readFile(t, shortEpisode))
		spoil(tree)
		if _, err := readTree(tree); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func FuzzEpisode(f *testing.F) {
	rules := DefaultRules()
	rules.Size, rules.Players, rules.EpisodeSteps = 2, 2, 3
	var written bytes.Buffer
	turns := [][]env.Move{{{Orders: []byte(`{"0-1":"CONVERT"}`)}, {}}, {{Orders: []byte(`{"1-1":"SPAWN"}`)}, {Fault: env.FaultTimeout}}}
	if err := writeEpisode(&written, &env.Record{Rules: rules, Turns: turns}); err != nil {
		f.Fatal(err)
	}
	f.Add(written.Bytes())
	f.Add(bytes.Replace(written.Bytes(), []byte("randomSeed"), []byte("other"), 1))
	f.Fuzz(func(t *testing.T, text []byte) {
		record, err := readEpisode(text)
		if err != nil {
			return
		}
		var again bytes.Buffer
		if err = writeEpisode(&again, record); err == nil {
			_, err = readEpisode(again.Bytes())
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}
