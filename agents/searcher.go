package agents

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/agents/search"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/suggest"
)

// SearchPrefix begins the name of a policy that searches in play.
const SearchPrefix = "search:"

var positionsParameter = Parameter{
	Name: "positions", About: "positions to visit for each move", Default: search.DefaultPositions, Low: 1, High: search.MostPositions, Whole: true,
}

// Network is the agent's policy, or else the one that guides its search, or else nil.
func (a Agent) Network() *policy.Policy { return cmp.Or(a.Policy, a.guide) }

// WithNetwork is the agent of a name whose [Agent.Network] has been kept. It reads no file.
func WithNetwork(name string, p *policy.Policy) (Agent, error) {
	if !strings.HasPrefix(name, SearchPrefix) {
		return FromPolicy(name, p), nil
	}
	parsed, err := ParseName(p.Rules.Spec().Game, name)
	if err != nil {
		return Agent{}, err
	}
	positions, err := strconv.ParseFloat(cmp.Or(parsed.Parameters[0].Value, strconv.Itoa(search.DefaultPositions)), 64)
	if err != nil || positions != math.Floor(positions) || positions < 1 || positions > search.MostPositions {
		return Agent{}, misnamed(name, fmt.Errorf("positions must be a whole number from 1 to %d", search.MostPositions))
	}
	if err := search.Check(p, p.Rules); err != nil {
		return Agent{}, misnamed(name, err)
	}
	newPlayer := func(rules env.Rules) (env.Player, error) { return search.NewPlayer(p, rules, int(positions)) }
	return Agent{Name: name, NewPlayer: onlyFor(p.Rules.Spec().Game, name, newPlayer), guide: p}, nil
}

func findSearcher(game, name string, parsed Name) (Agent, error) {
	guide, err := Find(game, strings.TrimPrefix(parsed.Bare, SearchPrefix))
	if err != nil && !errors.Is(err, suggest.ErrUnknown) {
		return Agent{}, err
	}
	if guide.Policy == nil {
		return Agent{}, misnamed(name, errors.New("only a policy can guide a search: name champion, a policy file or a run folder, as in search:champion:positions=1000"))
	}
	return WithNetwork(name, guide.Policy)
}

func splitSearcherName(name string) (parsed Name, values string) {
	parsed = Name{Bare: name, Parameters: []Parameter{positionsParameter}}
	if at := valuesStart.FindStringIndex(name[len(SearchPrefix):]); at != nil {
		parsed.Bare, values = name[:len(SearchPrefix)+at[0]], name[len(SearchPrefix)+at[0]:]
	}
	return parsed, values
}
