package train

import (
	"fmt"
	"slices"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
)

// cast is the agents that a run's settings name.
type cast struct {
	opponents []agents.Agent
	teacher   *agents.Agent
}

func (s *Settings) findCast() (others cast, err error) {
	for _, name := range s.League.Opponents {
		agent, err := agents.Find(s.game(), name)
		if err != nil {
			return others, fmt.Errorf("league.opponents: %w", err)
		}
		others.opponents = append(others.opponents, agent)
	}
	others.teacher, err = s.findTeacher()
	return others, err
}

func (s *Settings) hasTeacher() bool {
	return s.Teacher.Agent != "" && (s.Teacher.Updates > 0 || s.Teacher.Weight > 0)
}

// findTeacher returns nil if the run has none.
func (s *Settings) findTeacher() (*agents.Agent, error) {
	if !s.hasTeacher() {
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

// opponentsMet includes the teacher, and those of the policy that the run starts
// from. Paths and commands stay out of a file that may be shared.
func opponentsMet(s *Settings, start *policy.Policy) []string {
	var met, names []string
	if start != nil {
		met = slices.Clone(start.Opponents)
	}
	if s.League.Share > 0 {
		names = slices.Clone(s.League.Opponents)
	}
	if s.hasTeacher() {
		names = append(names, s.Teacher.Agent)
	}
	for _, name := range names {
		name = agents.BareName(s.game(), name)
		isBot := slices.ContainsFunc(agents.Bots(s.game()), func(bot agents.Bot) bool { return bot.Name == name })
		if !isBot && name != agents.Champion {
			name = "other agents"
		}
		if !slices.Contains(met, name) {
			met = append(met, name)
		}
	}
	return met
}
