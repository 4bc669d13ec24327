package eval

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env/envtest/toygame"
	"github.com/salvo/salvo/internal/rng"
)

// luck says how results come about, beyond the true score.
type luck struct {
	draws  float64 // the share of the possible draws that happen
	repeat float64 // the chance that a seed's second game goes as its first did
	mirror float64 // the chance that the seed favours one seat, whoever is in it
}

var lucks = map[string]luck{
	"independent": {}, "draws": {draws: 0.6}, "repeating": {repeat: 0.7}, "identical": {repeat: 1},
	"mirrored": {mirror: 0.6}, "all": {draws: 0.3, repeat: 0.3, mirror: 0.3},
}

// pair draws the two scores of a seed, each with the true mean.
func (l luck) pair(stream *rng.Stream, truth float64) [2]float64 {
	first, second := stream.Float64(), stream.Float64()
	switch kind := stream.Float64(); {
	case kind < l.repeat:
		second = first
	case kind < l.repeat+l.mirror:
		second = 1 - first
	}
	draws := l.draws * 2 * min(truth, 1-truth)
	score := func(u float64) float64 {
		switch {
		case u < truth-draws/2:
			return 1
		case u < truth+draws/2:
			return 0.5
		}
		return 0
	}
	return [2]float64{score(first), score(second)}
}

func (l luck) coverage(truth float64, seeds, trials int) float64 {
	stream, covered := rng.New(1, math.Float64bits(truth), uint64(seeds)), 0
	for range trials {
		scores := series{gamesPerSeed: 2}
		for seed := range seeds {
			for _, score := range l.pair(&stream, truth) {
				scores.add(seed, noGroup, score)
			}
		}
		if _, low, high := scores.estimate(miss); low <= truth && truth <= high {
			covered++
		}
	}
	return float64(covered) / float64(trials)
}

type span struct{ low, high float64 }

func checkCoverage(t *testing.T, truths []float64, seedCounts []int, allowed span) {
	t.Helper()
	seen := span{1, 0}
	for name, l := range lucks {
		for _, truth := range truths {
			for _, seeds := range seedCounts {
				got := l.coverage(truth, seeds, 3000)
				seen = span{min(seen.low, got), max(seen.high, got)}
				if got < allowed.low || got > allowed.high {
					t.Errorf("%s, true score %v, %d seeds: coverage %.3f, want %v", name, truth, seeds, got, allowed)
				}
			}
		}
	}
	t.Logf("coverage from %.3f to %.3f", seen.low, seen.high)
}

func TestScoreIntervalsCover95Percent(t *testing.T) {
	t.Parallel()
	checkCoverage(t, []float64{0.2, 0.5, 0.65}, []int{100, 400}, span{0.93, 0.97})
}

func TestScoreIntervalsStayHonestNearTheEnds(t *testing.T) {
	t.Parallel()
	// With 100 seeds, a clean sweep just excludes 0.963.
	checkCoverage(t, []float64{0.001, 0.01, 0.05, 0.963, 0.98, 1}, []int{100}, span{0.93, 1})
}

func TestScoreIntervalsStayHonestWithFewGames(t *testing.T) {
	t.Parallel()
	checkCoverage(t, []float64{0.1, 0.3, 0.5}, []int{1, 3, 10}, span{0.93, 1})
}

// simulate tallies a two-seat tournament in which truth gives each pair's true score.
func simulate(field, games int, seed uint64, l luck, truth func(a, b int) float64) *tally {
	t := newTally(Options{Rules: toygame.Config(2).Rules, Agents: make([]agents.Agent, field), Seed: seed})
	stream := rng.New(seed)
	for index := 0; index < games; index += 2 {
		_, pair := t.schedule.game(index)
		scores := l.pair(&stream, truth(pair[0], pair[1]))
		seats := func(score float64) []Seat {
			return []Seat{{Agent: pair[0], Score: score}, {Agent: pair[1], Score: 1 - score}}
		}
		swapped := seats(scores[1])
		slices.Reverse(swapped)
		t.add(Game{Index: index, Seats: seats(scores[0])})
		t.add(Game{Index: index + 1, Seats: swapped})
	}
	return t
}

func byElo(elo []float64) func(a, b int) float64 {
	return func(a, b int) float64 { return 1 / (1 + math.Pow(10, (elo[b]-elo[a])/400)) }
}

func TestTournamentIntervalsCoverTheTrueStrengths(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		elo           []float64
		luck          string
		games, trials int
		allowed       span
	}{
		{[]float64{-250, -30, 80, 200}, "all", 480, 300, span{0.93, 0.97}},
		{[]float64{-120, 0, 120}, "repeating", 240, 300, span{0.93, 0.97}},
		{[]float64{-340, 340}, "independent", 100, 200, span{0.93, 1}}, // often never loses
	} {
		ratings, scores, truth := 0.0, 0.0, byElo(c.elo)
		for trial := range c.trials {
			for a, got := range simulate(len(c.elo), c.games, uint64(trial), lucks[c.luck], truth).result().Agents {
				if got.Rating.Low <= c.elo[a] && c.elo[a] <= got.Rating.High {
					ratings++
				}
				score := -0.5
				for b := range c.elo {
					score += truth(a, b)
				}
				if score /= float64(len(c.elo) - 1); got.Low <= score && score <= got.High {
					scores++
				}
			}
		}
		for what, covered := range map[string]float64{"rating": ratings, "score": scores} {
			got := covered / float64(c.trials*len(c.elo))
			if t.Logf("%v: %s coverage %.3f", c.elo, what, got); got < c.allowed.low || got > c.allowed.high {
				t.Errorf("want %v", c.allowed)
			}
		}
	}
}

func TestSPRTKeepsItsErrorRates(t *testing.T) {
	t.Parallel()
	const trials = 3000
	test := SPRT{Elo0: 0, Elo1: 70, Alpha: 0.05, Beta: 0.1}
	for _, name := range []string{"independent", "identical", "all"} {
		for _, c := range []struct {
			elo, rate float64
			wrong     Verdict
		}{{test.Elo0, test.Alpha, Accepted}, {test.Elo1, test.Beta, Rejected}} {
			stream, mistakes := rng.New(2), 0.0
			for range trials {
				running := newSequentialTest(test)
				for running.result.Verdict == Undecided {
					scores := lucks[name].pair(&stream, byElo([]float64{c.elo, 0})(0, 1))
					running.add((scores[0] + scores[1]) / 2)
				}
				if running.result.Verdict == c.wrong {
					mistakes++
				}
			}
			// A test that errs far less than it may is wasting games.
			got, noise := mistakes/trials, 2*math.Sqrt(c.rate*(1-c.rate)/trials)
			if t.Logf("%s at %v Elo: %s in %.3f", name, c.elo, c.wrong, got); got > c.rate+noise || got < c.rate/2 {
				t.Errorf("want at most %v, and near it", c.rate)
			}
		}
	}
}

func TestSPRTEndsWithoutVariance(t *testing.T) {
	for score, want := range map[float64]Verdict{0: Rejected, 0.5: Rejected, 1: Accepted} {
		running, seeds := newSequentialTest(SPRT{Elo1: 20, Alpha: 0.05, Beta: 0.05}), 0
		for ; running.result.Verdict == Undecided && seeds < 100; seeds++ {
			running.add(score)
		}
		// Each seed multiplies the odds by 0.529/0.5 or 0.471/0.5, and 1:20 is needed.
		if running.result.Verdict != want || seeds < 50 || seeds > 55 {
			t.Errorf("always %v: %s after %d seeds, want %s after 50 to 55", score, running.result.Verdict, seeds, want)
		}
	}
}

func TestAPlantedTrioIsReportedAsACycle(t *testing.T) {
	edges := map[pairing]float64{{1, 3}: 0.65, {3, 4}: 0.65, {4, 1}: 0.65}
	truth := func(a, b int) float64 {
		if score, planted := edges[pairing{a, b}]; planted {
			return score
		} else if score, planted := edges[pairing{b, a}]; planted {
			return 1 - score
		}
		return byElo([]float64{300, 0, -300, 0, 0})(a, b)
	}
	for seed := range uint64(10) {
		if got := fmt.Sprint(simulate(5, 4000, seed, lucks["all"], truth).cross.cycles()); got != "[[1 3 4]]" {
			t.Errorf("seed %d: cycles %s, want [[1 3 4]]", seed, got)
		}
	}
}

func TestNoiseMakesNoCycles(t *testing.T) {
	t.Parallel()
	for seed := range uint64(60) {
		equal := func(int, int) float64 { return 0.5 }
		if got := simulate(10, 1800, seed, lucks["repeating"], equal).cross.cycles(); got != nil {
			t.Errorf("seed %d: cycles %v among equals", seed, got)
		}
	}
}

func TestALongRingIsACycleToo(t *testing.T) {
	if got := fmt.Sprint(cycles([][]int{{2}, {0, 4}, {3}, {1}, {}})); got != "[[0 2 3 1]]" {
		t.Errorf("got %s", got)
	}
}

func TestRatingsAreFiniteWhenTheBetterAlwaysWins(t *testing.T) {
	ladder := func(a, b int) float64 { return max(0, min(1, float64(a-b))) }
	for _, field := range []int{2, 3, 8} {
		below := math.Inf(-1)
		for a, got := range simulate(field, 2000, 1, luck{}, ladder).result().Agents {
			if r := got.Rating; !(below < r.Elo && -1e5 < r.Low && r.Low < r.Elo && r.Elo < r.High && r.High < 1e5) {
				t.Errorf("agent %d of %d: %+v, above %v", a, field, *r, below)
			}
			below = got.Rating.Elo
		}
	}
}

func TestBradleyTerryFindsTheStrengthsBehindPoints(t *testing.T) {
	elo := []float64{-200, 50, 150}
	points := make([][]float64, len(elo))
	for a := range elo {
		for b := range elo {
			points[a] = append(points[a], 1e4*byElo(elo)(a, b))
		}
	}
	if lead := Leads(points); !floats.EqualApprox([]float64{lead(1, 0).Elo, lead(2, 0).Elo}, []float64{250, 350}, 0.01) || lead(2, 1).Low < 90 {
		t.Errorf("the leads are %v, %v and %v", lead(1, 0), lead(2, 0), lead(2, 1))
	}
}

func TestAHopelessAgentDoesNotBlurTheOthersRatings(t *testing.T) {
	got := simulate(3, 6000, 1, luck{}, byElo([]float64{50, -50, -1e4})).result().Agents[0].Rating
	if got.Low > 50 || got.High < 50 || got.High-got.Low > 25 {
		t.Errorf("got %+v, want 50 to within about 8", *got)
	}
}
