package ppo

import (
	"math"

	"github.com/salvo/salvo/internal/rng"
)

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
	weight        float32 // in the loss
	target        float32 // for a critic
}

// future is what follows a seat's step: the next value and advantage.
type future struct{ value, advantage float32 }

// computeAdvantages turns the rewards into advantages and value targets, and
// picks the steps to learn from. The policy has just valued the rows at the edge.
func (s *Shard) computeAdvantages(edge []int32, shaping float32) RolloutStats {
	if s.credit != nil {
		return s.computeUnitAdvantages(edge, shaping)
	}
	ppo, count := &s.config.PPO, len(s.steps)
	advantages, returns := s.samples.Advantages[:count], s.samples.Returns[:count]
	gae(s.steps, s.futures(edge), float32(ppo.Gamma), float32(ppo.Lambda), advantages, returns)
	for i, target := range returns {
		s.steps[i].target = target
	}
	stats := RolloutStats{Advantages: momentsOf(advantages), Returns: momentsOf(returns)}
	stats.Credited = stats.Advantages
	s.keep(advantages, stats.Advantages)
	return stats
}

func (s *Shard) futures(edge []int32) []future {
	for _, row := range edge {
		s.next[row] = future{value: s.choices.Values[row]}
	}
	return s.next
}

func (s *Shard) keep(advantages []float32, m Moments) {
	share := float32(s.config.PPO.Keep)
	if s.samples.Memory != nil { // gaps would cut the gradient's way back through time
		share = 1
	}
	s.kept = subsample(s.kept[:0], s.steps, advantages, m, share, s.random)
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

// subsample appends the indices of about a share of the steps. Most steps teach little, so
// each is drawn with a chance that grows with its advantage. Its weight is one over that
// chance, which keeps the gradient right on average.
func subsample(kept []int32, steps []step, advantages []float32, m Moments, share float32, random *rng.Stream) []int32 {
	mean, floor := float32(m.mean()), float32(0.3*math.Sqrt(m.Variance()))
	interest := func(advantage float32) float32 { return floor + max(advantage-mean, mean-advantage) }
	var total float32
	for _, advantage := range advantages {
		total += interest(advantage)
	}
	scale := share * float32(len(advantages)) / total
	for i, advantage := range advantages {
		steps[i].weight = 1
		// A NaN fails the comparison and is kept, so that it shows in the gradient.
		if chance := scale * interest(advantage); share < 1 && chance < 1 {
			if random.Float32() >= chance {
				continue
			}
			steps[i].weight /= chance
		}
		if steps[i].end != waiting {
			kept = append(kept, int32(i))
		}
	}
	return kept
}
