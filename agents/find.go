package agents

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/salvo/salvo/agents/internal/host"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/printable"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/internal/suggest"
)

// Champion is the name of the trained policy that is built in for a game.
const Champion = "champion"

// RunPolicy is the file that stands for a run folder as an agent.
const RunPolicy = runfolder.Policy

// Find looks up an agent for a game. The name is that of a bot, "champion",
// PREFIX:ARGUMENT for an outside program, or the path of a policy file or run
// folder; search: may stand before a policy. Names come before paths: write ./hunter for a folder called hunter.
// A bot or an outside program may be followed by values: see [Name].
func Find(game, name string) (Agent, error) {
	if _, err := env.Lookup(game); err != nil {
		return Agent{}, err
	}
	parsed, err := ParseName(game, name)
	if err != nil {
		return Agent{}, err
	}
	if bot, found := botOf(game, name); found {
		return findBot(bot, name, parsed)
	}
	if file := champions.of(game); file != nil && name == Champion {
		return findChampion(game, file)
	}
	if strings.HasPrefix(name, SearchPrefix) {
		return findSearcher(game, name, parsed)
	}
	if scheme, found := schemeOf(game, name); found {
		return findProgram(scheme, name, parsed)
	}
	if info, err := os.Stat(name); err == nil {
		return findPolicy(game, name, info.IsDir())
	}
	if at := valuesStart.FindStringIndex(name); at != nil && onlyValues.MatchString(name[at[0]:]) {
		if _, err := Find(game, name[:at[0]]); err != nil {
			return Agent{}, err
		}
		return Agent{}, misnamed(name, errors.New("a policy has no parameters"))
	}
	if _, isPolicy := runfolder.CutPolicyExtension(name); isPolicy || strings.ContainsAny(name, `/\`) && !strings.Contains(name, ":") {
		return Agent{}, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	return Agent{}, fmt.Errorf("%w, or the path of a policy file or run folder", suggest.Unknown(game+" agent", name, validNames(game)))
}

// FindPolicy is [Find] for an agent that has a network. The game may be empty, unless the name is "champion".
func FindPolicy(game, name string) (*policy.Policy, error) {
	games := []string{game}
	if game == "" {
		games = slices.DeleteFunc(env.Names(), func(game string) bool { return !IsRegistered(game, name) })
	}
	switch {
	case len(games) == 0 && name == Champion && !exists(name):
		return nil, nameError{errors.New("no game has a champion: name a policy file or a run folder")}
	case len(games) == 0:
		if info, err := os.Stat(name); err == nil && info.IsDir() {
			name = runfolder.PolicyPath(name)
		}
		return policy.Load(name)
	case len(games) > 1 && name == Champion:
		return nil, nameError{fmt.Errorf("name the game of the champion: one of %s", strings.Join(games, ", "))}
	}
	agent, err := Find(games[0], name)
	if err == nil && agent.Policy == nil {
		err = nameError{fmt.Errorf("%s has no network: name champion, a policy file or a run folder", printable.Text(name))}
	}
	return agent.Policy, err
}

// botOf finds the bot that a name begins with, whatever values follow.
func botOf(game, name string) (found Bot, ok bool) {
	for _, bot := range Bots(game) {
		if strings.HasPrefix(name+":", bot.Name+":") && len(bot.Name) >= len(found.Name) {
			found, ok = bot, true
		}
	}
	return found, ok
}

func schemeOf(game, name string) (Scheme, bool) {
	for _, scheme := range Schemes(game) {
		if strings.HasPrefix(name, scheme.Prefix+":") {
			return scheme, true
		}
	}
	return Scheme{}, false
}

func validNames(game string) []string {
	var valid []string
	for _, bot := range Bots(game) {
		valid = append(valid, bot.Name)
	}
	if HasChampion(game) {
		valid = append(valid, Champion)
	}
	return append(valid, schemeNames(game)...)
}

func schemeNames(game string) (names []string) {
	for _, scheme := range Schemes(game) {
		names = append(names, scheme.Prefix+":"+scheme.Argument)
	}
	return names
}

func findBot(bot Bot, name string, parsed Name) (Agent, error) {
	if name == bot.Name {
		return Agent{Name: name, NewPlayer: bot.New}, nil
	}
	newPlayer, err := bot.configure(parsed.Parameters)
	if err != nil {
		return Agent{}, misnamed(name, err)
	}
	return Agent{Name: name, NewPlayer: onlyFor(bot.Game, name, newPlayer)}, nil
}

func findProgram(scheme Scheme, name string, parsed Name) (Agent, error) {
	filled, err := parsed.filled()
	if err != nil {
		return Agent{}, misnamed(name, err)
	}
	argument := strings.TrimPrefix(filled, scheme.Prefix+":")
	newPlayer, err := scheme.Open(argument)
	if err != nil {
		return Agent{}, fmt.Errorf("agent %q: %w", name, err)
	}
	if scheme.Batched { // its argument is MODULE:NAME
		argument = host.ModulePath("", argument[:max(strings.LastIndexByte(argument, ':'), 0)])
	}
	checked := &program{name: name, start: onlyFor(scheme.Game, name, newPlayer)}
	return Agent{Name: name, NewPlayer: checked.newPlayer, Outside: true, Batched: scheme.Batched, argument: argument, untried: checked.start}, nil
}

func findChampion(game string, file []byte) (Agent, error) {
	p, err := policy.Decode(file)
	if err != nil {
		return Agent{}, fmt.Errorf("the %s champion: %w", game, err)
	}
	return FromPolicy(Champion, p), nil
}

func findPolicy(game, name string, isRun bool) (Agent, error) {
	path := name
	if isRun {
		path = runfolder.PolicyPath(name)
	}
	p, err := policy.Load(path)
	if isRun && errors.Is(err, fs.ErrNotExist) {
		if runs, _ := fs.Glob(os.DirFS(name), "*/"+RunPolicy); len(runs) > 0 {
			err = fmt.Errorf("%s is a folder of runs: name one, such as %s", name, filepath.Join(name, filepath.Dir(runs[0])))
		}
	}
	if _, named := runfolder.CutPolicyExtension(path); err != nil && !named && len(Schemes(game)) > 0 {
		err = fmt.Errorf("%w. A program needs a prefix: %s", err, strings.Join(schemeNames(game), " or "))
	}
	if err != nil {
		return Agent{}, err
	}
	if trained := p.Rules.Spec().Game; trained != game {
		return Agent{}, fmt.Errorf("%s is a policy for %s, not for %s", path, trained, game)
	}
	return FromPolicy(name, p), nil
}
