// Package eval plays matches and tournaments, and says how sure their results
// are.
//
// The list of games is fixed before any is played. Each seed belongs to one
// table of agents, who play it once in every rotation of the seats. The games
// of a seed share their luck, so every interval counts them as one sample.
// Results do not depend on the number of workers.
package eval

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
)

// maxAgents bounds the work of rating, which grows with the cube of the field.
const maxAgents = 256

// Options describes an evaluation.
type Options struct {
	Rules env.Rules
	// Agents play at one table if there are as many as seats, and a tournament
	// if there are more. If there are fewer, the first takes one seat and the
	// others share the rest. An agent may be listed more than once.
	Agents []agents.Agent
	// Games is the length of the list. A longer list begins with the shorter.
	Games int
	// Seed is that of the first game, and starts the series of [env.NthSeed].
	Seed uint64
	// Workers is the number of games played at once, or 0 for one on each core.
	Workers int

	// Record fills in Game.Record.
	Record bool
	// OnGame, if not nil, gets each game in the order of the list, on the
	// goroutine that called Run. It may keep the game. An error stops the run.
	OnGame func(Game) error
}

// Check reports what is wrong with the options, without playing.
func (o Options) Check() error {
	if o.Rules == nil {
		return errors.New("the evaluation has no rules: start from env.DefaultConfig")
	}
	if err := env.CheckRules(o.Rules); err != nil {
		return err
	}
	spec := o.Rules.Spec()
	switch {
	case len(o.Agents) == 0:
		return errors.New("the evaluation has no agents")
	case len(o.Agents) == 1 && spec.Seats > 1:
		return fmt.Errorf("%s has %d seats: name an opponent too, or the same agent twice", spec.Game, spec.Seats)
	case len(o.Agents) > maxAgents:
		return fmt.Errorf("%d agents are too many: the limit is %d", len(o.Agents), maxAgents)
	case o.Games < 1:
		return fmt.Errorf("the number of games is %d, and must be at least 1", o.Games)
	case o.Workers < 0:
		return fmt.Errorf("the number of workers is %d: use 0 for one on each core", o.Workers)
	}
	for _, agent := range o.Agents {
		if agent.NewPlayer == nil {
			return fmt.Errorf("agent %q cannot make players: get it from agents.Find", agent.Name)
		}
	}
	if least := o.schedule().gamesToSeatAll(); o.Games < least {
		return fmt.Errorf("%d games cannot seat all %d agents: play at least %d", o.Games, len(o.Agents), least)
	}
	return nil
}

func (o Options) schedule() schedule {
	return schedule{agents: len(o.Agents), seats: o.Rules.Spec().Seats, seed: o.Seed}
}

func (o Options) workers() int {
	if o.Workers == 0 {
		return runtime.GOMAXPROCS(0)
	}
	return o.Workers
}

// Run plays the games. Every player that it makes is closed before it returns.
// If the context ends first, it returns the result so far with the context's
// error.
func Run(ctx context.Context, options Options) (*Result, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	tally := newTally(options)
	err := playInOrder(ctx, options, 0, func(game Game) error {
		tally.add(game)
		if options.OnGame == nil {
			return nil
		}
		return options.OnGame(game)
	})
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	return tally.result(), err
}
