package tyckiting

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
	"github.com/salvo/salvo/internal/textfile"
)

// The logs in testdata were written by the original server.
func recordedLog(t testing.TB, name string) []byte {
	t.Helper()
	text, err := textfile.Read(filepath.Join("testdata", name+".json.gz"), 1<<24)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func parseLog(t *testing.T, text []byte) (entries []any) {
	t.Helper()
	if err := json.Unmarshal(text, &entries); err != nil {
		t.Fatal(err)
	}
	return entries
}

func TestRecordedLogsAreReadAndWrittenBack(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.json.gz")
	if len(paths) < 40 {
		t.Fatalf("found only %d logs", len(paths))
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".json.gz")
		t.Run(name, func(t *testing.T) {
			text := recordedLog(t, name)
			record, err := readLog(text)
			if err != nil {
				t.Fatal(err)
			}
			var written bytes.Buffer
			if err := writeLog(&written, record); err != nil {
				t.Fatal(err)
			}
			if !bytes.Equal(text, written.Bytes()) && !reflect.DeepEqual(parseLog(t, text), parseLog(t, written.Bytes())) {
				t.Error("the written log differs from the original's")
			}
		})
	}
}

// alter makes each single change below a value in turn, calls try, and undoes it.
func alter(path string, value any, set func(any), try func(path string)) {
	change := func(how string, to any) {
		set(to)
		try(path + how)
		set(value)
	}
	switch value := value.(type) {
	case float64:
		change("+1", value+1)
	case bool:
		change("!", !value)
	case string:
		change("?", value+"?")
	case []any:
		for i, item := range value {
			change(fmt.Sprintf(" without [%d]", i), slices.Delete(slices.Clone(value), i, i+1))
			change(fmt.Sprintf(" with [%d] twice", i), slices.Insert(slices.Clone(value), i, item))
			alter(fmt.Sprintf("%s[%d]", path, i), item, func(to any) { value[i] = to }, try)
		}
	case map[string]any:
		for key, item := range value {
			delete(value, key)
			try(path + " without " + key)
			value[key] = item
			if key != "actions" { // another action may well have the same effects
				alter(path+"."+key, item, func(to any) { value[key] = to }, try)
			}
		}
	}
}

func TestAnyOneAlteredValueIsCaught(t *testing.T) {
	for _, name := range []string{"ids-spectator-first-and-blue-joins-first", "elimination-with-asteroids"} {
		var log any = parseLog(t, recordedLog(t, name))
		tried := 0
		alter("", log, func(to any) { log = to }, func(path string) {
			tried++
			if _, err := readLog(encode(log)); err == nil {
				t.Errorf("%s passes with %s", name, path)
			}
		})
		if _, err := readLog(encode(log)); err != nil || tried < 500 {
			t.Errorf("%s after %d changes, all undone: %v", name, tried, err)
		}
	}
}

func TestErrorsNameThePlace(t *testing.T) {
	text := string(recordedLog(t, "ids-spectator-first-and-blue-joins-first"))
	for _, c := range []struct{ from, to, want string }{
		{`"damage":2`, `"damage":1`, "round 1: events[1].damage: the file has 1, but the rules give 2"},
		{`"hp":0`, `"hp":-1`, "round 1: teams[0].bots[0].hp"},
		{`"winnerTeamId":2`, `"winnerTeamId":1`, "the end, after round 3: winnerTeamId"},
		{`"bots":2`, `"bots":0`, "start: config: rules.bots is 0, and must be from 1 to 64"},
		{`"move":2`, `"move":"2"`, "start: config.move"},
		{`{"x":1,"y":0}`, `{"x":0,"y":0}`, "start: teams[0].bots[0].pos is (0,0)"},
		{`"type":"radar"`, `"type":"rader"`, `round 1: unknown action type "rader"`},
		{`"type":"radar","botId":3`, `"type":"radar","botId":9`, "round 1: actions"},
		{`"type":"radar","botId":3`, `"type":"radar","botId":-3`, "round 1: actions[0]"},
		{`"type":"start"`, `"type":"round"`, "start: type"},
		{`"winnerTeamId":2}]`, `"winnerTeamId":2}`, "line 1"},
	} {
		_, err := readLog([]byte(strings.Replace(text, c.from, c.to, 1)))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s: got %v, want %q", c.to, err, c.want)
		}
	}
}

func TestALogMayBeSavedInAnotherStyle(t *testing.T) {
	entries := parseLog(t, recordedLog(t, "elimination-with-asteroids"))
	for _, entry := range entries {
		entry.(map[string]any)["note"] = "mine"
	}
	sortedAndIndented, _ := json.MarshalIndent(entries, "", "\t")
	withPoints := regexp.MustCompile(`": -?\d+`).ReplaceAll(sortedAndIndented, []byte("${0}.0"))
	for _, text := range [][]byte{bytes.ReplaceAll(sortedAndIndented, []byte("\n"), []byte("\r\n")), withPoints} {
		if _, err := readLog(text); err != nil {
			t.Error(err)
		}
	}
}

func TestGamesFromASeedAreWrittenAsValidLogs(t *testing.T) {
	for seed := range uint64(20) {
		stream := rng.New(seed)
		rules := randomRules(&stream)
		record, state := &env.Record{Rules: rules, Seed: seed, Agents: []string{`<a>"`, "b"}}, NewState(rules)
		for state.Reset(seed); !state.Over(); {
			orders := wildOrders(rules, &stream)
			if err := record.AddTurn(orders); err != nil {
				t.Fatal(err)
			}
			state.Step(orders)
		}
		var written bytes.Buffer
		if err := writeLog(&written, record); err != nil {
			t.Fatal(err)
		}
		read, err := readLog(written.Bytes())
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		again, err := read.Replay(nil)
		if err != nil || !slices.Equal(again.(*State).Bots(), state.Bots()) || !slices.Equal(read.Agents, record.Agents) {
			t.Errorf("seed %d: the log gives another game, or other names (%q): %v", seed, read.Agents, err)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, iotest.ErrTimeout }

func TestWriteReportsFailures(t *testing.T) {
	record, err := readLog(recordedLog(t, "stacked-bots"))
	if err != nil {
		t.Fatal(err)
	}
	if writeLog(fullDisk{}, record) == nil {
		t.Error("a failed write passed")
	}
	record.Turns = record.Turns[:1]
	if writeLog(new(bytes.Buffer), record) == nil {
		t.Error("an unfinished game was written")
	}
}

func FuzzReadLog(f *testing.F) {
	for _, name := range []string{"config-max-count-0", "both-die-tie", "winner-kills-itself-in-final-round"} {
		f.Add(recordedLog(f, name))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		record, err := readLog(text)
		if err != nil {
			return
		}
		var written bytes.Buffer
		if err := writeLog(&written, record); err != nil {
			t.Fatal(err)
		}
		if _, err := readLog(written.Bytes()); err != nil {
			t.Fatal(err)
		}
	})
}
