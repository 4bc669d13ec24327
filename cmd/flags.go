package cmd

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/settings"
	"github.com/salvo/salvo/internal/suggest"
)

// count is a flag for a whole number in a range, written as 2000, 10M or 1e6.
type count struct {
	value     *int
	low, high int
}

func countFlag(c *cobra.Command, name string, initial, low, high int, usage string) *int {
	c.Flags().Var(count{&initial, low, high}, name, usage)
	return &initial
}

func (c count) Set(text string) error {
	value, err := settings.ParseCount(text)
	if err != nil {
		return err
	}
	if value < int64(c.low) || value > int64(c.high) {
		return fmt.Errorf("it must be from %d to %d", c.low, c.high)
	}
	*c.value = int(value)
	return nil
}

func (c count) String() string { return strconv.Itoa(*c.value) }
func (c count) Type() string   { return "N" }

func workersFlag(c *cobra.Command) *int {
	return countFlag(c, "workers", runtime.GOMAXPROCS(0), 1, 4096, "how many cores to use; the result is the same for any number")
}

func seedFlag(c *cobra.Command) *uint64 {
	value := uint64(1)
	c.Flags().Var((*seedValue)(&value), "seed", "the seed behind every random choice")
	return &value
}

// seedValue is written as a count is, but may use all 64 bits.
type seedValue uint64

func (s *seedValue) Set(text string) error {
	if value, err := strconv.ParseUint(text, 10, 64); err == nil {
		*s = seedValue(value)
		return nil
	}
	value, err := settings.ParseCount(text)
	if err != nil || value < 0 {
		return fmt.Errorf("give a whole number from 0 to %d", uint64(math.MaxUint64))
	}
	*s = seedValue(value)
	return nil
}

func (s *seedValue) String() string { return strconv.FormatUint(uint64(*s), 10) }
func (s *seedValue) Type() string   { return "N" }

// span is a flag for a length of time above 0.
type span time.Duration

func (s *span) Set(text string) error {
	value, err := time.ParseDuration(strings.ToLower(text))
	if err != nil || value <= 0 {
		return errors.New("give a time with its unit, such as 30s, 10m, 8h or 1h30m")
	}
	*s = span(value)
	return nil
}

func (s *span) String() string { return strings.TrimPrefix(time.Duration(*s).String(), "0s") }
func (s *span) Type() string   { return "TIME" }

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
			note := fmt.Sprintf("note: %s met %s in training\n", printable(learned.Name), name)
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
	if errors.Is(err, suggest.ErrUnknown) && !fileExists(name) {
		err = wrongCall(err)
	}
	return agent, err
}

func checkAgent(c *cobra.Command, rules env.Rules, agent agents.Agent) error {
	if agent.Policy == nil {
		return nil
	}
	warning, err := agent.Policy.Check(rules)
	if err != nil {
		return fmt.Errorf("%s: %w", agent.Name, err)
	}
	if warning != "" {
		warnf(c, "%s: %s", agent.Name, warning)
	}
	return nil
}
