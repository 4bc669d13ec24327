package agents

import (
	"slices"
	"strings"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/settings"
)

// Check says whether the agent can play under these rules. The warning is empty unless
// it is a policy that never trained under them, as its own rules or as a variant.
func (a Agent) Check(rules env.Rules) (warning string, err error) {
	p := a.Network()
	if p == nil {
		return "", nil
	}
	if warning, err = p.Check(rules); warning != "" && a.Name == Champion && isDefaultVariant(p, rules) {
		return "", nil
	}
	return warning, err
}

// isDefaultVariant is for a champion, which trained with the default vary.rules even if its file does not list them.
func isDefaultVariant(p *policy.Policy, rules env.Rules) bool {
	game, encoding, err := env.Config{Rules: p.Rules, Encoding: p.Encoding}.Resolve()
	if err != nil {
		return false
	}
	var variants []string
	for _, setting := range encoding.Training {
		if list, found := strings.CutPrefix(setting, "vary.rules="); found {
			variants = strings.Split(list, ",")
		}
	}
	return slices.ContainsFunc(variants, func(variant string) bool {
		changes, err := settings.ParseAssignments("", append(settings.Of("", p.Rules).Assignments(), strings.Fields(variant)...))
		varied := settings.Of("", game.DefaultRules())
		return err == nil && varied.Apply(changes) == nil && len(varied.WithoutClocks().Differences(settings.Of("", rules).WithoutClocks())) == 0
	})
}
