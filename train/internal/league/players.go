package league

import (
	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
)

// idlePlayers holds players between games, as they may be costly to make.
type idlePlayers map[playerKind][]env.Player

type playerKind struct {
	agent *agents.Agent
	rules env.Rules
}

func (p idlePlayers) take(agent *agents.Agent, rules env.Rules) (env.Player, error) {
	kind := playerKind{agent, rules}
	waiting := p[kind]
	if len(waiting) == 0 {
		return agent.NewPlayer(rules)
	}
	p[kind] = waiting[:len(waiting)-1]
	return waiting[len(waiting)-1], nil
}

func (p idlePlayers) put(agent *agents.Agent, rules env.Rules, player env.Player) {
	kind := playerKind{agent, rules}
	p[kind] = append(p[kind], player)
}
