package tune

import (
	"context"
	"errors"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
)

// forfeiting makes an outside program lose a game that it would otherwise stop. The
// start of the search is known to run, so a candidate that cannot has bad values.
func forfeiting(agent agents.Agent) agents.Agent {
	if newPlayer := agent.NewPlayer; agent.Outside {
		agent.NewPlayer = func(rules env.Rules) (env.Player, error) {
			player, err := newPlayer(rules)
			return &candidate{Player: player}, err
		}
	}
	return agent
}

type candidate struct {
	env.Player
	failure error // stands for the rest of the game
}

func (c *candidate) Reset(seed uint64) {
	c.failure = nil
	c.Player.Reset(seed)
}

func (c *candidate) Act(ctx context.Context, view env.View) (env.Orders, error) {
	if c.failure != nil {
		return nil, c.failure
	}
	orders, err := c.Player.Act(ctx, view)
	if _, isFault := errors.AsType[*env.Fault](err); err == nil || isFault || ctx.Err() != nil {
		return orders, err
	}
	c.failure = &env.Fault{Kind: env.FaultStart, Detail: err.Error()}
	return nil, c.failure
}

func (c *candidate) Finish(final env.View, score float64) {
	if finisher, ok := c.Player.(env.Finisher); ok {
		finisher.Finish(final, score)
	}
}

func (c *candidate) Stderr() []byte {
	if talker, ok := c.Player.(env.Talker); ok {
		return talker.Stderr()
	}
	return nil
}

func (c *candidate) Close() error { return env.ClosePlayer(c.Player) }
