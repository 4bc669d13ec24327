package replays

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/toygame"
)

// Each game's replay is any JSON with the game's name as a key.
func init() {
	for name, inList := range map[string]bool{"cats": false, "dogs": false, "eels": true} {
		game := toygame.Game()
		game.Name, game.Replays = name, &env.ReplayFormat{
			Extension: ".json",
			Detect:    func(keys []string, list bool) bool { return list == inList && slices.Contains(keys, name) },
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
	} {
		record, err := Read(save(t, filepath.Join(t.TempDir(), "any name"), text))
		if err != nil || record.Agents[0] != want {
			t.Errorf("%q: got %v and %v, want %s", text, record, err, want)
		}
	}
}

func TestBadFilesGetTheirCause(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                        "empty",
		"PK\x03\x04":                 "zip archive",
		"{\n\"cats\": [1,":           "line 2",
		`{"cats":1} {"cats":1}`:      "not valid JSON",
		`{"cats":1,"dogs":1}`:        "both a cats and a dogs",
		`[{"cats":1}]`:               `not a replay of cats, dogs, eels: its keys are ["cats"]`,
		`7`:                          "not a replay",
		strings.Repeat("[", 100_000): "max depth",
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
	for _, path := range []string{"in/a.json", "in/deep/B.JSON.GZ", "in/README.md", "in/._a.json", "in/.git/c.json", "x1.log", "x2.log", "none/d.txt"} {
		save(t, path, "")
	}
	var got []string
	for _, file := range List([]string{"in", "./in/a.json", "x*.log", "missing", "none"}) {
		if got = append(got, filepath.ToSlash(file.Path)); file.Found != strings.HasPrefix(file.Path, "in") || (file.Err != nil) != (file.Path == "none") {
			t.Errorf("got %+v", file)
		}
	}
	if want := []string{"in/a.json", "in/deep/B.JSON.GZ", "x1.log", "x2.log", "missing", "none"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzDetect(f *testing.F) {
	f.Add([]byte(`{"a":[1,{"b":2}],"cats":null}`))
	f.Add([]byte(`[{"eels":"\ud800"},3]`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if game, err := detect(text); (game == nil) == (err == nil) {
			t.Errorf("got %v and %v", game, err)
		}
	})
}
