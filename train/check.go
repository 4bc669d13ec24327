package train

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
	"github.com/salvo/salvo/internal/settings"
	"github.com/salvo/salvo/train/internal/league"
)

// Check reports why a run with these settings could not start, if it could not.
func (s *Settings) Check() error {
	if err := s.checkValues(); err != nil {
		return err
	}
	if _, err := s.findAgents(); err != nil {
		return err
	}
	for _, name := range s.Progress.Marks {
		if _, err := agents.Find(s.game(), name); err != nil {
			return fmt.Errorf("progress.marks: %w", err)
		}
	}
	_, err := s.plan()
	return err
}

// checkValues covers what any command needs, whether it trains or not.
func (s *Settings) checkValues() error {
	if s.Rules == nil {
		return errors.New("the settings have no rules: start from train.NewSettings")
	}
	if err := s.table().Check(); err != nil {
		return err
	}
	_, _, err := s.Env().Resolve()
	return err
}

func (s *Settings) checkStart(start *policy.Policy) error {
	if _, err := start.Check(s.Rules); err != nil {
		return fmt.Errorf("the policy to start from: %w", err)
	}
	if start.Encoding != s.Encoding.Name || start.Architecture != s.Net {
		return fmt.Errorf("the policy to start from has encoding %s and %s, which cannot change: leave out encoding.name and net.*",
			start.Encoding, strings.Join(settings.Of("net", &start.Architecture).Assignments(), " "))
	}
	return nil
}

// plan is what settings come to, once they are known to work.
type plan struct {
	league.Setup
	untrained *policy.Policy
}

func (s *Settings) plan() (p *plan, err error) {
	p = &plan{Setup: league.Setup{Config: s.ppoConfig(), League: s.League, Variants: []env.Config{s.Env()}, VaryShare: s.Vary.Share}}
	if err := cmp.Or(hasTurns(s.Rules), env.CheckPlayable(s.Rules)); err != nil {
		return nil, err
	}
	one, err := env.New(s.Env(), nil)
	if err != nil {
		return nil, err
	}
	if err := s.checkCredit(one); err != nil {
		return nil, err
	}
	if p.untrained, err = policy.New(s.Env(), s.Net, uint64(rng.New(s.Seed, weightStream))); err != nil {
		return nil, err
	}
	p.MemorySize, p.ShardBytes = p.untrained.MemorySize(), s.shardBytes(s.Env(), len(p.untrained.Weights))
	for _, changes := range s.Vary.Rules {
		config, err := p.admit(s, changes)
		if err != nil {
			return nil, fmt.Errorf("vary.rules %q: %w; change it, or turn variants off with vary.rules=[]", changes, err)
		}
		_, misfit := env.New(config, one.Buffers())
		p.Variants, p.VaryByShard = append(p.Variants, config), p.VaryByShard || misfit != nil
	}
	if s.Warmup.Rules != "" && s.Warmup.Updates > 0 {
		if p.Warmup, err = p.admit(s, s.Warmup.Rules); err != nil {
			return nil, fmt.Errorf("warmup.rules %q: %w; change it, or set warmup.updates=0", s.Warmup.Rules, err)
		}
		p.WarmupUpdates = s.Warmup.Updates
	}
	return p, nil
}

// admit makes room for games under changed rules, if the network can play them.
func (p *plan) admit(s *Settings, changes string) (env.Config, error) {
	config, err := s.variant(changes)
	if err != nil {
		return config, err
	}
	if _, err := p.untrained.Check(config.Rules); err != nil {
		return config, err
	}
	p.ShardBytes = max(p.ShardBytes, s.shardBytes(config, len(p.untrained.Weights)))
	return config, nil
}

func (s *Settings) checkCredit(one *env.Env) error {
	if s.Credit.Units && !one.HasCredit() {
		return fmt.Errorf("the %s encoding cannot tell what each unit earns: set credit.units=false", s.Encoding.Name)
	}
	return nil
}

func hasTurns(rules env.Rules) error {
	if rules.Spec().MaxTurns == 0 {
		return errors.New("under these rules a game has no turns, so there is nothing to learn")
	}
	return nil
}

func (s *Settings) variant(written string) (env.Config, error) {
	config := s.Env()
	game, _, err := config.Resolve()
	if err != nil {
		return config, err
	}
	config.Rules = game.DefaultRules()
	own := strings.Fields(strings.ReplaceAll(" "+written, " rules.", " "))
	changes, err := settings.ParseAssignments("", append(settings.Of("", s.Rules).Assignments(), own...))
	if err != nil {
		return config, err
	}
	if err := settings.Of("", config.Rules).Apply(changes); err != nil {
		return config, err
	}
	if err := env.CheckRules(config.Rules); err != nil {
		return config, err
	}
	return config, hasTurns(config.Rules)
}
