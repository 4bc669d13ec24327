package train

import (
	"errors"
	"fmt"
	"strings"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
	"github.com/salvo/salvo/internal/settings"
)

// Check reports why a run with these settings could not start, if it could not.
func (s *Settings) Check() error {
	if err := s.checkValues(); err != nil {
		return err
	}
	if _, err := s.findCast(); err != nil {
		return err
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
	untrained *policy.Policy
	variants  []env.Config // the plain rules first
	warmup    env.Config
}

func (s *Settings) plan() (p plan, err error) {
	p.variants = []env.Config{s.Env()}
	if err := hasTurns(s.Rules); err != nil {
		return p, err
	}
	one, err := env.New(s.Env(), nil)
	if err != nil {
		return p, err
	}
	if err := s.checkCredit(one); err != nil {
		return p, err
	}
	for _, changes := range s.Vary.Rules {
		config, err := s.variant(changes)
		if err == nil {
			if _, misfit := env.New(config, one.Buffers()); misfit != nil {
				err = fmt.Errorf("a variant must keep the number of seats and the shapes of the %s encoding", config.Encoding)
			}
		}
		if err != nil {
			return p, fmt.Errorf("vary.rules %q: %w; change it, or turn variants off with vary.rules=[]", changes, err)
		}
		p.variants = append(p.variants, config)
	}
	if p.untrained, err = policy.New(s.Env(), s.Net, uint64(rng.New(s.Seed, weightStream))); err != nil {
		return p, err
	}
	if s.inWarmup(0) {
		if p.warmup, err = s.checkWarmup(p.untrained); err != nil {
			return p, fmt.Errorf("warmup.rules %q: %w; change it, or set warmup.updates=0", s.Warmup.Rules, err)
		}
	}
	return p, s.checkMemory(one.Buffers(), len(p.untrained.Weights))
}

func (s *Settings) checkCredit(one *env.Env) error {
	switch {
	case s.Credit.Units && !one.HasCredit():
		return fmt.Errorf("the %s encoding cannot tell what each unit earns: set credit.units=false", s.Encoding.Name)
	case s.Credit.Units && s.PPO.Keep < 1:
		return errors.New("ppo.keep goes by a seat's advantage: set it to 1, or set credit.units=false")
	}
	return nil
}

func (s *Settings) checkWarmup(learner *policy.Policy) (env.Config, error) {
	config, err := s.variant(s.Warmup.Rules)
	if err != nil {
		return config, err
	}
	if _, err := learner.Check(config.Rules); err != nil {
		return config, err
	}
	one, err := config.NewBuffers(1)
	if err != nil {
		return config, err
	}
	return config, s.checkMemory(one, len(learner.Weights))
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

// checkMemory refuses settings that could only end in the system killing the run.
func (s *Settings) checkMemory(one *env.Buffers, weights int) error {
	const mostBytes, ownCopies = 64 << 30, 6
	perTurn := 4*(len(one.Features)+len(one.Scalars)) + len(one.Mask) + 24*one.Rows()*one.Layout.Units
	batch := float64(perTurn) * float64(s.PPO.Shards*s.PPO.Games) * float64(s.PPO.Horizon+1)
	copies := 4 * float64(weights) * float64(s.PPO.Shards+2*s.League.Size+ownCopies)
	if batch+copies > mostBytes {
		return fmt.Errorf("a batch would take %.0f GB and the weights %.0f GB, and the limit is %d: lower ppo.games, ppo.horizon, ppo.shards or league.size",
			batch/(1<<30), copies/(1<<30), mostBytes>>30)
	}
	return nil
}
