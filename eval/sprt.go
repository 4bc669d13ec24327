package eval

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// SPRT is a sequential probability ratio test between two claims about the
// first of two agents, or of two contenders. It stops an evaluation as soon as
// the games settle it. Between contenders, a lead in Elo stands for the
// [Difference] that it makes against an even rival: 20 Elo for 0.029.
type SPRT struct {
	// Elo0 and Elo1 are the first agent's lead if the change is not worth having,
	// and if it is. Between the two, either verdict may come.
	Elo0 float64 `json:"elo0"`
	Elo1 float64 `json:"elo1"`
	// Alpha is the greatest chance of Accepted when the lead is at most Elo0, and
	// Beta that of Rejected when it is at least Elo1.
	Alpha float64 `json:"alpha"`
	Beta  float64 `json:"beta"`
}

// Verdict is the answer of an [SPRT].
type Verdict string

// The verdicts.
const (
	Accepted  Verdict = "accepted"  // the lead is more than Elo0
	Rejected  Verdict = "rejected"  // the lead is less than Elo1
	Undecided Verdict = "undecided" // the games ran out first, or only repeated themselves
)

// SPRTResult is where a test stopped.
type SPRTResult struct {
	SPRT
	Verdict Verdict `json:"verdict"`
	// LLR is the log likelihood ratio. The test ends when it reaches a bound.
	LLR   float64 `json:"llr"`
	Lower float64 `json:"lower"`
	Upper float64 `json:"upper"`
}

func (s SPRT) check(agents, seats int) error {
	const widest = 1000
	isRate := func(p float64) bool { return p > 0 && p < 0.5 }
	switch {
	case seats < 2:
		return fmt.Errorf("an SPRT needs agents that meet, and these rules have %d seat", seats)
	case agents != 2:
		return fmt.Errorf("an SPRT compares 2 agents, not %d: name the new one and then the old", agents)
	case !(-widest <= s.Elo0 && s.Elo0 < s.Elo1 && s.Elo1 <= widest):
		return fmt.Errorf("elo0 is %v and elo1 is %v: elo0 must be the lower, and both from %d to %d", s.Elo0, s.Elo1, -widest, widest)
	case !isRate(s.Alpha) || !isRate(s.Beta):
		return fmt.Errorf("alpha is %v and beta is %v: both must be above 0 and below 0.5", s.Alpha, s.Beta)
	}
	return nil
}

// sequentialTest is a generalised SPRT on the mean scores of whole seeds. It
// assumes nothing about draws, or about how the games of a seed go together:
// each claim is represented by the likeliest distribution with its mean.
type sequentialTest struct {
	result SPRTResult
	claims [2]float64  // the mean scores that Elo0 and Elo1 stand for
	seen   []frequency // by rising score

	// held are the seeds that repeat earlier ones. They count if chance shows after all.
	held     []sample
	streak   int // of such seeds, up to the last
	revealed int // see repeats.revealed
}

// longestStreak of repeated seeds ends a test, as the agents have no new games to show.
const longestStreak = 100

type frequency struct{ score, count float64 }

// newSequentialTest takes bounds a little wider than Wald's, whose error rates
// are only approximate.
func newSequentialTest(s SPRT) *sequentialTest {
	return &sequentialTest{
		result: SPRTResult{SPRT: s, Verdict: Undecided, Lower: math.Log(s.Beta), Upper: -math.Log(s.Alpha)},
		claims: [2]float64{logistic(s.Elo0 / eloPerLogit), logistic(s.Elo1 / eloPerLogit)},
	}
}

func (t *sequentialTest) over() bool {
	return t.result.Verdict != Undecided || t.streak >= longestStreak
}

// addSeed counts a repeated seed once.
func (t *sequentialTest) addSeed(seed sample, revealed int) {
	if revealed != t.revealed {
		t.revealed = revealed
		t.held = slices.DeleteFunc(t.held, func(s sample) bool {
			if !s.isRepeat() {
				t.count(s.mean())
			}
			return !s.isRepeat()
		})
	}
	if seed.isRepeat() {
		t.held, t.streak = append(t.held, seed), t.streak+1
		return
	}
	t.streak = 0
	t.add(seed.mean())
}

func (t *sequentialTest) count(score float64) {
	at, known := slices.BinarySearchFunc(t.seen, score, func(f frequency, s float64) int { return cmp.Compare(f.score, s) })
	if !known {
		t.seen = slices.Insert(t.seen, at, frequency{score: score})
	}
	t.seen[at].count++
}

func (t *sequentialTest) add(score float64) {
	t.count(score)
	r := &t.result
	r.LLR = t.misfit(t.claims[0]) - t.misfit(t.claims[1])
	switch {
	case r.LLR >= r.Upper:
		r.Verdict = Accepted
	case r.LLR <= r.Lower:
		r.Verdict = Rejected
	}
}

// misfit is the log likelihood that is lost by insisting on a mean. The best
// such distribution divides each frequency by 1 + tilt*(score-mean). The tilt's
// limits are where it starts to put weight on an unseen score of 0 or 1.
func (t *sequentialTest) misfit(mean float64) float64 {
	low, high := -1/(1-mean), 1/mean
	for range 32 {
		tilt, slope := (low+high)/2, 0.0
		for _, f := range t.seen {
			slope += f.count * (f.score - mean) / (1 + tilt*(f.score-mean))
		}
		if slope > 0 {
			low = tilt
		} else {
			high = tilt
		}
	}
	tilt, lost := (low+high)/2, 0.0
	for _, f := range t.seen {
		lost += f.count * math.Log1p(tilt*(f.score-mean))
	}
	return lost
}
