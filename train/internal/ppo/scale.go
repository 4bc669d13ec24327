package ppo

import (
	"math"

	"github.com/salvo/salvo/agents/policy"
)

// Scale measures a game as it is played, so that no setting depends on the size of its rewards
// or on its length. Checkpoints store it.
type Scale struct {
	Turns int
	// These are sums over the latest steps.
	Steps, Ends, Choices, Squares float64
	// Reward is the root of an episode's sum of squared rewards, and Return the root mean square
	// of the values' targets. Neither shrinks, or a run of draws would magnify mere noise.
	Reward, Return float64
}

func (s *Scale) add(r RolloutStats, horizon int) {
	if !isFinite(r.Squares) || !isFinite(r.Returns.Squares) {
		return
	}
	fade := func(sum *float64, more float64) { *sum = float64(0.98**sum) + more }
	fade(&s.Steps, float64(r.Steps))
	fade(&s.Ends, float64(r.Ends))
	fade(&s.Choices, float64(r.Choices))
	fade(&s.Squares, r.Squares)
	s.Turns += horizon
	s.Reward = max(s.Reward, math.Sqrt(s.Squares/s.episodes()))
	s.Return = max(s.Return, math.Sqrt(r.Returns.Squares/max(r.Returns.Count, 1)))
}

// episodes counts the first ones before they end.
func (s *Scale) episodes() float64 { return max(s.Ends, max(s.Steps, 1)/float64(s.Turns)) }

// perChoice is the share of an episode's reward that falls to one choice of one unit.
func (s *Scale) perChoice() float64 { return s.Reward / max(s.Choices/s.episodes(), 1) }

// valueUnit is a power of 2 near the size of the values. Those of units are far below their seat's rewards.
func (l *Learner) valueUnit() float32 {
	size := l.Scale.Return
	if !l.Credit.Units {
		size = max(size, l.Scale.Reward)
	}
	if size == 0 {
		return 1
	}
	_, exponent := math.Frexp(size * math.Sqrt2)
	return float32(math.Ldexp(1, min(max(exponent-1, -30), 30)))
}

func scaleBlocks(vector []float32, blocks []policy.Block, factor float32) {
	for _, b := range blocks {
		for row := range b.Rows {
			vector[b.Offset+row*b.Stride] *= factor
		}
	}
}
