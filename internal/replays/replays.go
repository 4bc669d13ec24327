// Package replays reads the replays of any registered game's original engine.
package replays

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/jsondiff"
	"github.com/salvo/salvo/internal/textfile"
)

// MaxBytes limits a file, unpacked. The largest Halite I games come to half of
// it when they are pretty-printed.
const MaxBytes = 256 << 20

// maxKeys is how many keys are looked at to tell a file's game.
const maxKeys = 1000

// ErrNotAReplay marks sound JSON that is in no game's format.
var ErrNotAReplay = errors.New("not a replay")

// Read tells a file's game by its contents, plays it again, and returns its
// record if everything agrees. Errors name the file.
func Read(path string) (*env.Record, error) {
	text, err := textfile.Read(path, MaxBytes)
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
	if err := jsondiff.Unmarshal(text, new(ignored)); err != nil {
		return nil, err
	}
	keys, list := topKeys(text)
	var found *env.Game
	var names []string
	for _, game := range gamesWithReplays() {
		names = append(names, game.Name)
		if !game.Replays.Detect(keys, list) {
			continue
		}
		if found != nil {
			return nil, fmt.Errorf("it has the keys of both a %s and a %s replay: remove those that do not belong", found.Name, game.Name)
		}
		found = game
	}
	if found == nil {
		return nil, fmt.Errorf("%w of %s: its keys are %.200s", ErrNotAReplay, strings.Join(names, ", "), fmt.Sprintf("%q", keys))
	}
	return found, nil
}

type ignored struct{}

func (*ignored) UnmarshalJSON([]byte) error { return nil }

// topKeys lists the keys of valid JSON's top-level object, or of the first
// object in its top-level list.
func topKeys(text []byte) (keys []string, list bool) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	first, _ := decoder.Token()
	if list = first == json.Delim('['); list {
		first, _ = decoder.Token()
	}
	for first == json.Delim('{') && decoder.More() && len(keys) < maxKeys {
		token, _ := decoder.Token()
		key, ok := token.(string)
		if !ok || decoder.Decode(new(ignored)) != nil {
			break
		}
		keys = append(keys, key)
	}
	return keys, list
}
