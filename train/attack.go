package train

import (
	"context"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/eval"
	"github.com/salvo/salvo/internal/rng"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/train/internal/league"
	"github.com/salvo/salvo/train/internal/ppo"
)

// steerAttacks begins or ends one of the run's own searches for a weakness, if it is time. It
// returns the score of one that ends.
func (t *trainer) steerAttacks(ctx context.Context) (score *runfolder.Exploit, err error) {
	l, wanted := t.league, t.settings.League
	switch {
	case t.exploiter != nil && t.Steps >= l.Attack.Until:
		score, err = t.rateExploiter(ctx)
		l.EndAttack(t.exploiter.Average, t.Update, wanted)
		t.exploiter = nil
	case t.settings.Rules.Spec().Seats > 1 && t.Update > t.plan.WarmupUpdates && l.AttackIsDue(t.Update-t.plan.ImitationUpdates(), t.Steps, wanted):
		l.BeginAttack(t.best(), t.Update, t.Steps, wanted)
		t.exploiter, err = t.newExploiter(t.best().Clone())
	}
	return score, err
}

// rateExploiter plays it as sharply as its target, so that one which has learned nothing scores
// 0.5. The games cost about a hundredth of the run's so far, and are part of the update.
func (t *trainer) rateExploiter(ctx context.Context) (*runfolder.Exploit, error) {
	target, exploiter := t.league.Target().Average, *t.exploiter.Average
	exploiter.Temperature = target.Temperature
	random := rng.New(t.settings.Seed, attackStream, uint64(t.Update))
	result, err := eval.Run(context.WithoutCancel(ctx), eval.Options{
		Rules: t.settings.Rules, Games: exploiterGames(t.Episodes/100, t.settings.Rules), Seed: random.Uint64() >> 13, Workers: t.workers,
		Agents: []agents.Agent{agents.FromPolicy("exploiter", &exploiter), agents.FromPolicy(league.Learner, target)},
	})
	if err != nil {
		return nil, err
	}
	own := result.Agents[0]
	return &runfolder.Exploit{Steps: t.Steps - t.league.Attack.From, Games: own.Games, Score: own.Score, Low: own.Low, High: own.High}, nil
}

// newExploiter learns in large steps and with little entropy: it need not be hard to answer itself.
func (t *trainer) newExploiter(start *policy.Policy) (*ppo.Learner, error) {
	const entropyShare = 0.3
	config := t.plan.After(t.learner.Updates)
	config.Teacher, config.Anchor, start.Temperature = ppo.TeacherSettings{}, ppo.AnchorSettings{}, 0
	own := &config.PPO
	own.LearningRate, own.DecayUpdates, own.AverageStart, own.Magnet = t.plan.PPO.LearningRate, t.plan.PPO.DecayUpdates, 0, 0
	if own.Exploration *= entropyShare; own.Entropy > 0 {
		own.Entropy *= entropyShare
	}
	exploiter, err := ppo.NewLearner(config, start)
	exploiter.Scale = t.learner.Scale
	return exploiter, err
}
