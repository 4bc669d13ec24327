package outside

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/salvo/salvo/internal/atomicfile"
)

// given is how a user named a game, and in which folder.
type given struct{ Argument, Folder string }

var remembers atomic.Bool

// Remember turns on or off the keeping of the commands that are given to [env.Open], in the
// user's configuration folder. A run or a dataset can then be played without naming its game again.
func Remember(on bool) { remembers.Store(on) }

// notesOf is the folder that has a file for each place in which a game has been named.
func notesOf(name string) (string, error) {
	if !remembers.Load() {
		return "", errNotGiven
	}
	config, err := os.UserConfigDir()
	return filepath.Join(config, "salvo", "games", digest(name)), err
}

func digest(text string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(text))) }

// remember ignores failure, which only means that the game has to be named again.
func remember(name string, words given) {
	if notes, err := notesOf(name); err == nil && os.MkdirAll(notes, 0o700) == nil {
		_ = atomicfile.WriteJSON(filepath.Join(notes, digest(words.Folder)+".json"), words)
	}
}

var errNotGiven = errors.New("you have not given its program here, and salvo runs none that a file or a message names")

// recall takes the command that was last given in this folder, or else the only one.
func recall(name string) (given, error) {
	notes, err := notesOf(name)
	if err != nil {
		return given{}, errNotGiven
	}
	entries, _ := os.ReadDir(notes)
	var known []given
	for _, entry := range entries {
		var words given
		if text, err := os.ReadFile(filepath.Join(notes, entry.Name())); err == nil && json.Unmarshal(text, &words) == nil {
			if _, err := os.Stat(words.Folder); err == nil {
				known = append(known, words)
			}
		}
	}
	here, _ := os.Getwd()
	switch at := slices.IndexFunc(known, func(words given) bool { return words.Folder == here }); {
	case at >= 0:
		return known[at], nil
	case len(known) == 1:
		return known[0], nil
	case len(known) > 1:
		return given{}, fmt.Errorf("you have given a game of this name in %d other folders, such as %s", len(known), known[0].Folder)
	}
	return given{}, errNotGiven
}
