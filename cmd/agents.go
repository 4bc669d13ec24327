package cmd

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/cmd/internal/viewer/human"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/settings"
	"github.com/salvo/salvo/internal/suggest"
)

// findAgents looks up agents by name, and warns of policies that were trained
// under other rules.
func findAgents(c *cobra.Command, rules env.Rules, names ...string) ([]agents.Agent, error) {
	found, known := make([]agents.Agent, len(names)), map[string]agents.Agent{}
	for i, name := range names {
		if _, seen := known[name]; !seen {
			agent, err := findAgent(c, rules, name)
			if err != nil {
				return nil, err
			}
			known[name] = agent
		}
		found[i] = known[name]
	}
	return found, nil
}

func expandAgents(game string, names []string) ([]string, error) {
	names, err := agents.Expand(game, names)
	if errors.Is(err, suggest.ErrUnknown) {
		err = wrongCall(err)
	}
	return names, err
}

// expandRivals reads the lists of --against.
func expandRivals(game string, lists []string) ([]string, error) {
	var names []string
	for _, list := range lists {
		listed := []string{list}
		if !fileExists(list) {
			listed = settings.SplitCommas(list)
		}
		if len(listed) == 0 {
			return nil, wrongCallf("--against needs the names of rivals, as in --against X,Y,Z")
		}
		names = append(names, listed...)
	}
	return expandAgents(game, names)
}

// noteOpponentsMet says which scores are against a training opponent, as those
// flatter a policy.
func noteOpponentsMet(c *cobra.Command, players []agents.Agent) {
	said := map[string]bool{}
	for _, learned := range players {
		for _, rival := range players {
			if learned.Policy == nil {
				break
			}
			name := agents.BareName(learned.Policy.Rules.Spec().Game, rival.Name)
			note := fmt.Sprintf("note: %s met %s in training\n", cellText(learned.Name), name)
			if slices.Contains(learned.Policy.Opponents, name) && !said[note] {
				said[note] = true
				fmt.Fprint(c.ErrOrStderr(), note)
			}
		}
	}
}

func findAgent(c *cobra.Command, rules env.Rules, name string) (agents.Agent, error) {
	agent, err := lookUpAgent(rules.Spec().Game, name)
	if err != nil {
		return agent, err
	}
	return agent, checkAgent(c, rules, agent)
}

func lookUpAgent(game, name string) (agents.Agent, error) {
	if _, err := env.Lookup(game); err != nil {
		return agents.Agent{}, wrongCall(err)
	}
	agent, err := agents.Find(game, name)
	if errors.Is(err, suggest.ErrUnknown) && name == human.Name {
		err = wrongCallf("a person plays only in the browser: salvo view %s %s AGENT", game, human.Name)
	} else if errors.Is(err, suggest.ErrUnknown) && !fileExists(name) {
		err = wrongCall(err)
	}
	return agent, err
}

func checkAgent(c *cobra.Command, rules env.Rules, agent agents.Agent) error {
	warning, err := agent.Check(rules)
	if err != nil {
		return fmt.Errorf("%s: %w", agent.Name, err)
	}
	if warning != "" {
		warnf(c, "%s: %s", agent.Name, warning)
	}
	return nil
}
