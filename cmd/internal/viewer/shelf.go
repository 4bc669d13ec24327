package viewer

import (
	"errors"
	"slices"
	"sync"

	"github.com/salvo/salvo/cmd/internal/viewer/playback"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/scene"
)

// A shelf drops its oldest game once it has more than this many, or this many turns.
const (
	mostKeptGames = 100
	mostKeptTurns = 100_000
)

// shelf keeps the last games that were finished while salvo served, numbered from 0.
type shelf struct {
	lock   sync.Mutex
	games  []playback.Game
	listed []listing
	total  int
	turns  int
}

func (s *shelf) keep(game playback.Game, scores []float64) (number int) {
	s.lock.Lock()
	defer s.lock.Unlock()
	entry := listing{Number: s.total, Scores: scores}
	entry.readMoves(game)
	s.games, s.listed, s.total, s.turns = append(s.games, game), append(s.listed, entry), s.total+1, s.turns+entry.Turns
	for len(s.games) > 1 && (len(s.games) > mostKeptGames || s.turns > mostKeptTurns) {
		s.turns -= s.listed[0].Turns
		s.games, s.listed = slices.Delete(s.games, 0, 1), slices.Delete(s.listed, 0, 1)
	}
	return entry.Number
}

// list has the newest first.
func (s *shelf) list() []listing {
	s.lock.Lock()
	defer s.lock.Unlock()
	listed := append([]listing{}, s.listed...)
	slices.Reverse(listed)
	return listed
}

func (s *shelf) game(number int) (playback.Game, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	switch at := number - (s.total - len(s.games)); {
	case at < 0:
		return playback.Game{}, errors.New("this game is no longer kept")
	case at >= len(s.games):
		return playback.Game{}, errNoSuchGame
	default:
		return s.games[at], nil
	}
}

// site is a page of some kind from which the games can be opened.
func (s *shelf) site(kind string, rules env.Rules) *Site {
	info, _ := scene.InfoOf(rules)
	return &Site{index: index{Kind: kind, Title: info.Title}, game: s.game, refresh: func(index *index) error {
		index.Games = s.list()
		return nil
	}}
}
