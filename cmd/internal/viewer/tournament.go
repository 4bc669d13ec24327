package viewer

import (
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

// Verdict is an evaluation's result in the terminal's words.
type Verdict struct {
	Remarks string `json:"remarks"` // all but the tables, with the notes and warnings
	Whole   string `json:"whole"`
}

// Tournament shows an evaluation's result with the games that were picked.
func (s *Sampler) Tournament(ctx context.Context, result *eval.Result, verdict Verdict) *Site {
	info, _ := scene.InfoOf(s.options.Rules)
	index := index{Kind: "tournament", Title: info.Title, Total: result.Games, Result: result, Verdict: &verdict}
	picked := s.pick(result)
	for _, game := range picked {
		index.Games = append(index.Games, listing{Number: game.Index})
	}
	return &Site{index: index, game: func(number int) (playback.Game, error) {
		at := slices.IndexFunc(picked, func(game eval.Game) bool { return game.Index == number })
		if at < 0 {
			return playback.Game{}, errNoSuchGame
		}
		return s.replay(ctx, picked[at])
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
func Play(ctx context.Context, rules env.Rules, seated []agents.Agent, seed uint64) (playback.Game, env.Outcome, error) {
	return play(ctx, &env.Record{Rules: rules}, seated, seed)
}

func play(ctx context.Context, record *env.Record, seated []agents.Agent, seed uint64) (shown playback.Game, outcome env.Outcome, err error) {
	shown = withAgents(record, seated)
	var players []env.Player
	defer func() {
		for _, player := range players {
			err = errors.Join(err, env.ClosePlayer(player))
		}
	}()
	for _, agent := range seated {
		player, err := agent.NewPlayer(record.Rules)
		if err != nil {
			return shown, outcome, fmt.Errorf("%s: %w", agent.Name, err)
		}
		players = append(players, player)
	}
	outcome, err = env.Play(ctx, record.Rules.NewState(), players, seed, record)
	return shown, outcome, err
}

func withAgents(record *env.Record, seated []agents.Agent) playback.Game {
	shown := playback.Game{Record: record}
	record.Agents = nil
	for _, agent := range seated {
		record.Agents, shown.Policies = append(record.Agents, agent.Name), append(shown.Policies, agent.Policy)
	}
	return shown
}
