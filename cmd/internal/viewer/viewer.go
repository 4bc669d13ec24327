// Package viewer shows games, runs and tournaments as web pages.
//
// A page is one script and some documents. The main document says what kind of
// page it is, and each game to watch is one more. A file holds all of them; a
// server makes them when they are asked for.
package viewer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/salvo/salvo/cmd/internal/render"
	"github.com/salvo/salvo/cmd/internal/viewer/playback"
	"github.com/salvo/salvo/cmd/internal/viewer/report"
	"github.com/salvo/salvo/eval"
)

const mainDocument = "main"

// A file stays small enough to mail: it takes no further game once it has this many, or this much.
const (
	mostGamesInFile = 12
	mostBytesInFile = 8 << 20
)

// Site is what one page shows.
type Site struct {
	index index
	runs  *report.Runs
	// game finds a game by its number. It is nil if there are none.
	game    func(number int) (playback.Game, error)
	skipped func(error) // nil if every game must open
	// list, if not nil, brings a served page's games up to date.
	list func(*index)
}

// index is the main document.
type index struct {
	Kind   string       `json:"kind"`
	Title  string       `json:"title,omitempty"`
	Served bool         `json:"served"`
	Total  int          `json:"total"` // of the games, of which not all may be listed
	Games  []listing    `json:"games"`
	Unread int          `json:"unread,omitempty"` // how many of those are yet to be described in full
	Result *eval.Result `json:"result,omitempty"`
	report.Page

	Verdict *Verdict `json:"verdict,omitempty"`
}

// Single shows one game.
func Single(game playback.Game) *Site {
	return &Site{index: index{Kind: "game", Total: 1, Games: []listing{{}}}, game: func(number int) (playback.Game, error) {
		if number != 0 {
			return playback.Game{}, errNoSuchGame
		}
		return game, nil
	}}
}

var errNoSuchGame = errors.New("there is no game with this number")

// Runs shows side by side the runs that some paths or patterns stand for.
func Runs(paths []string) *Site {
	return &Site{index: index{Kind: "runs"}, runs: report.FollowAll(paths)}
}

func (s *Site) packIndex(index index) ([]byte, error) {
	if s.runs != nil {
		var err error
		if index.Page, err = s.runs.Page(); err != nil {
			return nil, err
		}
	}
	return pack(index, nil)
}

func (s *Site) find(number int) (playback.Game, error) {
	if s.game == nil {
		return playback.Game{}, errNoSuchGame
	}
	return s.game(number)
}

func packGame(game playback.Game) ([]byte, error) {
	document, err := playback.Build(game)
	if err != nil {
		return nil, err
	}
	return pack(document, document.Blob)
}

// packListed also completes the game's listing.
func (s *Site) packListed(entry *listing) ([]byte, error) {
	game, err := s.find(entry.Number)
	if err == nil {
		err = entry.read(game)
	}
	if err != nil {
		return nil, err
	}
	return packGame(game)
}

// WriteHTML writes a page that needs no server. Of many games, it holds some
// from all along the list.
func (s *Site) WriteHTML(w io.Writer) error {
	page, index := bytes.NewBuffer(slices.Clone(shell())), s.index
	index.Games = nil
	for _, game := range spread(s.index.Games, mostGamesInFile) {
		if page.Len() > mostBytesInFile {
			break
		}
		packed, err := s.packListed(&game)
		if err != nil && s.skipped != nil {
			s.skipped(err)
			continue
		} else if err != nil {
			return err
		}
		index.Games = append(index.Games, game)
		writeDocument(page, fmt.Sprint(game.Number), packed)
	}
	if s.HasGames() && len(index.Games) == 0 {
		return errors.New("none of the games can be shown")
	}
	packed, err := s.packIndex(index)
	if err != nil {
		return err
	}
	writeDocument(page, mainDocument, packed)
	_, err = page.WriteTo(w)
	return err
}

// spread picks items at even steps, the first and the last among them.
func spread[T any](all []T, most int) []T {
	if len(all) <= most {
		return all
	}
	picked := make([]T, most)
	for i := range picked {
		picked[i] = all[i*(len(all)-1)/(most-1)]
	}
	return picked
}

// HasGames is false for a page of runs.
func (s *Site) HasGames() bool { return len(s.index.Games) > 0 }

// FirstGame finds the first that is listed.
func (s *Site) FirstGame() (playback.Game, error) {
	if !s.HasGames() {
		return playback.Game{}, errNoSuchGame
	}
	return s.game(s.index.Games[0].Number)
}

// WriteGIF animates the first game.
func (s *Site) WriteGIF(w io.Writer) error {
	game, err := s.FirstGame()
	if err != nil {
		return err
	}
	return render.GIF(w, game.Record, game.Names())
}
