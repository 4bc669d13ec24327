package compare

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/salvo/salvo/internal/rng"
)

// world says how the true strengths of runs come about, as log odds.
type world struct {
	name              string
	stages, opponents int
	level             float64
	lasting, passing  float64 // the spread of a run's luck throughout, and at one stage
	collapses         float64 // the share of runs that never learn
}

var worlds = []world{
	{"luck that lasts", 4, 4, 0, 0.3, 0.1, 0},
	{"luck that passes, many looks", 12, 6, 0, 0, 0.5, 0},
	{"the luck of games alone", 4, 4, 0, 0, 0, 0},
	{"nearly every game won", 4, 2, 5, 0.7, 0.3, 0},
	{"one look", 1, 1, 1, 0.5, 0, 0},
	{"a fifth of the runs collapse", 4, 4, 1, 0.2, 0.1, 0.2},
	{"half of the runs collapse", 4, 4, 1, 0.1, 0.1, 0.5},
}

// rate is the share of comparisons that find a difference, when the first group has a lead.
func (w world) rate(runs [2]int, lead float64, trials int) float64 {
	const games = 200
	stream, found := rng.New(1), 0
	random := rand.New(&stream)
	for range trials {
		cells := make([]cell, w.stages*w.opponents)
		for side, count := range runs {
			for range count {
				strength := w.level + lead*float64(1-side) + w.lasting*random.NormFloat64()
				if random.Float64() < w.collapses {
					strength -= 3
				}
				var now float64
				for i := range cells {
					if i%w.opponents == 0 {
						now = strength + w.passing*random.NormFloat64()
					}
					chance := 1 / (1 + math.Exp(-now))
					wins := min(max(math.Round(games*chance+math.Sqrt(games*chance*(1-chance))*random.NormFloat64()), 0), games)
					smoothed := (wins + 1) / (games + 2)
					cells[i][side] = append(cells[i][side], measure{wins / games, smoothed * (1 - smoothed) / games})
				}
			}
		}
		if verdict, _ := judge(cells, w.opponents); verdict == Different {
			found++
		}
	}
	return float64(found) / float64(trials)
}

func TestEqualGroupsAreSeldomCalledDifferent(t *testing.T) {
	t.Parallel()
	const trials = 1000
	for _, w := range worlds {
		for _, runs := range [][2]int{{2, 2}, {2, 3}, {3, 3}, {8, 8}, {3, 10}} {
			rate, stated := w.rate(runs, 0, trials), errorRate(runs[0], runs[1])
			if t.Logf("%s, %v runs: %.3f", w.name, runs, rate); rate > stated+2*math.Sqrt(stated/trials) {
				t.Errorf("%s, %v runs: %.3f are called different", w.name, runs, rate)
			}
		}
	}
}

// Runs that score exactly 0 or 1 are the worst case for a t test, and few enough
// outcomes to add up.
func TestTheErrorRateHoldsIfRunsEitherLearnOrFail(t *testing.T) {
	runsOf := func(count, learned int) sample {
		return append(slices.Repeat(sample{{1, 1e-4}}, learned), slices.Repeat(sample{{0, 1e-4}}, count-learned)...)
	}
	for _, runs := range [][2]int{{2, 2}, {2, 3}, {2, 6}, {2, 100}, {3, 3}, {3, 5}, {4, 30}, {5, 6}, {7, 7}, {8, 9}} {
		for _, chance := range []float64{0.1, 0.2, 0.3, 0.4, 0.5} {
			first, second, rate := distuv.Binomial{N: float64(runs[0]), P: chance}, distuv.Binomial{N: float64(runs[1]), P: chance}, 0.0
			for i := range runs[0] + 1 {
				for j := range runs[1] + 1 {
					if verdict, _ := judge([]cell{{runsOf(runs[0], i), runsOf(runs[1], j)}}, 1); verdict == Different {
						rate += first.Prob(float64(i)) * second.Prob(float64(j))
					}
				}
			}
			if rate > errorRate(runs[0], runs[1]) {
				t.Errorf("%v runs, of which %v learn: %.3f are called different", runs, chance, rate)
			}
		}
	}
}

func TestAPlantedDifferenceIsFound(t *testing.T) {
	w := worlds[0]
	for _, c := range []struct {
		runs           int
		spreads, least float64
	}{{3, 2, 0.1}, {3, 3, 0.35}, {3, 5, 0.8}, {5, 2, 0.5}, {5, 3, 0.9}, {10, 2, 0.95}} {
		rate := w.rate([2]int{c.runs, c.runs}, c.spreads*w.lasting, 1000)
		if t.Logf("%+v: %.2f", c, rate); rate < c.least {
			t.Errorf("%+v: it is found in %.2f of comparisons", c, rate)
		}
	}
}

func TestTheIntervalIsWelchs(t *testing.T) {
	spread := sample{{0.6, 0}, {0.7, 0}, {0.8, 0}}
	for margin, other := range map[float64]sample{
		2.776445 * math.Sqrt(0.02/3): {{0.4, 0}, {0.5, 0}, {0.6, 0}}, // t with 4 degrees of freedom
		4.302653 * math.Sqrt(0.01/3): {{0.5, 0}, {0.5, 0}, {0.5, 0}}, // and with 2
	} {
		if got := (cell{spread, other}).test("end", 0.05); math.Abs(got.Low-(0.2-margin)) > 1e-6 || math.Abs(got.High-(0.2+margin)) > 1e-6 {
			t.Errorf("got %+v, want a margin of %v", got, margin)
		}
	}
}
