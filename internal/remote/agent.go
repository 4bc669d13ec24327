package remote

import (
	"fmt"
	"slices"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
)

// Agent is an agent as it is sent: a policy by its file, and any other by its name.
type Agent struct {
	Name   string
	Policy []byte
}

// PackAgents also lists the outside programs among the agents.
func PackAgents(game string, all []agents.Agent) (packed []Agent, programs []string, err error) {
	for _, agent := range all {
		sent := Agent{Name: agent.Name}
		switch {
		case agent.Policy != nil:
			if sent.Policy, err = agent.Policy.Encode(); err != nil {
				return nil, nil, fmt.Errorf("%s: %w", agent.Name, err)
			}
		case agent.Outside:
			programs = append(programs, agent.Name)
		case !isBot(game, agent.Name):
			return nil, nil, fmt.Errorf("workers cannot make the agent %q: add it with agents.Register", agent.Name)
		}
		packed = append(packed, sent)
	}
	return packed, programs, nil
}

// UnpackAgents reads no file that a name points to, and opens no program that
// the host was not started with.
func (h *Host) UnpackAgents(game string, packed []Agent) ([]agents.Agent, error) {
	all := make([]agents.Agent, len(packed))
	for i, sent := range packed {
		var err error
		if all[i], err = h.unpackAgent(game, sent); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (h *Host) unpackAgent(game string, sent Agent) (agents.Agent, error) {
	if len(sent.Policy) > 0 {
		p, err := policy.Decode(sent.Policy)
		if err != nil {
			return agents.Agent{}, fmt.Errorf("%s: %w", sent.Name, err)
		}
		return agents.FromPolicy(sent.Name, p), nil
	}
	if !isBot(game, sent.Name) && !slices.Contains(h.programs, sent.Name) {
		return agents.Agent{}, fmt.Errorf("it has no %s bot %q, and runs an outside program only if started with --allow and that very name", game, sent.Name)
	}
	return agents.Find(game, sent.Name)
}

// isBot holds exactly where agents.Find would give a registered bot.
func isBot(game, name string) bool {
	bare := agents.BareName(game, name)
	return slices.ContainsFunc(agents.Bots(game), func(bot agents.Bot) bool { return bot.Name == bare })
}
