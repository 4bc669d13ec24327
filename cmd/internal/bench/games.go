package bench

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/eval"
	"github.com/salvo/salvo/internal/rng"
)

// Games are prepared until they hold this many turns, each counting one more
// for its start.
const (
	turnsOfBots   = 2000
	turnsOfChance = 500
)

// script is a game whose moves were made ready beforehand.
type script[Turn any] struct {
	seed  uint64
	turns []Turn
}

// rulesAlone replays games between the bots, setting up each board included.
func rulesAlone(config env.Config) measurer {
	return func(ctx context.Context, least budget) (int, time.Duration, error) {
		records, err := sampleGames(ctx, config)
		if err != nil {
			return 0, 0, err
		}
		scripts, turns := make([]script[[]env.Orders], len(records)), 0
		for i, record := range records {
			scripts[i].seed = record.Seed
			for turn := range record.Turns {
				orders, err := record.Orders(turn)
				if err != nil {
					return 0, 0, err
				}
				scripts[i].turns = append(scripts[i].turns, orders)
				if slices.ContainsFunc(orders, func(o env.Orders) bool { return o != nil }) {
					turns++ // a game may run on with nobody left, and such turns would flatter it
				}
			}
		}
		state := config.Rules.NewState()
		return repeat(ctx, least, func() (int, error) {
			for _, game := range scripts {
				state.Reset(game.seed)
				for _, orders := range game.turns {
					state.Step(orders)
				}
				if !state.Over() {
					return 0, errors.New("the same seed and orders gave another game")
				}
			}
			return turns, nil
		})
	}
}

// sampleGames falls back on random actions for a game that has no bots.
func sampleGames(ctx context.Context, config env.Config) ([]*env.Record, error) {
	var records []*env.Record
	options := eval.Options{Rules: config.Rules, Games: math.MaxInt32, Seed: firstSeed, Workers: 1, Record: true}
	for _, bot := range agents.Bots(config.Rules.Spec().Game) {
		options.Agents = append(options.Agents, agents.Agent{Name: bot.Name, NewPlayer: bot.New})
	}
	switch len(options.Agents) {
	case 0:
		config.MaxTurns = 0
		_, records, err := playByChance(config)
		return records, err
	case 1:
		options.Agents = append(options.Agents, options.Agents[0])
	}
	turns := 0
	options.OnGame = func(game eval.Game) error {
		records = append(records, game.Record)
		if turns += 1 + game.Turns; turns >= turnsOfBots {
			return errEnough
		}
		return nil
	}
	if _, err := eval.Run(ctx, options); !errors.Is(err, errEnough) {
		return nil, err
	}
	return records, nil
}

// envSteps replays random legal actions, so that choosing them is not counted.
func envSteps(config env.Config) measurer {
	return func(ctx context.Context, least budget) (int, time.Duration, error) {
		scripts, _, err := playByChance(config)
		if err != nil {
			return 0, 0, err
		}
		e, err := env.New(config, nil)
		if err != nil {
			return 0, 0, err
		}
		return repeat(ctx, least, func() (steps int, err error) {
			for _, game := range scripts {
				e.Reset(game.seed)
				for _, actions := range game.turns {
					for _, acting := range e.Buffers().Acting {
						if acting {
							steps++
						}
					}
					if err := e.Step(actions); err != nil {
						return 0, err
					}
				}
			}
			return steps, nil
		})
	}
}

func playByChance(config env.Config) (scripts []script[[]int32], records []*env.Record, err error) {
	e, err := env.New(config, nil)
	if err != nil {
		return nil, nil, err
	}
	e.SetRecording(true)
	stream := rng.New(firstSeed)
	for turns := 0; turns < turnsOfChance; turns += 1 + e.Turn() {
		game := script[[]int32]{seed: seedOf(len(scripts))}
		for e.Reset(game.seed); !e.Done(); {
			actions := legalActions(e.Buffers(), &stream)
			if err := e.Step(actions); err != nil {
				return nil, nil, err
			}
			game.turns = append(game.turns, actions)
		}
		scripts, records = append(scripts, game), append(records, e.Record())
	}
	return scripts, records, nil
}

func legalActions(out *env.Buffers, stream *rng.Stream) []int32 {
	choices, actions := out.Layout.Actions, make([]int32, out.Rows()*out.Layout.Units)
	for unit := range actions {
		seen := 0
		for action, legal := range out.Mask[unit*choices : (unit+1)*choices] {
			if !legal {
				continue
			}
			if seen++; stream.IntN(seen) == 0 {
				actions[unit] = int32(action)
			}
		}
	}
	return actions
}

// selfPlay counts a bot's moves in whole games against itself, rules included.
// It does not use env.Play, whose timing of each move can outweigh the move.
func selfPlay(rules env.Rules, bot agents.Bot) measurer {
	return func(ctx context.Context, least budget) (count int, used time.Duration, err error) {
		players := make([]env.Player, rules.Spec().Seats)
		for seat := range players {
			if players[seat], err = bot.New(rules); err != nil {
				return 0, 0, err
			}
			defer func() { err = errors.Join(err, env.ClosePlayer(players[seat])) }()
		}
		state, orders, games := rules.NewState(), make([]env.Orders, len(players)), 0
		return repeat(ctx, least, func() (steps int, err error) {
			state.Reset(seedOf(games))
			for seat, player := range players {
				player.Reset(env.SeatSeed(seedOf(games), seat))
			}
			for games++; !state.Over(); state.Step(orders) {
				clear(orders)
				for seat, player := range players {
					if !env.ToMove(state, seat) {
						continue
					}
					if orders[seat], err = player.Act(ctx, state.View(seat)); err != nil {
						return 0, err
					}
					steps++
				}
			}
			return steps, env.Err(state)
		})
	}
}
