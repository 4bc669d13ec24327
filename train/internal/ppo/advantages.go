package ppo

// ending says whether a seat's game went on after a step.
type ending uint8

const (
	continued  ending = iota
	terminated        // the rules ended it, so nothing follows
	truncated         // it was cut short, so its future still counts
	waiting           // the rollout ended before the seat's next turn, so nothing is known of it
)

// step is one move of one learning seat, with all that it earns until its next.
type step struct {
	row           int32 // the seat's row in its shard
	reward, value float32
	result        float32 // the part of the reward that is for the result
	end           ending
	finalValue    float32 // of the last observation, if truncated
	target        float32 // for a critic
}

// future is what follows a seat's step: the next value and advantage.
type future struct{ value, advantage float32 }

// computeAdvantages turns the rewards into advantages and value targets, and
// picks the steps to learn from. The policy has just valued the rows at the edge.
func (s *Shard) computeAdvantages(edge []int32, round *Round) RolloutStats {
	if s.credit != nil {
		return s.computeUnitAdvantages(edge, round)
	}
	ppo, count := &s.config.PPO, len(s.steps)
	advantages, returns := s.samples.Advantages[:count], s.samples.Returns[:count]
	gae(s.steps, s.futures(edge), float32(ppo.Gamma), float32(ppo.Lambda), advantages, returns)
	for i, target := range returns {
		s.steps[i].target = target
	}
	stats := RolloutStats{Advantages: momentsOf(advantages), Returns: momentsOf(returns)}
	stats.Credited = stats.Advantages
	s.keepSteps(advantages, s.keepShare(round.Policy))
	return stats
}

func (s *Shard) futures(edge []int32) []future {
	for _, row := range edge {
		s.next[row] = future{value: s.choices.Values[row]}
	}
	return s.next
}

// gae writes each step's generalised advantage and its value target. The
// steps are in the order played, with seats mixed. Next holds, for each row, the
// value of the observation at the rollout's edge, and is used up.
func gae(steps []step, next []future, gamma, lambda float32, advantages, returns []float32) {
	for i := len(steps) - 1; i >= 0; i-- {
		s := steps[i]
		after := next[s.row]
		switch s.end {
		case terminated:
			after = future{}
		case truncated:
			after = future{value: s.finalValue}
		case waiting:
			advantages[i], returns[i], next[s.row] = 0, s.value, future{value: s.value}
			continue
		}
		advantage := s.reward + float32(gamma*after.value) - s.value + float32(gamma*lambda*after.advantage)
		advantages[i], returns[i] = advantage, advantage+s.value
		next[s.row] = future{s.value, advantage}
	}
}

// Moments are the sums that give a mean and a variance.
type Moments struct{ Count, Sum, Squares float64 }

func momentsOf(values []float32) Moments {
	m := Moments{Count: float64(len(values))}
	for _, value := range values {
		m.Sum += float64(value)
		m.Squares += float64(float64(value) * float64(value))
	}
	return m
}

func (m Moments) plus(other Moments) Moments {
	return Moments{m.Count + other.Count, m.Sum + other.Sum, m.Squares + other.Squares}
}

func (m Moments) mean() float64 { return m.Sum / max(m.Count, 1) }

// Variance is that of the values themselves.
func (m Moments) Variance() float64 {
	return max(m.Squares/max(m.Count, 1)-float64(m.mean()*m.mean()), 0)
}
