package agents

import (
	"fmt"
	"slices"

	"github.com/salvo/salvo/agents/policy"
)

// Packed is an agent as it is sent: a policy by its file, and any other by its name.
type Packed struct {
	Name   string
	Policy []byte
}

// Pack also lists the outside programs among the agents.
func Pack(game string, all []Agent) (packed []Packed, programs []string, err error) {
	for _, agent := range all {
		sent := Packed{Name: agent.Name}
		switch _, isBot := botOf(game, agent.Name); {
		case agent.Network() != nil:
			if sent.Policy, err = agent.Network().Encode(); err != nil {
				return nil, nil, fmt.Errorf("%s: %w", agent.Name, err)
			}
		case agent.Outside:
			programs = append(programs, agent.Name)
		case !isBot:
			return nil, nil, fmt.Errorf("workers cannot make the agent %q: add it with agents.Register", agent.Name)
		}
		packed = append(packed, sent)
	}
	return packed, programs, nil
}

// Unpack reads no file that a name points to, and opens no program that
// is not among the allowed.
func Unpack(game string, packed []Packed, allowed []string) ([]Agent, error) {
	all := make([]Agent, len(packed))
	for i, sent := range packed {
		var err error
		if all[i], err = unpack(game, sent, allowed); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func unpack(game string, sent Packed, allowed []string) (Agent, error) {
	if len(sent.Policy) > 0 {
		p, err := policy.Decode(sent.Policy)
		if err != nil {
			return Agent{}, fmt.Errorf("%s: %w", sent.Name, err)
		}
		return WithNetwork(sent.Name, p)
	}
	if _, isBot := botOf(game, sent.Name); !isBot && !slices.Contains(allowed, sent.Name) {
		return Agent{}, fmt.Errorf("it has no %s bot %q, and runs an outside program only if started with --allow and that very name", game, sent.Name)
	}
	return Find(game, sent.Name)
}
