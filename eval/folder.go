package eval

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/textfile"
	"github.com/salvo/salvo/internal/workdir"
)

// Folder says where an evaluation is kept: a row for each game, replays, and
// the stderr of outside programs. If the folder holds the start of the same
// evaluation, Run goes on from there. It refuses a folder with anything else.
//
// An outside program can change unseen. So with one among the agents,
// Run moves the stored games to earlier-N within the folder, and plays all again.
type Folder struct {
	Dir string
	// Resume goes on from the stored games even of outside programs. The caller vouches
	// that those are unchanged; only a change to their files is refused.
	// Result.EarlierGames counts their games.
	Resume bool
	// OnSetAside, if not nil, is told where the stored games were moved.
	OnSetAside func(dir string)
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
	options Options
	lock    *flock.Flock
	rows    *os.File // nil until a row is added
}

func openArchive(options Options) (*archive, error) {
	lock, err := workdir.Claim(options.Folder.Dir, manifestFile, "evaluation")
	if err != nil {
		return nil, err
	}
	if err := prepareFolder(options); err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	return &archive{options: options, lock: lock}, nil
}

func (a *archive) file(name string) string {
	return filepath.Join(a.options.Folder.Dir, filepath.FromSlash(name))
}

// read delivers the games that are in the folder already.
func (a *archive) read(ctx context.Context, deliver func(Game) error) error {
	w, index, replayAt, stopped := newWorker(a.options), 0, 0, error(nil)
	err := textfile.Lines(a.file(rowsFile), func(line []byte) error {
		game, err := parseRow(line, index, w.schedule)
		if err != nil {
			return fmt.Errorf("%w. Delete the file's lines from there on to play those games again", err)
		}
		if index++; index > a.options.Games {
			return fmt.Errorf("the folder already holds more than %d games: ask for more, or choose another folder", a.options.Games)
		}
		if index > replayAt && !a.options.hasProgram(game) {
			if err := w.verify(ctx, game); err != nil {
				return err
			}
			replayAt = index + game.Index/2 // 16 games of 1,000
		}
		if game.Start == "" {
			game.upgrade(w.state)
		}
		stopped = deliver(game)
		return stopped
	})
	if index == 0 && errors.Is(err, os.ErrNotExist) {
		err = nil
	}
	return cmp.Or(w.close(), stopped, err)
}

// verify plays a stored game again, since the code of a bot may have changed.
func (w *worker) verify(ctx context.Context, stored Game) error {
	game, _, err := w.play(ctx, stored.Index)
	if digested := stored.Orders != ""; err == nil && game.ending(digested) != stored.ending(digested) {
		return errors.New("this game now goes differently, so an agent has changed since: choose another folder")
	}
	return err
}

// upgrade fills in what can be known of the fields that rows of salvo 0.1.0 lack.
func (g *Game) upgrade(state *digester) {
	g.Start = state.startOf(g.Seed)
	for i, seat := range g.Seats {
		g.Seats[i].NoOrders = seat.Fault != nil && (seat.Fault.Kind == env.FaultStart || g.Turns <= 1)
	}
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

func (a *archive) add(game Game, files []attachment) (err error) {
	if a.rows == nil {
		if a.rows, err = textfile.Append(a.file(rowsFile), nil); err != nil {
			return err
		}
	}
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

func (a *archive) close() (err error) {
	if a.rows != nil {
		err = errors.Join(a.rows.Sync(), a.rows.Close())
	}
	return errors.Join(err, a.lock.Unlock())
}
