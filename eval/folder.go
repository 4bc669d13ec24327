package eval

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/salvo/salvo/internal/textfile"
	"github.com/salvo/salvo/internal/workdir"
)

// Folder says where an evaluation is kept: a row for each game, replays, and
// the stderr of outside programs. If the folder holds the start of the same
// evaluation, Run goes on from there. It refuses a folder with anything else.
type Folder struct {
	Dir string
	// KeepReplay chooses the games whose replays are written, in the format of
	// the game's original engine. Nil keeps none. It may be called from several
	// goroutines at once.
	KeepReplay func(Game) bool
}

// The contents of a folder.
const (
	manifestFile = "eval.json"
	rowsFile     = "games.jsonl"
	resultFile   = "result.json"
	replaysDir   = "replays"
	stderrDir    = "stderr"
)

// attachment is a file that belongs to a game.
type attachment struct {
	path string // within the folder, with slashes
	data []byte
}

// archive is an open Folder. A game's row is written after its files, so every
// game that has a row is whole, wherever the process was killed.
type archive struct {
	path string
	lock *flock.Flock
	rows *os.File
}

func openArchive(options Options) (*archive, error) {
	a := &archive{path: options.Folder.Dir}
	var err error
	if a.lock, err = workdir.Claim(a.path, manifestFile, "evaluation"); err != nil {
		return nil, err
	}
	if err := holdToManifest(a.file(manifestFile), options); err != nil {
		return nil, errors.Join(err, a.lock.Unlock())
	}
	return a, nil
}

func (a *archive) file(name string) string { return filepath.Join(a.path, filepath.FromSlash(name)) }

// recall delivers the games that are in the folder already, and leaves the file
// ready for the next. A last row that a crash cut short is dropped.
func (a *archive) recall(options Options, deliver func(Game) error) (err error) {
	index, stopped := 0, error(nil)
	a.rows, err = textfile.Append(a.file(rowsFile), func(line []byte) (bool, error) {
		if stopped != nil {
			return true, nil
		}
		game, err := parseRow(line, index, options.schedule())
		if err != nil {
			return false, fmt.Errorf("%w. Delete the file's lines from there on to play those games again", err)
		}
		if index++; index > options.Games {
			return false, fmt.Errorf("%s already holds more than %d games: ask for more, or choose another folder", a.path, options.Games)
		}
		stopped = deliver(game)
		return true, nil
	})
	return cmp.Or(err, stopped)
}

// parseRow accepts only the game that the schedule has in that place.
func parseRow(line []byte, index int, list schedule) (Game, error) {
	game := Game{Resumed: true}
	if err := json.Unmarshal(line, &game); err != nil {
		return game, fmt.Errorf("not a game's row in UTF-8 JSON: %w", err)
	}
	return game, list.check(game, index)
}

func (s schedule) check(game Game, index int) error {
	seed, seated := s.game(index)
	fits := func(s Seat, agent int) bool { return s.Agent == agent && s.Score >= 0 && s.Score <= 1 }
	if game.Index != index || game.Seed != seed || !slices.EqualFunc(game.Seats, seated, fits) {
		return fmt.Errorf("expected game %d, with seed %d, agents %v and scores from 0 to 1", index, seed, seated)
	}
	return nil
}

func (a *archive) add(game Game, files []attachment) error {
	for _, file := range files {
		path := a.file(file.path)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, file.data, 0o666); err != nil {
			return err
		}
	}
	return json.NewEncoder(a.rows).Encode(game)
}

func (a *archive) close() error {
	if a.rows == nil {
		return a.lock.Unlock()
	}
	return errors.Join(a.rows.Sync(), a.rows.Close(), a.lock.Unlock())
}
