package agents

import (
	"fmt"
	"slices"
	"sync"

	"github.com/salvo/salvo/env"
)

var registry struct {
	sync.RWMutex
	bots    []Bot
	schemes []Scheme
}

var (
	champions byGame[[]byte]
	consoles  byGame[Console]
	exporters byGame[Exporter]
)

// byGame holds something of which a game has at most one.
type byGame[T any] struct{ all sync.Map }

func (b *byGame[T]) add(game, what string, value T) {
	if _, taken := b.all.LoadOrStore(game, value); taken {
		panic(fmt.Sprintf("agents: the %s %s is registered twice", game, what))
	}
}

// of returns the zero value for a game that has none.
func (b *byGame[T]) of(game string) T {
	stored, _ := b.all.Load(game)
	value, _ := stored.(T)
	return value
}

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

// onlyFor spares each bot and scheme a check that the rules are of its game. The empty name is any game.
func onlyFor(game, name string, newPlayer func(env.Rules) (env.Player, error)) func(env.Rules) (env.Player, error) {
	return func(rules env.Rules) (env.Player, error) {
		if given := rules.Spec().Game; game != "" && given != game {
			return nil, fmt.Errorf("%s plays %s, not %s", name, game, given)
		}
		return newPlayer(rules)
	}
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
func RegisterChampion(game string, file []byte) { champions.add(game, "champion", file) }

// RegisterConsole adds a game's protocol on standard input and output. It
// panics if the game has one.
func RegisterConsole(game string, console Console) { consoles.add(game, "console", console) }

// RegisterExporter adds a way to submit a policy to a game's contest. It panics
// if the game has one.
func RegisterExporter(game string, exporter Exporter) { exporters.add(game, "exporter", exporter) }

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
func HasChampion(game string) bool { return champions.of(game) != nil }

// ConsoleFor returns a game's own protocol on standard input and output, or nil.
func ConsoleFor(game string) Console { return consoles.of(game) }

// ExporterFor returns what packs a submission to a game's contest, or nil.
func ExporterFor(game string) Exporter { return exporters.of(game) }
