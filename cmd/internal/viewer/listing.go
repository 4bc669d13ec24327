package viewer

import (
	"cmp"
	"slices"
	"time"

	"github.com/salvo/salvo/cmd/internal/viewer/playback"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/scene"
)

// readingTime is how long a request may spend on the games of a list. The page asks until all are read.
const readingTime = 250 * time.Millisecond

// listing describes a game that can be watched, as far as it is known yet.
type listing struct {
	Number  int             `json:"number"`
	File    string          `json:"file,omitempty"`
	Agents  []string        `json:"agents,omitempty"`
	Scores  []float64       `json:"scores,omitempty"` // none for a game that was cut short
	Updates []int           `json:"updates,omitempty"`
	Faults  []env.FaultKind `json:"faults,omitempty"` // each seat's first, if it had one
	Turns   int             `json:"turns"`
	Board   string          `json:"board,omitempty"`
	Problem string          `json:"problem,omitempty"` // why it cannot be opened
}

func (l *listing) readMoves(game playback.Game) {
	l.Agents, l.Turns = game.Names(), len(game.Record.Turns)
	l.Faults = make([]env.FaultKind, len(l.Agents))
	for _, moves := range game.Record.Turns {
		for seat, move := range moves {
			l.Faults[seat] = cmp.Or(l.Faults[seat], move.Fault)
		}
	}
}

// read plays the game again.
func (l *listing) read(game playback.Game) error {
	end, err := game.Record.Replay(nil)
	if err != nil {
		return err
	}
	l.readMoves(game)
	if drawn, ok := end.(scene.State); ok {
		l.Board = drawn.Scene(scene.Truth, nil).Board
	}
	l.Scores = nil
	for seat := 0; end.Over() && seat < len(l.Agents); seat++ {
		l.Scores = append(l.Scores, end.Score(seat))
	}
	return nil
}

// listOf shows stored games. As they may be many and long, they are read a few at a
// time, and only while a page is open.
func listOf(all index, cast Cast, open func(number int) (*env.Record, error)) *Site {
	games, next := slices.Clone(all.Games), 0
	refresh := func(index *index) error {
		for began := time.Now(); next < len(games) && time.Since(began) < readingTime; next++ {
			record, err := open(games[next].Number)
			if err == nil {
				err = games[next].read(playback.Game{Record: record})
			}
			if err != nil {
				games[next].Problem = err.Error()
			}
		}
		index.Games, index.Unread = games, len(games)-next
		return nil
	}
	return &Site{index: all, refresh: refresh, game: func(number int) (playback.Game, error) {
		record, err := open(number)
		if err != nil {
			return playback.Game{}, err
		}
		return cast(record)
	}}
}
