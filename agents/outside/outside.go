// Package outside registers the games that a program of the user's plays: openspiel:NAME, py:FILE
// and exec:COMMAND, each with the bot "random".
//
// Files know such a game by a name that holds no path or command, so that no file can make salvo
// run anything. Only [env.Open] takes a command.
package outside

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/internal/host"
	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/outside"
)

// kind is a family of games.
type kind struct {
	env.Family
	// start runs the program for an argument that was given in a folder.
	start func(argument, folder string) (*host.Stream, error)
	// name is that of the game, without the prefix.
	name func(argument, own string) string
	// isData says that a name is enough to start the program, and can make it run nothing else.
	isData bool
}

func init() {
	register(kind{
		Family: env.Family{Prefix: "openspiel", Argument: "NAME", About: "an OpenSpiel game, with any parameters, as in openspiel:go(board_size=7)"},
		start:  adapter("openspiel_game"), name: func(argument, _ string) string { return argument }, isData: true,
	})
	register(kind{
		Family: env.Family{Prefix: "py", Argument: "FILE", About: "a Python file or module whose parallel_env() or env() makes a PettingZoo environment"},
		start:  adapter("pettingzoo_game"), name: func(argument, _ string) string { return filepath.Base(argument) },
	})
	register(kind{
		Family: env.Family{Prefix: "exec", Argument: "COMMAND", About: "a program in any language that steps a batch of games"},
		start:  startCommand, name: func(_, own string) string { return own },
	})
}

func adapter(module string) func(argument, folder string) (*host.Stream, error) {
	return func(argument, folder string) (*host.Stream, error) {
		return host.Hosted{Modules: []string{"pipes", "games", module}, Arguments: []string{argument}, Folder: folder}.Start()
	}
}

func startCommand(line, folder string) (*host.Stream, error) {
	command, err := host.ParseIn(folder, line)
	if err != nil {
		return nil, err
	}
	return command.StartStream()
}

func register(k kind) {
	k.Open, k.Declare, k.Files = k.open, k.declare, k.files
	env.RegisterFamily(k.Family)
}

func (k kind) launcher(words given) game.Launcher {
	return func() (game.Program, error) {
		stream, err := k.start(words.Argument, words.Folder)
		if fault, ok := errors.AsType[*env.Fault](err); ok {
			err = errors.New(fault.Detail) // or it would count against a player
		}
		return stream, err
	}
}

func (k kind) open(ctx context.Context, argument string) (string, error) {
	if argument == "" {
		return "", fmt.Errorf("name the game, as in %s:%s", k.Prefix, k.Argument)
	}
	folder, err := os.Getwd()
	if err != nil {
		return "", err
	}
	words := given{argument, folder}
	// A command runs a file of this folder only with a path, which no game's name has.
	if _, err := os.Stat(argument); !k.isData && (err != nil || k.Prefix == "exec") {
		if earlier, err := recall(k.Prefix + ":" + argument); err == nil { // salvo prints such names in its hints
			words = earlier
		}
	}
	name, isNew, err := game.Open(ctx, k.launcher(words), func(own string) string { return k.Prefix + ":" + k.name(words.Argument, own) })
	if isNew {
		addRandom(name)
	}
	switch {
	case err != nil && name == "":
		return "", fmt.Errorf("%s:%s cannot be played: %w", k.Prefix, argument, err)
	case err == nil && !k.isData:
		opened.Store(name, words)
		remember(name, words)
	}
	return name, err
}

// opened has the words of each game that this process has opened, by its name.
var opened sync.Map

func (k kind) files(name string) []string {
	words, err := recall(name)
	if own, found := opened.Load(name); found {
		words = own.(given)
	} else if err != nil {
		return nil
	}
	if k.Prefix == "py" {
		words.Argument = host.ModulePath(words.Folder, words.Argument)
	}
	return host.Files(words.Folder, words.Argument)
}

func (k kind) declare(name string) error {
	const longest = 1000
	if len(name) > longest {
		return fmt.Errorf("the name of a game has %d bytes, and the limit is %d", len(name), longest)
	}
	isNew := game.Declare(name, func() (_ game.Program, err error) {
		words := given{Argument: strings.TrimPrefix(name, k.Prefix+":")}
		if !k.isData {
			if words, err = recall(name); err != nil {
				return nil, fmt.Errorf("%w. Name the game on the command line, as in 'salvo list %s:%s', or give a worker --game", err, k.Prefix, k.Argument)
			}
		}
		return k.launcher(words)()
	})
	if isNew {
		addRandom(name)
	}
	return nil
}

func addRandom(name string) {
	agents.Register(agents.Bot{
		Game: name, Name: "random", About: "draws among the legal actions evenly",
		New: func(env.Rules) (env.Player, error) { return &game.Random{}, nil },
	})
}
