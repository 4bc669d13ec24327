package train

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/internal/settings"
)

// LoadInit returns the sources with the policy that the setting init names, if it names
// one. If that is a run folder, the run's settings take the place of the defaults.
func (s Sources) LoadInit(game string) (Sources, error) {
	changes, err := Sources{File: s.File, Set: s.Set}.changes(game, func(string) bool { return false })
	name := ""
	for _, change := range changes {
		if settings.Fold(change.Key) == "init" {
			name = fmt.Sprint(change.Value)
		}
	}
	if err != nil || name == "" { // whoever makes the settings reports the error
		return s, nil
	}
	if !agents.IsRegistered(game, name) && exists(filepath.Join(name, runfolder.Config)) {
		s.initRun = name
	}
	s.Init, err = findPolicy(game, name)
	return s, err
}

func findPolicy(game, name string) (*policy.Policy, error) {
	agent, err := agents.Find(game, name)
	if err != nil {
		return nil, fmt.Errorf("--init: %w", err)
	}
	if agent.Policy == nil {
		return nil, fmt.Errorf("--init %s: %w", name, ErrNoWeights)
	}
	return agent.Policy, nil
}

// ErrNoWeights refuses an agent to start from that is not a policy.
var ErrNoWeights = fmt.Errorf("it has no weights: name a policy file, a run folder or %s", agents.Champion)

// findInit returns the policy to start from, or nil. One that is given beats the settings'.
func (s *Settings) findInit(given *policy.Policy) (*policy.Policy, error) {
	if given != nil || s.Init == "" {
		return given, nil
	}
	return findPolicy(s.game(), s.Init)
}

// settingsOf are those that a run takes from the policy that it starts from.
func settingsOf(p *policy.Policy) []string {
	encoding := EncodingSettings{Name: p.Encoding, Symmetry: p.Symmetry}
	shape := slices.Concat(settings.Of("rules", p.Rules), settings.Of("encoding", &encoding), settings.Of("net", &p.Architecture))
	return append(shape.Assignments(), fmt.Sprint("temperature=", cmp.Or(p.Temperature, 1)))
}

// settingsOfInitRun leaves out what the run itself started from and, if it is an exploiter,
// what made it one.
func (s Sources) settingsOfInitRun(game string) ([]settings.Change, error) {
	if s.initRun == "" {
		return nil, nil
	}
	source := Sources{File: filepath.Join(s.initRun, runfolder.Config)}
	own, err := source.over(game, nil)
	if err != nil {
		return nil, err
	}
	return source.changes(game, func(key string) bool {
		return isForImitation(key) || key == "init" || key == "fingerprints" || own.isExploiter() && isOfTheSearch(key)
	})
}

// continuedSchedules are the defaults of a run that starts from a policy: its schedules go on
// from where that policy's run stopped, or else from where those of a fair training would be.
func (s Sources) continuedSchedules(game string) ([]string, error) {
	const usualAge = 20 // in ppo.decay_updates
	if s.Init == nil {
		return nil, nil
	}
	before, err := Sources{Init: s.Init, initRun: s.initRun}.over(game, nil)
	if err != nil {
		return nil, err
	}
	config := before.ppoConfig()
	age := config.ImitationUpdates() + usualAge*before.PPO.DecayUpdates
	if saved, _ := runfolder.SavedUpdates(s.initRun); s.initRun != "" && saved > 0 {
		age = saved
	}
	config = config.After(age)
	continued := slices.Concat(settings.Of("ppo", &config.PPO), settings.Of("teacher", &config.Teacher), settings.Of("anchor", &config.Anchor))
	return append(continued.Assignments(), "warmup.updates=0"), nil
}

// inherit gives a new policy the weights and the experience of another, unless that is nil.
func inherit(learner, start *policy.Policy) {
	if start == nil {
		return
	}
	copy(learner.Weights, start.Weights)
	learner.Opponents = slices.Clone(start.Opponents)
	learner.AddVariant(start.Rules)
	for _, rules := range start.Variants {
		learner.AddVariant(rules)
	}
}
