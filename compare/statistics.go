package compare

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// usualErrorRate is what the tests share.
const usualErrorRate = 0.05

// errorRate bounds how often groups of these sizes and the same settings are called
// different. If runs either learn or fail, the toss of a coin sorts four into two neat
// groups one time in eight, and two often both fail, and no test can tell.
func errorRate(first, second int) float64 {
	switch {
	case first == 2 && second == 2:
		return 0.15
	case min(first, second) == 2:
		return 0.08
	}
	return usualErrorRate
}

// Verdict says what to make of a comparison.
type Verdict string

// The verdicts.
const (
	Different Verdict = "different"
	Noise     Verdict = "noise"     // luck explains the difference
	TooFew    Verdict = "undecided" // a group has one run, so its luck is unknown
)

// Estimate is a group's mean score. Low and High are its 95% interval across
// seeds, which is from 0 to 1 for a single run.
type Estimate struct {
	Mean float64   `json:"mean"`
	Low  float64   `json:"low"`
	High float64   `json:"high"`
	Runs []float64 `json:"runs"` // each one's score
}

// Test is one of the questions that the verdict rests on. Each run gives it one
// number: a mean over all opponents, and over some of the stages.
type Test struct {
	Name   string      `json:"name"` // "end" for the last stage, or "curve" for all
	Groups [2]Estimate `json:"groups"`
	// Mean is the first group's lead. The intervals of all tests hold together at 95%.
	Mean float64 `json:"mean"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// Different is true if the interval leaves out 0.
	Different bool `json:"different"`
}

// measure is a score, with the variance that the luck of its games gives it.
type measure struct{ score, variance float64 }

// sample has a measure for each run of a group.
type sample []measure

// cell is both groups against one opponent at one stage.
type cell [2]sample

// spread is the variance between runs. A few runs can agree by chance, but they
// cannot truly differ by less than the luck of their games.
func (s sample) spread() (scores []float64, variance float64) {
	least := 0.0
	for _, m := range s {
		scores, least = append(scores, m.score), least+m.variance/float64(len(s))
	}
	return scores, max(stat.Variance(scores, nil), least, 1e-12)
}

func (s sample) estimate() Estimate {
	scores, variance := s.spread()
	e := Estimate{Mean: stat.Mean(scores, nil), High: 1, Runs: scores}
	if n := float64(len(s)); n > 1 {
		margin := distuv.StudentsT{Sigma: math.Sqrt(variance / n), Nu: n - 1}.Quantile(0.975)
		e.Low, e.High = max(e.Mean-margin, 0), min(e.Mean+margin, 1)
	}
	return e
}

func meanOf(cells []cell) (mean cell) {
	count := float64(len(cells))
	for group := range mean {
		mean[group] = make(sample, len(cells[0][group]))
		for _, c := range cells {
			for run, m := range c[group] {
				mean[group][run].score += m.score / count
				mean[group][run].variance += m.variance / (count * count)
			}
		}
	}
	return mean
}

// test is Welch's t test. That errs too often if one group is much the smaller,
// so the standard error is at least that of Student's.
func (c cell) test(name string, miss float64) Test {
	t := Test{Name: name, Groups: [2]Estimate{c[0].estimate(), c[1].estimate()}, Low: -1, High: 1}
	t.Mean = t.Groups[0].Mean - t.Groups[1].Mean
	n, m := float64(len(c[0])), float64(len(c[1]))
	if min(n, m) < 2 {
		return t
	}
	_, a := c[0].spread()
	_, b := c[1].spread()
	apart, pooled := a/n+b/m, ((n-1)*a+(m-1)*b)/(n+m-2)*(1/n+1/m)
	freedom := apart * apart / (a*a/(n*n*(n-1)) + b*b/(m*m*(m-1)))
	margin := distuv.StudentsT{Sigma: math.Sqrt(max(apart, pooled)), Nu: freedom}.Quantile(1 - miss/2)
	t.Low, t.High, t.Different = max(t.Mean-margin, -1), min(t.Mean+margin, 1), math.Abs(t.Mean) > margin
	return t
}

// judge takes cells by stage and then opponent. However many there are, it asks
// at most two questions, each at half of the error rate. A lone one gets no more, as
// the t test overshoots its level a little if runs either learn or fail.
func judge(cells []cell, opponents int) (Verdict, []Test) {
	end := meanOf(cells[len(cells)-opponents:])
	tests := []Test{end.test("end", usualErrorRate/2)}
	if len(cells) > opponents {
		tests = append(tests, meanOf(cells).test("curve", usualErrorRate/2))
	}
	switch {
	case min(len(end[0]), len(end[1])) < 2:
		return TooFew, tests
	case tests[0].Different || tests[len(tests)-1].Different:
		return Different, tests
	}
	return Noise, tests
}
