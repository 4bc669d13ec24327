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
	// game finds a game by its number.
	game    func(number int) (playback.Game, error)
	skipped func(error) // nil if every game must open
	// refresh brings a served page up to date. It is nil for one that never changes.
	refresh func(*index) error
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
func Runs(paths []string) (*Site, error) {
	runs := report.FollowAll(paths)
	s := &Site{index: index{Kind: "runs"}, game: func(int) (playback.Game, error) { return playback.Game{}, errNoSuchGame }}
	s.refresh = func(index *index) (err error) {
		index.Page, err = runs.Page()
		return err
	}
	return s, s.refresh(&s.index)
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
	game, err := s.game(entry.Number)
	if err == nil {
		err = entry.read(game)
	}
	if err != nil {
		return nil, err
	}
	return packGame(game)
}

// HTML makes a page that needs no server. Of many games, it holds some
// from all along the list.
func (s *Site) HTML() ([]byte, error) {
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
			return nil, err
		}
		index.Games = append(index.Games, game)
		writeDocument(page, fmt.Sprint(game.Number), packed)
	}
	if s.HasGames() && len(index.Games) == 0 {
		return nil, errors.New("none of the games can be shown")
	}
	packed, err := pack(index, nil)
	if err != nil {
		return nil, err
	}
	writeDocument(page, mainDocument, packed)
	return page.Bytes(), nil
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

// FirstGame finds the first that is listed, of a site that has games.
func (s *Site) FirstGame() (playback.Game, error) { return s.game(s.index.Games[0].Number) }

// GIF animates the first game.
func (s *Site) GIF() ([]byte, error) {
	game, err := s.FirstGame()
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	err = render.GIF(&file, game.Record, game.Names())
	return file.Bytes(), err
}
