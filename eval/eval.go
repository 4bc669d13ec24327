// Package eval plays matches and tournaments, and says how sure their results
// are.
//
// The list of games is fixed before any is played. Each seed belongs to one
// table of agents, who play it once in every rotation of the seats. The games
// of a seed share their luck, so every interval counts them as one sample.
// A game that agents without chance play again counts once.
// Results do not depend on the number of workers.
package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/atomicfile"
	"github.com/salvo/salvo/internal/remote"
)

const (
	// maxAgents bounds the work of rating, which grows with the cube of the field.
	maxAgents = 256
	// gamesToAnswer is how many games an agent gets to give its first orders in.
	gamesToAnswer = 8
)

// Options describes an evaluation.
type Options struct {
	Rules env.Rules
	// Agents play at one table if there are as many as seats, and a tournament
	// if there are more. If there are fewer, the first takes one seat and the
	// others share the rest. An agent may be listed more than once.
	Agents []agents.Agent
	// Contenders, if not 0, keeps the first that many Agents apart. Each in turn
	// takes the same seat on the same seed among the same rivals, who are the rest
	// of Agents. The last contender is the control, with which the others are
	// compared. Under rules with one seat, every agent is a contender.
	Contenders int
	// Forfeits lets a contender that never gives orders lose its games, as a candidate
	// of a search should. Any other such agent is an error.
	Forfeits bool
	// Games is the length of the list. A longer list begins with the shorter.
	Games int
	// First leaves out the games before it, for a caller that has kept them itself.
	First int
	// Seed is that of the first game, and starts the series of [env.NthSeed].
	Seed uint64
	// Unpaired gives every game a seed of its own, for variety. The seats still
	// rotate, but luck no longer cancels out.
	Unpaired bool
	// Workers is the number of games played at once, or 0 for one on each core. A batched agent
	// raises it to 64.
	Workers int
	// Cluster, if not nil, plays the games in their place: it is a *cluster.Cluster.
	Cluster *remote.Cluster

	// SPRT, if not nil, ends the evaluation at its verdict. Games is then a limit.
	SPRT *SPRT
	// Folder, if not nil, keeps the games on disk.
	Folder *Folder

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
	case o.Unpaired && o.Folder != nil:
		return errors.New("a folder keeps paired games only")
	case o.First < 0 || o.First >= o.Games || o.First > 0 && o.Folder != nil:
		return fmt.Errorf("game %d cannot be the first: it must be in the list, and 0 with a folder", o.First)
	case o.Workers < 0:
		return fmt.Errorf("the number of workers is %d: use 0 for one on each core", o.Workers)
	}
	if err := o.checkContenders(spec); err != nil {
		return err
	}
	for _, agent := range o.Agents {
		if agent.NewPlayer == nil {
			return fmt.Errorf("agent %q cannot make players: get it from agents.Find", agent.Name)
		}
	}
	if least := o.schedule().gamesToSeatAll(); o.Games < least {
		return fmt.Errorf("%d games cannot seat all %d agents: play at least %d", o.Games, len(o.Agents), least)
	}
	if o.SPRT != nil {
		return o.SPRT.check(cmp.Or(o.Contenders, len(o.Agents)), spec.Seats)
	}
	return nil
}

func (o Options) checkContenders(spec env.Spec) error {
	switch rivals := len(o.Agents) - o.Contenders; {
	case o.Contenders == 0:
	case o.Contenders < 0 || rivals < 0:
		return fmt.Errorf("%d of %d agents cannot be contenders", o.Contenders, len(o.Agents))
	case o.Unpaired:
		return errors.New("contenders play paired games only")
	case spec.Seats == 1 && rivals > 0:
		return errors.New("these rules have 1 seat, so there is no room for rivals: leave them out")
	case spec.Seats > 1 && rivals == 0:
		return fmt.Errorf("%s has %d seats: name rivals to play against", spec.Game, spec.Seats)
	}
	return nil
}

func (o Options) needsRecords() bool {
	return o.Record || o.Folder != nil && o.Folder.KeepReplay != nil
}

func (o Options) hasProgram(game Game) bool {
	return o.Rules.Spec().Outside || slices.ContainsFunc(game.Seats, func(s Seat) bool { return o.Agents[s.Agent].Outside })
}

// startsAfresh reports whether the games in the Folder are set aside, not resumed.
func (o Options) startsAfresh() bool {
	return !o.Folder.Resume && agents.MayChange(o.Rules, o.Agents)
}

func (o Options) schedule() schedule {
	return schedule{agents: len(o.Agents), apart: o.Contenders, seats: o.Rules.Spec().Seats, seed: o.Seed, unpaired: o.Unpaired}
}

func (o Options) workers() int {
	const batch = 64
	cores := cmp.Or(o.Workers, runtime.GOMAXPROCS(0))
	isTimed := func(a agents.Agent) bool { return a.Outside && !a.Batched }
	if slices.ContainsFunc(o.Agents, func(a agents.Agent) bool { return a.Batched }) && !slices.ContainsFunc(o.Agents, isTimed) {
		return max(cores, batch)
	}
	return cores
}

// Run plays the games under exactly the rules given: see [VaryOpenings]. Every player
// that it makes is closed before it returns. An agent that gives no orders in any game
// is an error. If the context ends first, or the folder cannot take the result, Run
// returns the result so far with that error.
func Run(ctx context.Context, options Options) (result *Result, err error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	r := &run{options: options, tally: newTally(options)}
	if options.Folder != nil {
		if r.archive, err = openArchive(options); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, r.archive.close()) }()
		if err := r.archive.read(ctx, r.count); err != nil && !errors.Is(err, errEnough) {
			return nil, err
		}
	}
	if !r.tally.finished() && r.tally.games < options.Games {
		err = options.play(ctx, options.First+r.tally.games, r.keep)
	}
	if err != nil && !errors.Is(err, ctx.Err()) {
		return nil, err
	}
	if silent := r.tally.checkPlayed(1); silent != nil {
		return nil, errors.Join(err, silent)
	}
	result = r.tally.result()
	result.EarlierGames = r.earlier
	if err == nil && r.archive != nil {
		err = atomicfile.WriteJSON(r.archive.file(resultFile), result)
	}
	return result, err
}

type run struct {
	options Options
	tally   *tally
	archive *archive // nil without a Folder
	earlier int      // see Result.EarlierGames
}

func (r *run) keep(game Game, files []attachment) error {
	if r.archive != nil {
		if err := r.archive.add(game, files); err != nil {
			return err
		}
	}
	return r.count(game)
}

func (r *run) count(game Game) error {
	r.tally.add(game)
	if game.Resumed && r.options.hasProgram(game) {
		r.earlier++
	}
	if r.options.OnGame != nil {
		if err := r.options.OnGame(game); err != nil {
			return err
		}
	}
	if r.tally.finished() {
		return errEnough
	}
	return r.tally.checkPlayed(gamesToAnswer)
}
