package env

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/salvo/salvo/internal/suggest"
)

var registry = struct {
	sync.RWMutex
	games     map[string]*Game
	encodings map[string][]*Encoding
	terms     map[string][]addedTerm
	families  []Family
}{games: map[string]*Game{}, encodings: map[string][]*Encoding{}, terms: map[string][]addedTerm{}}

// Register adds a game with its encodings, of which the first is the default.
// It panics if the name is taken.
func Register(game Game, encodings ...Encoding) {
	registry.Lock()
	_, taken := registry.games[game.Name]
	if !taken {
		registry.games[game.Name] = &game
	}
	registry.Unlock()
	if taken {
		panic(fmt.Sprintf("env: game %q is registered twice", game.Name))
	}
	for _, encoding := range encodings {
		RegisterEncoding(game.Name, encoding)
	}
}

// RegisterEncoding adds an encoding to a registered game. It panics if there is
// no such game, or if the name is taken.
func RegisterEncoding(game string, encoding Encoding) {
	registry.Lock()
	defer registry.Unlock()
	if registry.games[game] == nil {
		panic(fmt.Sprintf("env: encoding %q is for game %q, which is not registered", encoding.Name, game))
	}
	if slices.ContainsFunc(registry.encodings[game], func(e *Encoding) bool { return e.Name == encoding.Name }) {
		panic(fmt.Sprintf("env: encoding %q of %s is registered twice", encoding.Name, game))
	}
	unchecked := encoding.New
	encoding.New = func(rules Rules, options EncoderOptions) (Encoder, error) {
		if given := rules.Spec().Game; given != game {
			return nil, fmt.Errorf("the encoding %s is for %s, not for %s", encoding.Name, game, given)
		}
		return unchecked(rules, options)
	}
	registry.encodings[game] = append(registry.encodings[game], &encoding)
}

// Names lists the registered games in alphabetical order, but for those of a [Family].
func Names() []string {
	registry.RLock()
	names := slices.Sorted(maps.Keys(registry.games))
	registry.RUnlock()
	return slices.DeleteFunc(names, InFamily)
}

// Lookup finds a game by the name that it has in files. It starts no program: see [Open].
func Lookup(name string) (*Game, error) {
	if game := registered(name); game != nil {
		return game, nil
	}
	if family, found := familyOf(name); found {
		if err := family.Declare(name); err != nil {
			return nil, err
		}
		return registered(name), nil
	}
	if strings.HasSuffix(name, ".py") && InFamily("py:"+name) {
		return nil, fmt.Errorf("unknown game %q: give a Python file as py:%s", name, name)
	}
	names := Names()
	for _, family := range Families() {
		names = append(names, family.Prefix+":"+family.Argument)
	}
	return nil, suggest.Unknown("game", name, names)
}

func registered(name string) *Game {
	registry.RLock()
	defer registry.RUnlock()
	return registry.games[name]
}

// Encodings lists the game's encodings, the default first.
func (g *Game) Encodings() []*Encoding {
	registry.RLock()
	defer registry.RUnlock()
	return slices.Clone(registry.encodings[g.Name])
}

// Encoding finds one of the game's encodings. The empty name gives the default.
func (g *Game) Encoding(name string) (*Encoding, error) {
	var names []string
	for _, encoding := range g.Encodings() {
		if encoding.Name == name || name == "" {
			return encoding, nil
		}
		names = append(names, encoding.Name)
	}
	return nil, suggest.Unknown(g.Name+" encoding", name, names)
}
