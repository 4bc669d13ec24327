package agents

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/salvo/salvo/env"
)

var registry = struct {
	sync.RWMutex
	bots      []Bot
	schemes   []Scheme
	champions map[string][]byte
	consoles  map[string]Console
	exporters map[string]Exporter
}{champions: map[string][]byte{}, consoles: map[string]Console{}, exporters: map[string]Exporter{}}

// Register adds a scripted bot. It panics if the game has one of that name.
func Register(bot Bot) {
	registry.Lock()
	defer registry.Unlock()
	if slices.ContainsFunc(registry.bots, func(b Bot) bool { return b.Game == bot.Game && b.Name == bot.Name }) {
		panic(fmt.Sprintf("agents: %s bot %q is registered twice", bot.Game, bot.Name))
	}
	bot.New = onlyFor(bot.Game, bot.Name, bot.New)
	registry.bots = append(registry.bots, bot)
}

// onlyFor spares each bot and scheme a check that the rules are of its game.
func onlyFor(game, name string, newPlayer func(env.Rules) (env.Player, error)) func(env.Rules) (env.Player, error) {
	return func(rules env.Rules) (env.Player, error) {
		if err := checkGame(game, name, rules); err != nil {
			return nil, err
		}
		return newPlayer(rules)
	}
}

// checkGame takes the empty name for any game.
func checkGame(game, name string, rules env.Rules) error {
	if given := rules.Spec().Game; game != "" && given != game {
		return fmt.Errorf("%s plays %s, not %s", name, game, given)
	}
	return nil
}

// RegisterScheme adds a kind of outside program. It panics if the prefix is
// taken for that game.
func RegisterScheme(scheme Scheme) {
	registry.Lock()
	defer registry.Unlock()
	if slices.ContainsFunc(registry.schemes, func(s Scheme) bool { return s.Game == scheme.Game && s.Prefix == scheme.Prefix }) {
		panic(fmt.Sprintf("agents: scheme %q is registered twice", scheme.Prefix))
	}
	registry.schemes = append(registry.schemes, scheme)
}

// RegisterChampion makes the contents of a policy file the game's agent
// "champion". It panics if the game has one.
func RegisterChampion(game string, file []byte) {
	registry.Lock()
	defer registry.Unlock()
	if registry.champions[game] != nil {
		panic(fmt.Sprintf("agents: the %s champion is registered twice", game))
	}
	registry.champions[game] = file
}

// RegisterConsole adds a game's protocol on standard input and output. It
// panics if the game has one.
func RegisterConsole(game string, console Console) {
	registry.Lock()
	defer registry.Unlock()
	if registry.consoles[game] != nil {
		panic(fmt.Sprintf("agents: the %s console is registered twice", game))
	}
	registry.consoles[game] = func(ctx context.Context, agent Agent, rules env.Rules, seed uint64, in io.Reader, out io.Writer) error {
		if err := checkGame(game, "this console", rules); err != nil {
			return err
		}
		return console(ctx, agent, rules, seed, in, out)
	}
}

// RegisterExporter adds a way to submit a policy to a game's contest. It panics
// if the game has one.
func RegisterExporter(game string, exporter Exporter) {
	registry.Lock()
	defer registry.Unlock()
	if registry.exporters[game] != nil {
		panic(fmt.Sprintf("agents: the %s exporter is registered twice", game))
	}
	registry.exporters[game] = exporter
}

// Bots lists a game's scripted bots in the order of their registration.
func Bots(game string) []Bot {
	registry.RLock()
	defer registry.RUnlock()
	return slices.DeleteFunc(slices.Clone(registry.bots), func(b Bot) bool { return b.Game != game })
}

// Schemes lists the kinds of outside program that can play a game.
func Schemes(game string) []Scheme {
	registry.RLock()
	defer registry.RUnlock()
	return slices.DeleteFunc(slices.Clone(registry.schemes), func(s Scheme) bool { return s.Game != "" && s.Game != game })
}

// HasChampion reports whether a trained policy is built in for a game.
func HasChampion(game string) bool { return championFile(game) != nil }

func championFile(game string) []byte {
	registry.RLock()
	defer registry.RUnlock()
	return registry.champions[game]
}

// ConsoleFor returns a game's own protocol on standard input and output, or nil.
func ConsoleFor(game string) Console {
	registry.RLock()
	defer registry.RUnlock()
	return registry.consoles[game]
}

// ExporterFor returns what packs a submission to a game's contest, or nil.
func ExporterFor(game string) Exporter {
	registry.RLock()
	defer registry.RUnlock()
	return registry.exporters[game]
}
