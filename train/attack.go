package train

import (
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/eval"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/train/internal/ppo"
)

// steerAttacks begins or ends one of the run's own searches for a weakness, if it is time. It
// returns the score of one that ends.
func (t *trainer) steerAttacks() (score *runfolder.Exploit, err error) {
	l, wanted := t.league, t.settings.League
	switch {
	case t.exploiter != nil && l.AttackIsOver(t.Steps):
		l.EndAttack(t.exploiter.Average, t.Update, wanted)
		if tally := l.Attack.Tally; tally.Games > 0 {
			score = &runfolder.Exploit{Steps: t.Steps - l.Attack.From, Games: int(tally.Games), Score: tally.Points / tally.Games}
			score.Low, score.High = eval.Interval(score.Score, score.Games)
		}
		t.exploiter = nil
	case t.settings.Rules.Spec().Seats > 1 && t.Update > t.plan.WarmupUpdates && l.AttackIsDue(t.Update-t.plan.ImitationUpdates(), t.Steps, wanted):
		l.BeginAttack(t.best(), t.Update, t.Steps, wanted)
		t.exploiter, err = t.newExploiter(t.best().Clone())
	}
	return score, err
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
