package replays

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest/toygame"
)

// Each game's replay is any JSON with the game's name as a key.
func init() {
	for name, inList := range map[string]bool{"cats": false, "dogs": false, "eels": true} {
		game := toygame.Game()
		game.Name, game.Replays = name, &env.ReplayFormat{
			Extension: ".json",
			Detect:    func(top env.Outline) bool { return top.List == inList && slices.Contains(top.Keys, name) },
			Read:      func([]byte) (*env.Record, error) { return &env.Record{Agents: []string{name}}, nil },
		}
		env.Register(game)
	}
}

func save(t *testing.T, path, text string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTheGameIsToldFromTheContents(t *testing.T) {
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	_, _ = writer.Write([]byte(`{"dogs":1}`))
	_ = writer.Close()
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`{"cats":1}`)
	for text, want := range map[string]string{
		`{"extra": {"dogs": 1}, "cats": []}`:            "cats",
		"\ufeff[\r\n {\"eels\": 1},\r\n {\"cats\": 1}]": "eels",
		zipped.String(): "dogs",
		wide:            "cats",
		strings.Repeat(" ", usualBytes-3) + `{"dogs":"\":[{,"}`: "dogs",
	} {
		record, err := Read(save(t, filepath.Join(t.TempDir(), "any name"), text))
		if err != nil || record.Agents[0] != want {
			t.Errorf("%.60q: got %v and %v, want %s", text, record, err, want)
		}
	}
}

func TestBadFilesGetTheirCause(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                        "empty",
		`{"cats":tr`:                 "stops short",
		"PK\x03\x04":                 "zip archive",
		"{\n\"cats\": [1,":           "line 2",
		`{"cats":1} {"cats":1}`:      "not valid JSON",
		`{"cats":1,"dogs":1}`:        "both a cats and a dogs",
		`[{"cats":1}]`:               `not a replay of cats, dogs, eels: its keys are ["cats"]`,
		`7`:                          "not a replay",
		`{"cats":1,"c\u0061ts":2}`:   `the key "cats" twice`,
		strings.Repeat("[", 100_000): "exceeded max depth",
	} {
		path := save(t, filepath.Join(t.TempDir(), "bad.json"), text)
		if _, err := Read(path); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), path) {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
	huge := save(t, filepath.Join(t.TempDir(), "huge.json"), "")
	if err := os.Truncate(huge, MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(huge); err == nil || !strings.Contains(err.Error(), "256 MB") {
		t.Errorf("got %v", err)
	}
}

func TestListWalksFoldersAndNamesEachFileOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"in/a.json", "in/deep/B.JSON.GZ", "in/README.md", "in/._a.json", "in/.git/c.json", "x1.log", "x2.log", "none/d.txt", "in/e.gz", "in/f.tar.gz", "._x1.log"} {
		save(t, path, "")
	}
	var got []string
	for _, file := range List([]string{"in", "./in/a.json", "*.log", "missing", "none"}) {
		if got = append(got, filepath.ToSlash(file.Path)); file.Found != strings.HasPrefix(file.Path, "in") || (file.Err != nil) != (file.Path == "none") {
			t.Errorf("got %+v", file)
		}
	}
	if want := []string{"in/a.json", "in/deep/B.JSON.GZ", "in/e.gz", "x1.log", "x2.log", "missing", "none"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// FuzzDetect takes any file through its unpacking, its outline and the choice of a game.
func FuzzDetect(f *testing.F) {
	f.Add([]byte(`{"a":[1,{"b":2}],"cats":null,"\\":"\":"}`))
	f.Add([]byte(`[{"eels":"\ud800"},{"c":3}]`))
	f.Add([]byte("\xff\xfe{\x00}\x00"))
	f.Add([]byte("\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\xab\xae\x05\x00\x43\xbf\xa6\xa3\x02\x00\x00\x00"))
	path := filepath.Join(f.TempDir(), "file")
	f.Fuzz(func(t *testing.T, file []byte) {
		if record, err := Read(save(t, path, string(file))); (record == nil) == (err == nil) || err != nil && !strings.HasPrefix(err.Error(), path) {
			t.Errorf("got %v and %v", record, err)
		}
		if len(file) > 1000 || !json.Valid(file) {
			return
		}
		top, err := readOutline(file)
		if err != nil {
			t.Fatal(err)
		}
		var object map[string]json.RawMessage
		var list []json.RawMessage
		if json.Unmarshal(file, &list) == nil && len(list) > 0 {
			file = list[0]
		}
		_ = json.Unmarshal(file, &object) // any other value has no keys
		if got, want := slices.Compact(slices.Sorted(slices.Values(top.Keys))), slices.Sorted(maps.Keys(object)); !slices.Equal(got, want) {
			t.Errorf("got the keys %q, want %q", got, want)
		}
	})
}
