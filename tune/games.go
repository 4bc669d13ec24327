package tune

import (
	"context"
	"path/filepath"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/eval"
)

// stage is one evaluation of a search.
type stage struct {
	generation int // 0 for the check
	dir        string
	contenders []string
	games      int // for each
	seed       uint64
}

// play also reports whether every game was in the folder already.
func (s *search) play(ctx context.Context, at stage) (result *eval.Result, resumed bool, err error) {
	options, err := s.evaluation(at.contenders, at.games, at.seed)
	if err != nil {
		return nil, false, err
	}
	// Generations only choose the winner. The check is the verdict, and so is never
	// taken from an earlier run of an outside program.
	searching := at.generation > 0
	if options.Forfeits = searching; s.Dir != "" {
		options.Folder = &eval.Folder{Dir: filepath.Join(s.Dir, at.dir), Resume: searching}
	}
	if searching {
		for i := range at.contenders {
			options.Agents[i] = options.Agents[i].Forfeiting() // the start is known to run, so one that cannot has bad values
		}
	}
	options.OnGame = func(game eval.Game) error {
		if resumed = game.Resumed; !resumed && s.OnGame != nil {
			s.OnGame(Progress{Generation: at.generation, Game: game.Index + 1, Games: options.Games})
		}
		return nil
	}
	result, err = eval.Run(ctx, options)
	return result, resumed, err
}

func (s *search) evaluation(contenders []string, gamesEach int, seed uint64) (eval.Options, error) {
	found, err := s.find(contenders)
	return eval.Options{
		Rules: s.Rules, Agents: append(found, s.rivals...), Contenders: len(found), Games: gamesEach * len(found), Seed: seed, Workers: s.Workers,
	}, err
}

func (s *search) find(names []string) (found []agents.Agent, err error) {
	found = make([]agents.Agent, len(names))
	for i, name := range names {
		if found[i], err = agents.Find(s.game, name); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// gamesPerDeal is the fewest games in which every rival has every seat equally often.
func (s *search) gamesPerDeal() int {
	seats, seeds := s.Rules.Spec().Seats, 1
	for len(s.rivals) > 0 && seeds*(seats-1)%len(s.rivals) != 0 {
		seeds++
	}
	return seeds * seats
}

func (s *search) wholeDeals(games int) int {
	deal := s.gamesPerDeal()
	return (games + deal - 1) / deal * deal
}
