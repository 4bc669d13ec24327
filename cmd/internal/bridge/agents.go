package bridge

import (
	"context"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/model"
	"github.com/salvo/salvo/env"
)

// agentOptions name an agent, or describe a callable of the parent's.
type agentOptions struct {
	Name     string `json:"name"`
	Callable *int   `json:"callable"` // the parent's number for it
	Encoding string `json:"encoding"`
	Symmetry bool   `json:"symmetry"`
}

// agents returns several for the name of a folder of policies.
func (l *link) agents(ctx context.Context, rules env.Rules, asked agentOptions, batch int) ([]agents.Agent, error) {
	if asked.Callable == nil {
		return l.find(rules, asked.Name)
	}
	m := &model.Model{Name: "the agent " + asked.Name, Encoding: asked.Encoding, Symmetry: asked.Symmetry, Batch: batch}
	m.Call = func(request []byte) ([]byte, error) {
		l.calling.Lock()
		defer l.calling.Unlock()
		if err := l.sendBytes(message{"call": *asked.Callable}, request); err != nil {
			return nil, err
		}
		return l.receiveBytes(ctx)
	}
	return []agents.Agent{{Name: asked.Name, NewPlayer: m.NewPlayer, Batched: true}}, nil
}
