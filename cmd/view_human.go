package cmd

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/cmd/internal/viewer"
	"github.com/salvo/salvo/cmd/internal/viewer/human"
	"github.com/salvo/salvo/env"
)

// playHuman serves games in which whoever is at the browser has one seat.
func (f *viewFlags) playHuman(c *cobra.Command, args []string) error {
	if name := firstOf(c.Flags().Changed, "episode", "out"); name != "" {
		return wrongCallf("--%s does not go with %s: play in the browser, and save the game there", name, human.Name)
	}
	rules, names, err := f.seating(c, args)
	if err != nil {
		return err
	}
	seat := slices.Index(names, human.Name)
	rivals := slices.Delete(slices.Clone(names), seat, seat+1)
	if slices.Contains(rivals, human.Name) {
		return wrongCallf("only one seat can be %s: name an agent for each other", human.Name)
	}
	seated, err := findAgents(c, rules, rivals...)
	if err != nil {
		return err
	}
	table := &viewer.Table{
		Rules: rules, Seat: seat, Seated: slices.Insert(seated, seat, agents.Agent{Name: human.Name}),
		Seed: func(game int) uint64 {
			if !c.Flags().Changed("seed") {
				return rand.Uint64() // or the person would soon know where the enemy starts
			}
			return env.NthSeed(*f.seed, game)
		},
		Finished: func(record *env.Record, outcome env.Outcome) {
			warnOfFaults(c, names, outcome)
			fmt.Fprintf(c.ErrOrStderr(), "You scored %.3g in %d turns, with seed %d.\n", outcome.Seats[seat].Score, outcome.Turns, record.Seed)
		},
		Failed: func(err error) { warnf(c, "the game has stopped: %s", cellText(err.Error())) },
	}
	if table.Adviser, err = f.adviser(c, rules, table.Seated); err != nil {
		return err
	}
	handler, err := table.Open(c.Context())
	defer table.Close()
	if err != nil {
		return err
	}
	return f.serve(c, handler)
}

// adviser finds the policy that gives hints: that of --policy, or of a rival, or the
// champion if it can play under the rules. There may be none.
func (f *viewFlags) adviser(c *cobra.Command, rules env.Rules, seated []agents.Agent) (agents.Agent, error) {
	game := rules.Spec().Game
	if f.policy != "" {
		agent, err := f.findPolicy(game)
		if err == nil {
			err = checkAgent(c, rules, agent)
		}
		return agent, err
	}
	if learned := slices.IndexFunc(seated, func(agent agents.Agent) bool { return agent.Policy != nil }); learned >= 0 {
		return seated[learned], nil
	}
	if !agents.HasChampion(game) {
		return agents.Agent{}, nil
	}
	champion, err := agents.Find(game, agents.Champion)
	if err == nil {
		if _, unfit := champion.Check(rules); unfit == nil {
			return champion, nil
		}
	}
	return agents.Agent{}, err
}
