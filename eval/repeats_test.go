package eval

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// pickRules are of a game of one turn on one of a few boards, in which the higher number wins.
type pickRules struct {
	Boards int `json:"boards" help:"how many there are"`
}

func init() {
	env.Register(env.Game{Name: "pick", Version: 1, DefaultRules: func() env.Rules { return &pickRules{5} }, NewOrders: func() env.Orders { return new(int) }})
}

func (r *pickRules) Validate() error         { return nil }
func (r *pickRules) Spec() env.Spec          { return env.Spec{Game: "pick", Seats: 2, MaxTurns: 1} }
func (r *pickRules) NewState() env.State     { return &pickState{boards: uint64(r.Boards)} }
func (r *pickRules) WithOpenings() env.Rules { return &pickRules{1 << 30} }

type pickState struct {
	boards, board uint64
	picks         []Seat
}

func (s *pickState) Reset(seed uint64)      { s.board, s.picks = seed%s.boards, nil }
func (s *pickState) View(int) env.View      { return &s.board }
func (s *pickState) Active(int) bool        { return !s.Over() }
func (s *pickState) Over() bool             { return s.picks != nil }
func (s *pickState) Score(seat int) float64 { return s.picks[seat].pointsAgainst(s.picks[1-seat]) }
func (s *pickState) Terms(int, []float32)   {}
func (s *pickState) Step(orders []env.Orders) {
	s.picks = []Seat{{Score: float64(*orders[0].(*int))}, {Score: float64(*orders[1].(*int))}}
}

type picker struct {
	pick   func(board uint64, luck *rng.Stream) int
	stream rng.Stream
}

func (p *picker) Reset(seed uint64) { p.stream = rng.New(seed) }
func (p *picker) Act(_ context.Context, view env.View) (env.Orders, error) {
	return new(p.pick(*view.(*uint64), &p.stream)), nil
}

func picking(pick func(board uint64, luck *rng.Stream) int) agents.Agent {
	return agents.Agent{Name: "picker", NewPlayer: func(env.Rules) (env.Player, error) { return &picker{pick: pick}, nil }}
}

var (
	steady = picking(func(uint64, *rng.Stream) int { return 1 })
	// specialist beats steady on four of the first five boards, and on half of the others.
	specialist = picking(func(board uint64, _ *rng.Stream) int {
		if stream := rng.New(board); board >= 5 {
			return 2 * stream.IntN(2)
		}
		return 2 * int(min(board, 1))
	})
	// gambler scores 0.8 against steady.
	gambler = picking(func(_ uint64, luck *rng.Stream) int { return 2 * min(luck.IntN(5), 1) })
)

func pick(games int, field ...agents.Agent) Options {
	return Options{Rules: &pickRules{5}, Agents: field, Games: games, Seed: 1, Workers: 2}
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

func TestRepeatedGamesAreWorthAsMuchAsTheDistinctOnes(t *testing.T) {
	once, _ := play(t, pick(10, specialist, steady))
	often, _ := play(t, pick(1000, specialist, steady))
	want, got := once.Agents[0], often.Agents[0]
	if often.Games != 1000 || often.DistinctGames != 10 || !near(got.Score, 0.8) || !near(got.Rating.Elo, want.Rating.Elo) ||
		math.Abs(got.Rating.Low-want.Rating.Low) > 40 {
		t.Errorf("got %s, want as %s", asJSON(t, often), asJSON(t, once))
	}
	for _, pair := range [][2]Standing{{got.Standing, want.Standing}, {got.BySeat[1], want.BySeat[1]}, {often.Cross[0][1], once.Cross[0][1]}} {
		if !near(pair[0].Low, pair[1].Low) || !near(pair[0].High, pair[1].High) {
			t.Errorf("got %+v, want the interval of %+v", pair[0], pair[1])
		}
	}

	options := pick(20, specialist, steady, steady)
	options.Contenders = 2
	once, _ = play(t, options)
	options.Games = 2000
	if often, _ = play(t, options); !near(often.Difference.Low, once.Difference.Low) || often.Difference.Low > 0 {
		t.Errorf("got %+v, want %+v", *often.Difference, *once.Difference)
	}
}

func TestAnSPRTGivesUpOnRepeatedGames(t *testing.T) {
	for contenders, field := range map[int][]agents.Agent{0: {specialist, steady}, 2: {specialist, steady, steady}} {
		options := pick(100_000, field...)
		options.Contenders, options.SPRT = contenders, &SPRT{Elo1: 20, Alpha: 0.05, Beta: 0.05}
		if got, _ := play(t, options); got.SPRT.Verdict != Undecided || got.Games > 500 {
			t.Errorf("%+v after %d games", *got.SPRT, got.Games)
		}
		options.Agents[0] = gambler
		if got, _ := play(t, options); got.SPRT.Verdict != Accepted {
			t.Errorf("with chance: %+v after %d games", *got.SPRT, got.Games)
		}
	}
}

func TestEqualGamesOfAgentsWithChanceAllCount(t *testing.T) {
	options := pick(1200, gambler, steady, specialist)
	got, games := play(t, options)
	independent := newTally(options)
	for _, game := range games {
		game.Start = ""
		independent.add(game)
	}
	want := independent.result()
	if got.DistinctGames != 810 || got.Agents[0].Standing != want.Agents[0].Standing || got.Agents[1].Low > want.Agents[1].Low-0.05 {
		t.Errorf("got %s, and without regard to repeats %s", asJSON(t, got), asJSON(t, want))
	}
	options.Workers = 5
	if again, _ := play(t, options); asJSON(t, again) != asJSON(t, got) {
		t.Error("the result depends on the workers")
	}
}

func TestOrdersHaveEqualDigestsOnlyIfTheyAreEqual(t *testing.T) {
	type unit struct {
		Name   string
		Target *int
		Fires  bool
		Angle  float64
	}
	all := func() []env.Orders {
		return []env.Orders{
			nil, &[]unit{}, &[]unit{{}}, &[]unit{{}, {}}, &[]unit{{Name: "a"}}, &[]unit{{Target: new(0)}}, &[]unit{{Target: new(1)}}, &[]unit{{Fires: true}},
			&[]unit{{Angle: 0.5}}, &map[string]*int{"a": new(1), "b": new(2)}, &map[string]*int{"a": new(2), "b": new(1)}, &[][]uint8{{1}, {}}, &[][]uint8{{}, {1}},
		}
	}
	for i, a := range all() {
		for j, b := range all() {
			if bytes.Equal(appendValue(nil, reflect.ValueOf(a)), appendValue(nil, reflect.ValueOf(b))) != (i == j) {
				t.Errorf("%v and %v", a, b)
			}
		}
	}
}

func TestRowsWithoutDigestsCountOnceToo(t *testing.T) {
	options := inFolder(t.TempDir(), pick(100, specialist, steady))
	play(t, options)
	rows := regexp.MustCompile(`,"(start|orders)":"\w+"`).ReplaceAll(read(t, options.Folder.Dir, rowsFile), nil)
	write(t, rows, options.Folder.Dir, rowsFile)
	options.Games = 200
	if got, _ := play(t, options); got.DistinctGames != 10 || !bytes.HasPrefix(read(t, options.Folder.Dir, rowsFile), rows) {
		t.Errorf("%d distinct games, want 10, after the rows as they were", got.DistinctGames)
	}
}

func TestOpeningsAreVariedOnlyWhereGamesWouldRepeat(t *testing.T) {
	wavering := picking(func(board uint64, luck *rng.Stream) int { return int(board%2) * luck.IntN(1e9) })
	erratic := picking(func(_ uint64, luck *rng.Stream) int { return luck.IntN(1e9) })
	begun := inFolder(t.TempDir(), pick(10, specialist, steady))
	play(t, begun)
	begun.Games = 1000
	for name, c := range map[string]struct {
		options Options
		fixed   []string
		want    bool
	}{
		"no chance":             {pick(11, specialist, steady), nil, true},
		"one such pair":         {pick(120, erratic, specialist, erratic, steady), nil, true},
		"chance on some boards": {pick(1000, wavering, steady), nil, true},
		"chance":                {pick(1000, erratic, steady), nil, false},
		"a short list":          {pick(10, specialist, steady), nil, false},
		"the user's choice":     {pick(1000, specialist, steady), []string{"Rules.Boards"}, false},
		"a folder's choice":     {begun, nil, false},
		"a game without any":    {toy(2, 1000, sharp, sharp), nil, false},
	} {
		rules, err := VaryOpenings(t.Context(), c.options, c.fixed)
		if err != nil || (rules != c.options.Rules) != c.want {
			t.Errorf("%s: got %+v and %v", name, rules, err)
		}
	}
}

// boards simulates a match on a few boards that are taken at random. The first agent wins
// a game with the true chance: each time anew, or if it has no chance, once for each board.
type boards struct {
	count  int
	chance bool
	truth  float64
}

func (b boards) tally(trial uint64, seeds int, test *SPRT) *tally {
	t := newTally(Options{Rules: &pickRules{}, Agents: make([]agents.Agent, 2), SPRT: test, Seed: trial})
	t.cross = nil // only slows the trials
	stream := rng.New(5, trial)
	for seed := 0; seed < seeds && !t.finished(); seed++ {
		board := stream.IntN(b.count)
		luck := rng.New(6, trial, uint64(board))
		if b.chance {
			luck = rng.New(stream.Uint64())
		}
		for game, score := range lucks["repeating"].pair(&luck, b.truth) {
			seats := []Seat{{Agent: 0, Score: score}, {Agent: 1, Score: 1 - score}}
			if game == 1 {
				slices.Reverse(seats)
			}
			t.add(Game{Index: 2*seed + game, Start: fmt.Sprint(board), Orders: "any", Seats: seats})
		}
	}
	return t
}

func TestIntervalsCoverTheTruthWhenGamesRepeat(t *testing.T) {
	t.Parallel()
	const trials, seeds = 400, 100
	for b, allowed := range map[boards]span{
		{5, false, 0.5}: {0.93, 1}, {5, false, 0.8}: {0.93, 1}, {30, false, 0.5}: {0.93, 0.99}, {200, false, 0.7}: {0.93, 0.99},
		{1, true, 0.8}: {0.92, 0.98}, {5, true, 0.5}: {0.92, 0.98}, {200, true, 0.9}: {0.92, 0.98},
	} {
		covered, mean := 0.0, 0.0
		for trial := range uint64(trials) {
			got := b.tally(trial, seeds, nil).agents[0].overall.standing()
			if mean += got.Score / trials; got.Low <= b.truth && b.truth <= got.High {
				covered += 1.0 / trials
			}
		}
		if t.Logf("%+v: coverage %.3f, mean score %.3f", b, covered, mean); covered < allowed.low || covered > allowed.high+1e-9 || b.chance && math.Abs(mean-b.truth) > 0.01 {
			t.Errorf("want coverage in %v, and no bias", allowed)
		}
	}
}

func TestSPRTKeepsItsErrorRatesWhenGamesRepeat(t *testing.T) {
	t.Parallel()
	const trials = 400
	test := SPRT{Elo0: 0, Elo1: 100, Alpha: 0.05, Beta: 0.1}
	for _, b := range []boards{{count: 5}, {count: 60}, {count: 1, chance: true}, {count: 60, chance: true}} {
		for _, c := range []struct {
			elo, rate float64
			wrong     Verdict
		}{{test.Elo0, test.Alpha, Accepted}, {test.Elo1, test.Beta, Rejected}} {
			b.truth = byElo([]float64{c.elo, 0})(0, 1)
			verdicts := map[Verdict]float64{}
			for trial := range uint64(trials) {
				verdicts[b.tally(trial, math.MaxInt, &test).test.result.Verdict] += 1.0 / trials
			}
			noise := 2 * math.Sqrt(c.rate*(1-c.rate)/trials)
			if t.Logf("%+v: %s in %.3f, undecided in %.3f", b, c.wrong, verdicts[c.wrong], verdicts[Undecided]); verdicts[c.wrong] > c.rate+noise || b.chance && verdicts[Undecided] > 0 {
				t.Errorf("want at most %v, and a verdict where there is chance", c.rate)
			}
		}
	}
}

func TestAMeanReturnWeighsStartsAsTheyOccur(t *testing.T) {
	earnings := func(starts ...string) *Return {
		options := Options{Rules: &pickRules{2}, Agents: []agents.Agent{{}, {}}, Games: 400}
		counted := newTally(options)
		for index := range options.Games {
			_, seated := options.schedule().game(index)
			game := Game{Index: index, Start: starts[index/2%len(starts)], Orders: "same"}
			for _, agent := range seated {
				game.Seats = append(game.Seats, Seat{Agent: agent, Score: 0.5, Return: new(float64(len(game.Start)))})
			}
			counted.add(game)
		}
		return counted.result().Agents[0].Return
	}
	if got := earnings("a", "a", "a", "rarer"); math.Abs(got.Mean-2) > 1e-9 || got.Low > 1 || got.High < 5 {
		t.Errorf("two different games give %+v", got)
	}
	if got := earnings("a"); got != nil {
		t.Errorf("one game, repeated, gives %+v", got)
	}
}
