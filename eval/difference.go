package eval

import (
	"math"
	"slices"
)

// Difference is a contender's score less the control's, in the same seats among
// the same rivals on the same seeds.
type Difference struct {
	// Mean is from -1 to 1, and Low and High are its 95% interval.
	Mean float64 `json:"mean"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// Pairs counts the games that each of the two played. A game whose twin the
	// list does not reach is left out.
	Pairs int `json:"pairs"`
}

// comparison sets each contender's games against those of the control.
type comparison struct {
	leads  []series  // for each contender before the control, by asScore
	scores []float64 // theirs in the rotation that is being played
	copies []repeat  // of those games
	pairs  int
}

func newComparison(list schedule) *comparison {
	candidates := list.contenders() - 1
	return &comparison{leads: slices.Repeat([]series{{gamesPerSeed: list.seats}}, candidates), scores: make([]float64, candidates), copies: make([]repeat, candidates)}
}

// asScore puts a difference on the scale from 0 to 1 that the statistics take.
func asScore(difference float64) float64 { return (1 + difference) / 2 }

func (c *comparison) add(seed int, game Game, copied repeat) {
	control := len(c.leads)
	contender := game.Index % (control + 1)
	score := game.outcomeOf(contender).score
	if contender < control {
		c.scores[contender], c.copies[contender] = score, copied
		return
	}
	c.pairs++
	for i := range c.leads {
		c.leads[i].add(seed, game.soleRival(control), asScore(c.scores[i]-score), c.copies[i], copied)
	}
}

func (c *comparison) difference(contender int) *Difference {
	mean, low, high := c.leads[contender].estimateBy(leadBound, miss)
	return &Difference{Mean: 2*mean - 1, Low: 2*low - 1, High: 2*high - 1, Pairs: c.pairs}
}

// leadBound is more cautious than lowerBound. Similar agents tie on most seeds, so a
// record with little variance is the rule here, and lies mid-scale, where the
// beta distribution has no long tail. The second bound is exact if all seeds are
// alike: with any lower mean, such a run is rarer than the tail.
func leadBound(score, scatter, seeds, tail float64) float64 {
	return min(betaBound(score, scatter, seeds, tail, 1), score*math.Pow(tail, 1/seeds))
}
