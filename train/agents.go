package train

import (
	"fmt"
	"slices"
	"strings"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
)

// namedAgents are those that a run's settings name.
type namedAgents struct {
	opponents []agents.Agent
	teacher   *agents.Agent
}

func (n namedAgents) all() []agents.Agent {
	if n.teacher == nil {
		return n.opponents
	}
	return append(slices.Clone(n.opponents), *n.teacher)
}

func (s *Settings) findAgents() (named namedAgents, err error) {
	for _, name := range s.League.Opponents {
		agent, err := agents.Find(s.game(), name)
		if err != nil {
			return named, fmt.Errorf("league.opponents: %w", err)
		}
		named.opponents = append(named.opponents, agent)
	}
	named.teacher, err = s.findTeacher()
	return named, err
}

// findTeacher returns nil if the run has none.
func (s *Settings) findTeacher() (*agents.Agent, error) {
	if config := s.ppoConfig(); !config.HasTeacher() {
		return nil, nil
	}
	teacher, err := agents.Find(s.game(), s.Teacher.Agent)
	if err == nil && teacher.Policy != nil {
		_, err = teacher.Policy.Check(s.Rules)
	}
	if err != nil {
		return nil, fmt.Errorf("teacher.agent: %w", err)
	}
	if teacher.Outside {
		return nil, fmt.Errorf("teacher.agent: %s is an outside program: record its games with 'salvo record', and learn from them with 'salvo imitate'", teacher.Name)
	}
	return &teacher, nil
}

// takeFingerprints sets those of the agents, of any policy to start from and of a game's program.
// It describes each that differs from the one which the settings had for its name.
func (s *Settings) takeFingerprints(named namedAgents, start *policy.Policy) (changed []string, err error) {
	const digits = 16
	all, before := named.all(), s.Fingerprints
	if s.Fingerprints = nil; start != nil {
		all = append(slices.Clone(all), agents.FromPolicy("init "+s.Init, start))
	}
	note := func(name, digest string) {
		if digest == "" {
			return
		}
		label := strings.TrimSpace(name) + ": "
		now := label + digest[:digits]
		if slices.ContainsFunc(before, func(old string) bool { return strings.HasPrefix(old, label) && len(old) == len(now) && old != now }) {
			changed = append(changed, fmt.Sprintf("%s has changed since these settings were written", name))
		}
		s.Fingerprints = append(s.Fingerprints, now)
	}
	for _, agent := range all {
		digest, err := agent.Fingerprint()
		if err != nil {
			return nil, err
		}
		note(agent.Name, digest)
	}
	digest, err := agents.GameFingerprint(s.game())
	if err != nil {
		return nil, err
	}
	note("the game "+s.game(), digest)
	return changed, nil
}

// addMet adds agents to those that a policy has met. Paths and commands stay out of a file
// that may be shared.
func addMet(met []string, game string, names []string) []string {
	for _, name := range names {
		name = agents.BareName(game, name)
		isBot := slices.ContainsFunc(agents.Bots(game), func(bot agents.Bot) bool { return bot.Name == name })
		if !isBot && name != agents.Champion {
			name = "other agents"
		}
		if !slices.Contains(met, name) {
			met = append(met, name)
		}
	}
	return met
}
