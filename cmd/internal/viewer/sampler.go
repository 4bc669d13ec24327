package viewer

import (
	"cmp"
	"slices"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/eval"
)

// Sampler picks games of an evaluation to watch: those of its top pair, and then for
// variety, with a game of each winner and loser before a second of any.
type Sampler struct {
	options eval.Options
	varied  []sample
	seen    map[[3]int]int
	// wins has a game in which one agent beat another, or else drew with it. Which
	// pair is on top is known only at the end.
	wins map[[2]int]win
}

type sample struct {
	eval.Game
	repeat int // how many such games came before it
}

type win struct {
	eval.Game
	outright bool
}

// NewSampler makes an evaluation report its games to a new sampler too.
func NewSampler(options *eval.Options) *Sampler {
	// Any other game is played again from its seed, which is cheaper than recording all.
	options.Record = options.Record || slices.ContainsFunc(options.Agents, func(a agents.Agent) bool { return a.Outside })
	s, report := &Sampler{options: *options, seen: map[[3]int]int{}, wins: map[[2]int]win{}}, options.OnGame
	options.OnGame = func(game eval.Game) error {
		s.consider(game)
		if report == nil {
			return nil
		}
		return report(game)
	}
	return s
}

func (s *Sampler) consider(game eval.Game) {
	if !s.hasOutsider(game) {
		game.Record = nil
	} else if game.Record == nil && game.Replay == "" {
		return
	}
	byScore := func(a, b eval.Seat) int { return cmp.Compare(a.Score, b.Score) }
	winner, loser := slices.MaxFunc(game.Seats, byScore), slices.MinFunc(game.Seats, byScore)
	kind := [3]int{winner.Agent, loser.Agent, byScore(winner, loser)}
	s.varied = append(s.varied, sample{game, s.seen[kind]})
	s.seen[kind]++
	slices.SortStableFunc(s.varied, func(a, b sample) int { return a.repeat - b.repeat })
	s.varied = slices.Delete(s.varied, min(len(s.varied), mostGamesInFile), len(s.varied))
	for _, a := range game.Seats {
		for _, b := range game.Seats {
			pair := [2]int{a.Agent, b.Agent}
			if old, found := s.wins[pair]; a.Agent != b.Agent && (a.Score > b.Score && !old.outright || a.Score == b.Score && !found) {
				s.wins[pair] = win{game, a.Score > b.Score}
			}
		}
	}
}

func (s *Sampler) hasOutsider(game eval.Game) bool {
	return slices.ContainsFunc(game.Seats, func(seat eval.Seat) bool { return s.options.Agents[seat.Agent].Outside })
}

func (s *Sampler) pick(result *eval.Result) (picked []eval.Game) {
	all := s.topPair(result)
	for _, game := range s.varied {
		all = append(all, game.Game)
	}
	for _, game := range all {
		if len(picked) < mostGamesInFile && !slices.ContainsFunc(picked, func(other eval.Game) bool { return other.Index == game.Index }) {
			picked = append(picked, game)
		}
	}
	return picked
}

// topPair finds a win for each of the best rated two that met, as far as they had any.
func (s *Sampler) topPair(result *eval.Result) (games []eval.Game) {
	var ranked []int
	for agent, own := range result.Agents {
		if own.Rating != nil {
			ranked = append(ranked, agent)
		}
	}
	slices.SortStableFunc(ranked, func(a, b int) int { return cmp.Compare(result.Agents[b].Rating.Elo, result.Agents[a].Rating.Elo) })
	for place, lower := range ranked {
		for _, higher := range ranked[:place] {
			for _, pair := range [][2]int{{higher, lower}, {lower, higher}} {
				if game, found := s.wins[pair]; found {
					games = append(games, game.Game)
				}
			}
			if len(games) > 0 {
				return games
			}
		}
	}
	return nil
}
