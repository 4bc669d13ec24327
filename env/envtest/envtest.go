// Package envtest holds a game and its encodings to the contract of package
// env, by playing seeded random games.
//
// One check counts the allocations of the whole process, so do not call it from
// parallel tests.
package envtest

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/salvo/salvo/env"
)

// ErrSeedIgnored means that under its default rules a game is the same for all
// seeds. It is returned only when all other checks have passed, so a game that
// has no chance in it can ignore it.
var ErrSeedIgnored = errors.New("successive episodes are all the same game: Reset ignores its seed")

// CheckGame is [Check] for a registered game's default rules, under each of its
// encodings, with and without symmetry.
func CheckGame(name string) error {
	game, err := env.Lookup(name)
	if err != nil {
		return err
	}
	if len(game.Encodings()) == 0 {
		return fmt.Errorf("%s has no encoding", name)
	}
	for _, encoding := range game.Encodings() {
		for _, symmetry := range []bool{false, true} {
			config := env.Config{Rules: game.DefaultRules(), Encoding: encoding.Name, Symmetry: symmetry}
			if err := run(config, contract...); err != nil {
				return err
			}
		}
	}
	return run(env.Config{Rules: game.DefaultRules()}, seedsMatter)
}

// Check returns the first breach of the contract that it finds under one
// config, with the seed, turn and seat. It ignores Config.MaxTurns, for which it
// tries values of its own.
func Check(config env.Config) error {
	config.MaxTurns = 0
	if err := run(config, contract...); err != nil {
		return err
	}
	game, _, _ := config.Resolve()
	return run(env.Config{Rules: game.DefaultRules()}, seedsMatter) // other rules may pin the board
}

type check struct {
	name string
	run  func(*checker)
}

var contract = []check{
	{"declaration", (*checker).checkDeclaration},
	{"random play", (*checker).playEpisodes},
	{"dirty buffers", (*checker).checkDirtyBuffers},
	{"same seed", (*checker).checkSameSeed},
	{"reuse", (*checker).checkReuse},
	{"secrets", (*checker).checkSecrets},
	{"orders", (*checker).checkOrders},
	{"credit", (*checker).checkCredit},
	{"replay", (*checker).checkReplay},
	{"faults", (*checker).checkFaults},
	{"clone", (*checker).checkClone},
	{"batch", (*checker).checkBatch},
	{"truncation", (*checker).checkTruncation},
	{"scenes", (*checker).checkScenes},
	{"fog", (*checker).checkFog},
	{"allocation", (*checker).checkAllocation},
}

var seedsMatter = check{"seeds", (*checker).checkSeedsMatter}

// checker runs the checks for one config. A check stops at the first breach by
// a panic, which is caught along with the game's own.
type checker struct {
	config   env.Config
	game     *env.Game
	encoding *env.Encoding
	spec     env.Spec
	layout   env.Layout
	episodes []*episode
	at       place
}

// place is where a check has got to. A negative turn or seat stands for none.
type place struct {
	seed       uint64
	turn, seat int
}

func (p place) String() string {
	switch {
	case p.turn < 0:
		return ""
	case p.seat < 0:
		return fmt.Sprintf("seed %d, turn %d: ", p.seed, p.turn)
	default:
		return fmt.Sprintf("seed %d, turn %d, seat %d: ", p.seed, p.turn, p.seat)
	}
}

type breach struct{ error }

func run(config env.Config, checks ...check) error {
	game, encoding, err := config.Resolve()
	if err != nil {
		return err
	}
	c := &checker{config: config, game: game, encoding: encoding, spec: config.Rules.Spec()}
	for _, check := range checks {
		if err := c.try(check.run); err != nil {
			return fmt.Errorf("%s, encoding %s, symmetry %t: %s: %v%w", game.Name, encoding.Name, config.Symmetry, check.name, c.at, err)
		}
	}
	return nil
}

func (c *checker) try(check func(*checker)) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case breach:
			err = cause.error
		default:
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	c.at = place{turn: -1, seat: -1}
	check(c)
	return nil
}

func failf(format string, args ...any) { panic(breach{fmt.Errorf(format, args...)}) }

func succeed(err error) {
	if err != nil {
		panic(breach{err})
	}
}

func must[T any](value T, err error) T {
	succeed(err)
	return value
}
