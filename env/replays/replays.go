// Package replays reads the replays of any registered game's original engine.
package replays

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/jsonfile"
	"github.com/salvo/salvo/internal/textfile"
)

// MaxBytes limits a file, unpacked. The largest Halite I games come to half of
// it when they are pretty-printed.
const MaxBytes = 256 << 20

// usualBytes is the size above which files take turns, so that memory does not
// grow with the number of workers.
const usualBytes = 16 << 20

var largeFile sync.Mutex

// ErrNotAReplay marks sound JSON that is in no game's format.
var ErrNotAReplay = errors.New("not a replay")

// Read tells a file's game by its contents, plays it again, and returns its
// record if everything agrees. Errors name the file.
func Read(path string) (*env.Record, error) {
	file, err := textfile.Open(path, MaxBytes)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, usualBytes))
	if err == nil && len(text) == usualBytes {
		largeFile.Lock()
		defer largeFile.Unlock()
		debug.FreeOSMemory() // the last such file is garbage by now
		text, err = io.ReadAll(io.MultiReader(bytes.NewReader(text), file))
	}
	if err != nil {
		return nil, err
	}
	record, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return record, nil
}

func parse(text []byte) (*env.Record, error) {
	game, err := detect(text)
	if err != nil {
		return nil, err
	}
	return game.Replays.Read(text)
}

func gamesWithReplays() []*env.Game {
	var games []*env.Game
	for _, name := range env.Names() {
		if game, err := env.Lookup(name); err == nil && game.Replays != nil {
			games = append(games, game)
		}
	}
	return games
}

func detect(text []byte) (*env.Game, error) {
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		return nil, errors.New("the file is empty")
	case bytes.HasPrefix(text, []byte("PK\x03\x04")):
		return nil, errors.New("this is a zip archive: unpack it first")
	}
	if !json.Valid(text) { // which also refuses deep nesting
		return nil, jsonfile.Unmarshal(text, new(any))
	}
	top, err := readOutline(text)
	if err != nil {
		return nil, err
	}
	var found *env.Game
	var names []string
	for _, game := range gamesWithReplays() {
		names = append(names, game.Name)
		if !game.Replays.Detect(top) {
			continue
		}
		if found != nil {
			return nil, fmt.Errorf("it has the keys of both a %s and a %s replay: remove those that do not belong", found.Name, game.Name)
		}
		found = game
	}
	if found == nil {
		return nil, fmt.Errorf("%w of %s: its keys are %.200s", ErrNotAReplay, strings.Join(names, ", "), fmt.Sprintf("%q", top.Keys))
	}
	for i, key := range top.Keys {
		if slices.Contains(top.Keys[:i], key) {
			return nil, fmt.Errorf("it has the key %q twice: keep one", jsonfile.Shorten(key))
		}
	}
	return found, nil
}

// readOutline takes valid JSON. The keys that tell a file's game are among its first.
func readOutline(text []byte) (top env.Outline, err error) {
	const mostKeys = 1000
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	token, err := decoder.Token()
	if top.List = token == json.Delim('['); top.List {
		token, err = decoder.Token()
	}
	for err == nil && token == json.Delim('{') && decoder.More() && len(top.Keys) < mostKeys {
		var key json.Token
		if key, err = decoder.Token(); err == nil {
			top.Keys = append(top.Keys, fmt.Sprint(key))
			err = decoder.Decode(new(ignored))
		}
	}
	return top, err
}

type ignored struct{}

func (*ignored) UnmarshalJSON([]byte) error { return nil }
