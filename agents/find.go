package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/suggest"
)

// Champion is the name of the trained policy that is built in for a game.
const Champion = "champion"

// RunPolicy is the file that stands for a run folder as an agent.
const RunPolicy = "policy.safetensors"

// Find looks up an agent for a game. The name is that of a bot, "champion",
// PREFIX:ARGUMENT for an outside program, or the path of a policy file or run
// folder. Names come before paths: write ./hunter for a folder called hunter.
func Find(game, name string) (Agent, error) {
	if _, err := env.Lookup(game); err != nil {
		return Agent{}, err
	}
	var valid []string
	for _, bot := range Bots(game) {
		if bot.Name == name {
			return Agent{Name: name, NewPlayer: bot.New}, nil
		}
		valid = append(valid, bot.Name)
	}
	if file := championFile(game); file != nil {
		if name == Champion {
			return findChampion(game, file)
		}
		valid = append(valid, Champion)
	}
	for _, scheme := range Schemes(game) {
		if argument, ok := strings.CutPrefix(name, scheme.Prefix+":"); ok {
			newPlayer, err := scheme.Open(argument)
			if err != nil {
				return Agent{}, fmt.Errorf("agent %q: %w", name, err)
			}
			return Agent{Name: name, NewPlayer: newPlayer, Outside: true}, nil
		}
		valid = append(valid, scheme.Prefix+":"+scheme.Argument)
	}
	if info, err := os.Stat(name); err == nil {
		return findPolicy(game, name, info.IsDir())
	}
	return Agent{}, fmt.Errorf("%w, or the path of a policy file or run folder", suggest.Unknown(game+" agent", name, valid))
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
		path = filepath.Join(name, RunPolicy)
	}
	p, err := policy.Load(path)
	if err != nil {
		return Agent{}, err
	}
	if trained := p.Rules.Spec().Game; trained != game {
		return Agent{}, fmt.Errorf("%s is a policy for %s, not for %s", path, trained, game)
	}
	return FromPolicy(name, p), nil
}
