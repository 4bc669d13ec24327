package eval

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/internal/rng"
)

func contest(seats, games, contenders int, field ...agents.Agent) Options {
	options := toy(seats, games, field...)
	options.Contenders = contenders
	return options
}

func TestContendersGetTheSameSeatsSeedsAndRivals(t *testing.T) {
	for seats := 2; seats <= 6; seats++ {
		for rivals := 1; rivals <= 7; rivals++ {
			const contenders = 3
			list := schedule{agents: contenders + rivals, apart: contenders, seats: seats, seed: 5}
			sat, seeds := map[[2]int]int{}, map[uint64]bool{}
			for index := range rivals * list.gamesPerTable() {
				own := index % contenders
				seed, seated := list.game(index)
				firstSeed, want := list.game(index - own)
				want[slices.Index(want, 0)] = own
				if seed != firstSeed || !slices.Equal(seated, want) {
					t.Fatalf("%+v, game %d: %v on seed %d, want %v on %d", list, index, seated, seed, want, firstSeed)
				}
				seeds[seed] = true
				for seat, agent := range seated {
					sat[[2]int{agent, seat}]++
				}
			}
			if len(seeds) != rivals || len(sat) != list.agents*seats {
				t.Errorf("%+v: %d seeds and %d seatings", list, len(seeds), len(sat))
			}
			for place, got := range sat {
				if want := map[bool]int{true: rivals, false: contenders * (seats - 1)}[place[0] < contenders]; got != want {
					t.Errorf("%+v: agent %d had seat %d in %d games, want %d", list, place[0], place[1], got, want)
				}
			}
		}
	}
}

func TestTheDifferenceIsThatOfTheScores(t *testing.T) {
	for _, seats := range []int{2, 3, 4} {
		options := contest(seats, 1440, 3, sharp, random, random, random, sharp)
		got, _ := play(t, options)
		d, twin := got.Difference, got.Agents[1].Difference
		if math.Abs(d.Mean-(got.Agents[0].Score-got.Agents[2].Score)) > 1e-9 || d.Low <= 0 || d.High <= d.Mean || d.Pairs != 480 {
			t.Errorf("%d seats: %+v between %v and %v", seats, *d, got.Agents[0].Score, got.Agents[2].Score)
		}
		if twin.Mean != 0 || twin.Low >= 0 || twin.High <= 0 || got.Agents[2].Difference != nil || got.Cross[0][2].Games != 0 {
			t.Errorf("%d seats: a copy of the control differs by %+v", seats, *twin)
		}
		options.Workers = 5
		if again, _ := play(t, options); asJSON(t, again) != asJSON(t, got) {
			t.Errorf("%d seats: the workers change the result", seats)
		}
	}
}

func TestAGameWithoutItsTwinIsLeftOut(t *testing.T) {
	whole, _ := play(t, contest(2, 10, 2, sharp, random, random))
	if odd, _ := play(t, contest(2, 11, 2, sharp, random, random)); *odd.Difference != *whole.Difference {
		t.Errorf("got %+v, want %+v", *odd.Difference, *whole.Difference)
	}
}

func TestContendersResumeOnlyAsContenders(t *testing.T) {
	options := contest(2, 40, 2, sharp, random, random)
	want, _ := play(t, options)
	options.Folder, options.Games = &Folder{Dir: t.TempDir()}, 13
	play(t, options)
	options.Games = 40
	if got, _ := play(t, options); asJSON(t, got) != asJSON(t, want) {
		t.Errorf("resumed to %s, want %s", asJSON(t, got), asJSON(t, want))
	}
	options.Contenders = 0
	if _, err := Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), "take turns") {
		t.Errorf("a tournament in the same folder: %v", err)
	}
}

// twins draws the scores of a candidate and a control. They share their luck,
// except in a share of the seeds.
type twins struct {
	candidate, control, apart float64
	luck                      luck
}

// seed delivers the four games of a seed.
func (w twins) seed(stream *rng.Stream, seed int, deliver func(Game)) {
	shared := rng.New(stream.Uint64())
	own := shared
	if stream.Float64() < w.apart {
		own = rng.New(stream.Uint64())
	}
	scores, seats := [2][2]float64{w.luck.pair(&own, w.candidate), w.luck.pair(&shared, w.control)}, make([]Seat, 2)
	for game := range 4 {
		score := scores[game%2][game/2]
		seats[0], seats[1] = Seat{Agent: game % 2, Score: score}, Seat{Agent: 2, Score: 1 - score}
		deliver(Game{Index: 4*seed + game, Seats: seats})
	}
}

func (w twins) verdict(stream *rng.Stream, test *SPRT) Verdict {
	options := contest(2, 0, 2, random, random, random)
	options.SPRT = test
	t := newTally(options)
	t.cross = nil // only slows the trials
	for seed := 0; !t.finished(); seed++ {
		w.seed(stream, seed, t.add)
	}
	return t.test.result.Verdict
}

func (w twins) coverage(seeds, trials int) float64 {
	stream, covered, truth := rng.New(3, uint64(seeds)), 0.0, w.candidate-w.control
	for range trials {
		paired := newComparison(schedule{agents: 3, apart: 2, seats: 2})
		for seed := range seeds {
			w.seed(&stream, seed, func(game Game) { paired.add(seed, game, repeat{}) })
		}
		if d := paired.difference(0); d.Low <= truth && truth <= d.High {
			covered++
		}
	}
	return covered / float64(trials)
}

func TestDifferenceIntervalsCover95Percent(t *testing.T) {
	t.Parallel()
	check := func(what string, allowed span, seedCounts []int, cases ...twins) {
		seen := span{1, 0}
		for _, w := range cases {
			for _, seeds := range seedCounts {
				got := w.coverage(seeds, 1500)
				if seen = (span{min(seen.low, got), max(seen.high, got)}); got < allowed.low || got > allowed.high {
					t.Errorf("%+v, %d seeds: coverage %.3f, want %v", w, seeds, got, allowed)
				}
			}
		}
		t.Logf("%s: coverage from %.3f to %.3f", what, seen.low, seen.high)
	}
	usual := []twins{{0.5, 0.5, 1, lucks["independent"]}, {0.6, 0.5, 0.5, lucks["all"]}, {0.3, 0.7, 0.2, lucks["identical"]}}
	check("many seeds", span{0.94, 0.98}, []int{200}, usual...)
	check("few seeds", span{0.94, 1}, []int{1, 3, 10}, usual...)
	var rare []twins
	for _, lead := range []float64{0, 0.03, 0.06, 0.08, 0.1, 0.13, 0.3, 0.65, 0.97} {
		rare = append(rare, twins{0.01 + lead, 0.01, 0, lucks["identical"]})
	}
	check("mostly equal differences", span{0.94, 1}, []int{3, 10, 50}, rare...)
}

func TestAPairedSPRTKeepsItsErrorRates(t *testing.T) {
	const trials = 1000
	test := SPRT{Elo0: 0, Elo1: 100, Alpha: 0.05, Beta: 0.1}
	for _, c := range []struct {
		elo, rate float64
		wrong     Verdict
	}{{test.Elo0, test.Alpha, Accepted}, {test.Elo1, test.Beta, Rejected}} {
		stream, mistakes := rng.New(4), 0.0
		w := twins{byElo([]float64{c.elo, 0})(0, 1), 0.5, 0.7, lucks["all"]}
		for range trials {
			if w.verdict(&stream, &test) == c.wrong {
				mistakes++
			}
		}
		got, noise := mistakes/trials, 2*math.Sqrt(c.rate*(1-c.rate)/trials)
		if t.Logf("at %v Elo: %s in %.3f", c.elo, c.wrong, got); got > c.rate+noise || got < c.rate/4 {
			t.Errorf("want at most %v, and near it", c.rate)
		}
	}
}
