package viewer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/cmd/internal/viewer/playback"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/replays"
	"github.com/salvo/salvo/env/scene"
	"github.com/salvo/salvo/eval"
)

// Sampler picks games of an evaluation to watch. It prefers variety: a game of
// each winner and loser, before a second of any.
type Sampler struct {
	options eval.Options
	picked  []sample
	seen    map[[3]int]int
}

type sample struct {
	eval.Game
	repeat int // how many such games came before it
}

// NewSampler makes an evaluation report its games to a new sampler too.
func NewSampler(options *eval.Options) *Sampler {
	// Any other game is played again from its seed, which is cheaper than recording all.
	options.Record = options.Record || slices.ContainsFunc(options.Agents, func(a agents.Agent) bool { return a.Outside })
	s, report := &Sampler{options: *options, seen: map[[3]int]int{}}, options.OnGame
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
	if game.Record == nil && game.Replay == "" && s.hasOutsider(game) {
		return
	}
	byScore := func(a, b eval.Seat) int { return cmp.Compare(a.Score, b.Score) }
	winner, loser := slices.MaxFunc(game.Seats, byScore), slices.MinFunc(game.Seats, byScore)
	kind := [3]int{winner.Agent, loser.Agent, byScore(winner, loser)}
	s.picked = append(s.picked, sample{game, s.seen[kind]})
	s.seen[kind]++
	slices.SortStableFunc(s.picked, func(a, b sample) int { return a.repeat - b.repeat })
	s.picked = s.picked[:min(len(s.picked), mostGamesInFile)]
}

func (s *Sampler) hasOutsider(game eval.Game) bool {
	return slices.ContainsFunc(game.Seats, func(seat eval.Seat) bool { return s.options.Agents[seat.Agent].Outside })
}

// Tournament shows an evaluation's result with the games that were picked.
func (s *Sampler) Tournament(ctx context.Context, result *eval.Result) *Site {
	index := index{Kind: "tournament", Total: result.Games, Result: result}
	info, _ := scene.InfoOf(s.options.Rules)
	index.Title = info.Title
	for _, game := range s.picked {
		entry := listing{Number: game.Index, Turns: game.Turns}
		for _, seat := range game.Seats {
			entry.Agents, entry.Scores = append(entry.Agents, seat.Name), append(entry.Scores, seat.Score)
		}
		index.Games = append(index.Games, entry)
	}
	return &Site{index: index, game: func(number int) (playback.Game, error) {
		at := slices.IndexFunc(s.picked, func(game sample) bool { return game.Index == number })
		if at < 0 {
			return playback.Game{}, errNoSuchGame
		}
		return s.replay(ctx, s.picked[at].Game)
	}}
}

func (s *Sampler) replay(ctx context.Context, game eval.Game) (shown playback.Game, err error) {
	var seated []agents.Agent
	for _, seat := range game.Seats {
		seated = append(seated, s.options.Agents[seat.Agent])
	}
	switch {
	case game.Record != nil:
		return withAgents(game.Record, seated), nil
	case !s.hasOutsider(game):
		shown, _, err = Play(ctx, s.options.Rules, seated, game.Seed)
		return shown, err
	case !filepath.IsLocal(game.Replay):
		return shown, fmt.Errorf("the replay of game %d, %q, is outside %s", game.Index, game.Replay, s.options.Folder.Dir)
	}
	record, err := replays.Read(filepath.Join(s.options.Folder.Dir, game.Replay))
	if err != nil {
		return shown, err
	}
	record.Seed = game.Seed
	return withAgents(record, seated), nil
}

// Play plays one game, with an agent in each seat.
func Play(ctx context.Context, rules env.Rules, seated []agents.Agent, seed uint64) (shown playback.Game, outcome env.Outcome, err error) {
	var players []env.Player
	defer func() {
		for _, player := range players {
			err = errors.Join(err, env.ClosePlayer(player))
		}
	}()
	for _, agent := range seated {
		player, err := agent.NewPlayer(rules)
		if err != nil {
			return shown, outcome, fmt.Errorf("%s: %w", agent.Name, err)
		}
		players = append(players, player)
	}
	record := &env.Record{Rules: rules}
	outcome, err = env.Play(ctx, rules.NewState(), players, seed, record)
	return withAgents(record, seated), outcome, err
}

func withAgents(record *env.Record, seated []agents.Agent) playback.Game {
	shown := playback.Game{Record: record}
	record.Agents = nil
	for _, agent := range seated {
		record.Agents, shown.Policies = append(record.Agents, agent.Name), append(shown.Policies, agent.Policy)
	}
	return shown
}
