// Package agents finds an agent by its name: a built-in bot, the champion, a
// policy file or run folder, or an outside program.
package agents

import (
	"context"
	"io"
	"slices"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
)

// Agent is a source of players for one game.
type Agent struct {
	Name string
	// NewPlayer makes a player for one seat. It may be called from several
	// goroutines at once. Release the player with [env.ClosePlayer].
	NewPlayer func(rules env.Rules) (env.Player, error)
	// Policy is the network of a learned agent, and nil for any other.
	Policy *policy.Policy
	// Outside marks a program of the user's. Its play may not be repeatable, and
	// may change unseen, so its old games must never stand for new ones.
	Outside bool
	// Batched marks one whose players are [env.Eager], and cost little each.
	Batched bool

	argument string                              // what follows an outside program's prefix
	untried  func(env.Rules) (env.Player, error) // an outside program's NewPlayer, without the trial
	guide    *policy.Policy                      // of a search
}

// Forfeiting returns the agent such that an outside program that never answers loses its
// games, where it would stop them with an error.
func (a Agent) Forfeiting() Agent {
	if a.untried != nil {
		a.NewPlayer = a.untried
	}
	return a
}

// MayChange reports whether games among some agents depend on a program of the user's.
func MayChange(rules env.Rules, players []Agent) bool {
	return rules.Spec().Outside || slices.ContainsFunc(players, func(a Agent) bool { return a.Outside })
}

// FromPolicy makes a policy an agent.
func FromPolicy(name string, p *policy.Policy) Agent {
	return Agent{Name: name, NewPlayer: p.NewPlayer, Policy: p}
}

// Bot describes a scripted agent to the registry.
type Bot struct {
	Game  string
	Name  string
	About string // one line, for listings
	New   func(rules env.Rules) (env.Player, error)

	// These are set by [WithParameters].
	parameters []Parameter
	configure  func([]Parameter) (func(env.Rules) (env.Player, error), error)
}

// Scheme describes a kind of outside program, named as PREFIX:ARGUMENT.
type Scheme struct {
	Game     string // empty if it serves every game
	Prefix   string // such as "exec"
	Argument string // such as "COMMAND", for listings
	About    string // one line, for listings
	// Batched says that its agents are [Agent.Batched]. They have no faults, only errors.
	Batched bool
	// Open checks the argument without starting anything, and returns the
	// agent's NewPlayer. The faults of a program that salvo hosts are penalised only if
	// it can play at all: if it never answers, [Find]'s agent stops the game with an error.
	Open func(argument string) (func(rules env.Rules) (env.Player, error), error)
}

// Console plays an agent as a program would for a game's original engine, on a
// reader and a writer, until the input ends.
type Console func(ctx context.Context, agent Agent, rules env.Rules, seed uint64, in io.Reader, out io.Writer) error

// Exporter packs a policy as a .tar.gz that plays in a game's contest without salvo.
type Exporter func(p *policy.Policy, rules env.Rules) ([]byte, error)

// Check says whether the agent can play under these rules. The warning is empty unless
// it is a policy that never trained under them, as its own rules or as a variant.
func (a Agent) Check(rules env.Rules) (warning string, err error) {
	if p := a.Network(); p != nil {
		return p.Check(rules)
	}
	return "", nil
}
