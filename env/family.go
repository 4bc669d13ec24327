package env

import (
	"context"
	"slices"
	"strings"
)

// Family is a kind of game that a program plays, named as PREFIX:ARGUMENT.
type Family struct {
	Prefix   string // such as "exec"
	Argument string // such as "COMMAND", for listings
	About    string // one line, for listings
	// Open starts the program, registers its game, and returns that game's name. The name has the
	// prefix too, but holds no path or command.
	Open func(ctx context.Context, argument string) (name string, err error)
	// Declare registers a game by that name alone, unless it is registered, and starts nothing.
	Declare func(name string) error
	// Files, if not nil, lists those of a game's program that can be found on this machine.
	Files func(name string) []string
}

// RegisterFamily adds a kind of game.
func RegisterFamily(family Family) {
	registry.Lock()
	defer registry.Unlock()
	registry.families = append(registry.families, family)
}

// Families lists those that are registered.
func Families() []Family {
	registry.RLock()
	defer registry.RUnlock()
	return slices.Clone(registry.families)
}

// InFamily reports whether a name begins with the prefix of a [Family].
func InFamily(name string) bool {
	_, found := familyOf(name)
	return found
}

// FilesOf is [Family.Files] for any game.
func FilesOf(name string) []string {
	if family, _ := familyOf(name); family.Files != nil {
		return family.Files(name)
	}
	return nil
}

func familyOf(name string) (Family, bool) {
	for _, family := range Families() {
		if strings.HasPrefix(name, family.Prefix+":") {
			return family, true
		}
	}
	return Family{}, false
}

// CheckPlayable says why no game under these rules can start here, as when its program is missing.
func CheckPlayable(rules Rules) error {
	state := rules.NewState()
	state.Reset(0)
	return Err(state)
}

// Open is [Lookup] for a user's own words, which may name a program to run. Never give it a name
// that comes from a file or another machine.
func Open(ctx context.Context, words string) (*Game, error) {
	if family, found := familyOf(words); found {
		var err error
		if words, err = family.Open(ctx, strings.TrimPrefix(words, family.Prefix+":")); err != nil {
			return nil, err
		}
	}
	return Lookup(words)
}
