package train

import "math"

// schedule is what the settings make of one update. It depends on nothing but the
// number of those before it.
type schedule struct {
	// Lesson is set while the policy only imitates its teacher, and learns values.
	Lesson                                             bool
	Rate, Entropy, Imitation, Anchor, Shaping, Average float32
}

func (s *Settings) schedule(updates int) schedule {
	ppo, lessons := s.PPO, s.lessons()
	since := max(updates-lessons, 0)
	decayed := func(start, power float64) float32 {
		return float32(start * math.Pow(1+float64(since)/float64(ppo.DecayUpdates), -power))
	}
	now := schedule{
		Rate: decayed(ppo.LearningRate, ppo.RateDecay), Entropy: decayed(ppo.Entropy, ppo.EntropyDecay),
		Anchor: decayed(s.Anchor.Weight, s.Anchor.Decay), Shaping: decayed(1, ppo.ShapingDecay),
		Average: float32(1 / (1 + float64(ppo.Average*float64(since)))),
	}
	if s.Teacher.Agent != "" {
		now.Imitation = decayed(s.Teacher.Weight, s.Teacher.Decay)
	}
	if updates < lessons {
		left := 1 - float64(updates)/float64(lessons)
		now.Lesson, now.Imitation, now.Anchor = true, 1, 0
		now.Rate = float32(ppo.LearningRate + float64(left*(s.Teacher.LearningRate-ppo.LearningRate)))
	}
	return now
}

// lessons is the number of updates that only imitate.
func (s *Settings) lessons() int {
	if s.Teacher.Agent == "" {
		return 0
	}
	return s.Teacher.Updates
}

// inWarmup reports whether the update after so many is played under warmup.rules.
func (s *Settings) inWarmup(updates int) bool {
	return s.Warmup.Rules != "" && updates < s.Warmup.Updates
}
