package eval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest/toygame"
)

var (
	sharp  = agents.Agent{Name: "sharp", NewPlayer: toygame.NewSharp}
	random = agents.Agent{Name: "random", NewPlayer: toygame.NewRandom}
)

func toy(seats, games int, field ...agents.Agent) Options {
	return Options{Rules: toygame.Config(seats).Rules, Agents: field, Games: games, Seed: 7, Workers: 2}
}

// play returns the result and the games, without their timings.
func play(t *testing.T, options Options) (*Result, []Game) {
	t.Helper()
	var games []Game
	options.OnGame = func(game Game) error {
		for seat := range game.Seats {
			game.Seats[seat].Slowest = 0
		}
		games = append(games, game)
		return nil
	}
	result, err := Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return result, games
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// outsider stands in for a program. It fails every move of the games whose seat
// seed is odd, and counts how many of its kind are made and open.
type outsider struct {
	env.Player
	failure error
	census  *census
	seed    uint64
}

type census struct{ made, open atomic.Int32 }

func newOutsider(failure error) (agents.Agent, *census) {
	count := &census{}
	return agents.Agent{Name: "outsider", Outside: true, NewPlayer: func(rules env.Rules) (env.Player, error) {
		inner, err := toygame.NewRandom(rules)
		count.made.Add(1)
		count.open.Add(1)
		return &outsider{Player: inner, failure: failure, census: count}, err
	}}, count
}

func (o *outsider) Reset(seed uint64) { o.seed = seed; o.Player.Reset(seed) }
func (o *outsider) Close() error      { o.census.open.Add(-1); return nil }
func (o *outsider) Stderr() []byte {
	return fmt.Appendf(nil, "%s\nseed %d\n", strings.Repeat("chatter ", 500), o.seed)
}

func (o *outsider) Act(ctx context.Context, view env.View) (env.Orders, error) {
	if o.failure != nil && o.seed%2 == 1 {
		return nil, o.failure
	}
	return o.Player.Act(ctx, view)
}

func TestWorkersChangeNothing(t *testing.T) {
	for _, options := range []Options{
		toy(2, 301, random, random), toy(2, 301, random, sharp, random), toy(4, 301, sharp, random),
		toy(3, 301, random, random, sharp, random, random),
	} {
		options.Workers = 1
		want, wantGames := play(t, options)
		options.Workers = 5
		got, gotGames := play(t, options)
		if asJSON(t, got) != asJSON(t, want) || !reflect.DeepEqual(gotGames, wantGames) {
			t.Errorf("5 workers gave\n%s\nand 1 gave\n%s", asJSON(t, got), asJSON(t, want))
		}
		if got.Games != 301 || len(gotGames) != 301 || gotGames[300].Index != 300 {
			t.Errorf("%d games counted and %d delivered, want 301", got.Games, len(gotGames))
		}
	}
}

func TestTheResultAddsUpTheGames(t *testing.T) {
	result, games := play(t, toy(3, 300, random, random, random, sharp))
	for a, got := range result.Agents {
		var want Standing
		for _, game := range games {
			if seat := game.firstSeat(a); seat >= 0 {
				want.Games++
				want.Score += game.Seats[seat].Score
				if game.Seats[seat].Score == 1 {
					want.Wins++
				}
			}
		}
		bySeat := got.BySeat[0].Wins + got.BySeat[1].Wins + got.BySeat[2].Wins
		if got.Games != 225 || got.Wins != want.Wins || bySeat != want.Wins || math.Abs(got.Score-want.Score/225) > 1e-12 {
			t.Errorf("agent %d: %+v, want 225 games, %d wins and %v points", a, got.Standing, want.Wins, want.Score)
		}
		for b := range a {
			if there, back := result.Cross[a][b], result.Cross[b][a]; there.Wins != back.Losses || math.Abs(there.Score+back.Score-1) > 1e-12 {
				t.Errorf("%d against %d is %+v, and the reverse is %+v", a, b, there, back)
			}
		}
	}
}

func TestAnAgentIsNotJudgedAgainstItsCopies(t *testing.T) {
	game := Game{Seats: []Seat{{Agent: 0, Score: 2. / 3}, {Agent: 1, Score: 1}, {Agent: 1, Score: 1. / 6}, {Agent: 1, Score: 1. / 6}}}
	if one, three := game.outcomeOf(0), game.outcomeOf(1); one != (outcome{loss, 2. / 3}) || three != (outcome{win, 1. / 3}) {
		t.Errorf("the single seat got %v, and the three got %v", one, three)
	}
	game.Seats[0].Score, game.Seats[1].Score = 5./6, 5./6
	if game.outcomeOf(0).place != draw || game.Lost(0) || game.Lost(1) || game.Lost(2) {
		t.Error("a shared first place is no draw")
	}
}

func TestAResultHasTheMeanLengthOfTheGames(t *testing.T) {
	result, games := play(t, toy(2, 8, sharp, random))
	want := 0.0
	for _, game := range games {
		want += float64(game.Turns) / 8
	}
	if got := result.Agents[1].MeanTurns; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAGameCanBePlayedAgainAlone(t *testing.T) {
	options := toy(3, 40, random, sharp, random, random)
	options.Record = true
	_, games := play(t, options)
	for _, game := range games {
		again := toy(3, 1)
		again.Seed, again.Record = game.Seed, true
		for _, seat := range game.Seats {
			again.Agents = append(again.Agents, options.Agents[seat.Agent])
		}
		if _, got := play(t, again); len(game.Record.Turns) != game.Turns || !reflect.DeepEqual(got[0].Record, game.Record) {
			t.Fatalf("game %d went differently alone", game.Index)
		}
	}
}

func TestFaultsAreCountedApartFromFairLosses(t *testing.T) {
	flaky, _ := newOutsider(&env.Fault{Kind: env.FaultCrash, Detail: "exit status 3"})
	result, games := play(t, toy(2, 100, flaky, sharp))
	var faulty []Game
	fair := 0
	for _, game := range games {
		if env.SeatSeed(game.Seed, game.firstSeat(0))%2 == 1 {
			faulty = append(faulty, game)
		} else if game.Lost(0) {
			fair++
		}
	}
	got := result.Agents[0]
	if fair == 0 || got.FairLosses != fair || got.Faults != len(faulty) || got.Losses != fair+len(faulty) || result.Agents[1].Faults != 0 {
		t.Fatalf("got %+v, want %d fair losses and %d faults", got, fair, len(faulty))
	}
	report, first := got.FaultReports[0], faulty[0]
	ending := fmt.Sprintf("seed %d\n", env.SeatSeed(first.Seed, first.firstSeat(0)))
	if report.Kind != env.FaultCrash || report.Games != len(faulty) || report.FirstGame != first.Index ||
		!strings.HasSuffix(report.Stderr, ending) || len(report.Stderr) > stderrTail {
		t.Errorf("got %+v, want a crash from game %d on", report, first.Index)
	}
}

// dead is a program that fails in every turn.
type dead struct{ env.Player }

func (dead) Reset(uint64)   {}
func (dead) Stderr() []byte { return []byte("no module named torch") }
func (dead) Act(context.Context, env.View) (env.Orders, error) {
	return nil, &env.Fault{Kind: env.FaultTimeout, Detail: "no answer"}
}

type mute struct{ dead }

func (mute) Act(context.Context, env.View) (env.Orders, error) { return nil, nil }

func TestAnAgentThatNeverPlaysGetsNoVerdict(t *testing.T) {
	broken := agents.Agent{Name: "broken", Outside: true, NewPlayer: func(env.Rules) (env.Player, error) { return dead{}, nil }}
	tested := toy(2, 1000, sharp, broken)
	tested.SPRT = &SPRT{Elo1: 400, Alpha: 0.4, Beta: 0.4} // two seeds would settle it
	forfeits := contest(2, 100, 2, sharp, broken, random)
	forfeits.Forfeits = true
	rival := forfeits
	rival.Agents = []agents.Agent{sharp, random, broken}
	for _, options := range []Options{tested, toy(2, 1, broken, sharp), toy(4, 1000, sharp, random, broken, random, random), contest(2, 100, 2, sharp, broken, random), rival} {
		games := 0
		options.OnGame = func(Game) error { games++; return nil }
		result, err := Run(t.Context(), options)
		if result != nil || err == nil || !strings.Contains(err.Error(), "broken gave no orders") || !strings.Contains(err.Error(), "named torch") || games > 16 {
			t.Errorf("after %d games: %+v and %v", games, result, err)
		}
	}
	broken.NewPlayer = func(env.Rules) (env.Player, error) { return mute{}, nil }
	if _, err := Run(t.Context(), toy(2, 100, sharp, broken)); err == nil || !strings.Contains(err.Error(), "without an answer") {
		t.Errorf("a program that is silent without a fault: %v", err)
	}
	if got, _ := play(t, forfeits); got.Agents[1].Faults != 50 {
		t.Errorf("a candidate that forfeits: %+v", got.Agents[1])
	}
}

func TestTheGameToWatchIsTheFirstLoss(t *testing.T) {
	result, games := play(t, toy(2, 60, random, random, sharp))
	want := slices.IndexFunc(games, func(g Game) bool { return g.Lost(1) })
	if got := result.GameToWatch(1); got.Index != want || got.Seed != games[want].Seed || result.GameToWatch(2).Index != 0 {
		t.Errorf("got %+v, want game %d", got, want)
	}
}

func TestPlayersAreReusedAndAlwaysClosed(t *testing.T) {
	broken := errors.New("broken")
	unmakeable := agents.Agent{Name: "none", NewPlayer: func(env.Rules) (env.Player, error) { return nil, broken }}
	for name, c := range map[string]struct {
		failure, want error
		rival         agents.Agent
		atGame20      func(cancel func()) error
	}{
		"to the end":        {rival: sharp},
		"a player's error":  {rival: sharp, failure: broken, want: broken},
		"no rival":          {rival: unmakeable, want: broken},
		"the callback ends": {rival: sharp, want: broken, atGame20: func(func()) error { return broken }},
		"the context ends":  {rival: sharp, want: context.Canceled, atGame20: func(cancel func()) error { cancel(); return nil }},
	} {
		agent, count := newOutsider(c.failure)
		ctx, cancel := context.WithCancel(t.Context())
		options := toy(2, 500, agent, c.rival)
		options.OnGame = func(game Game) error {
			if game.Index == 20 && c.atGame20 != nil {
				return c.atGame20(cancel)
			}
			return nil
		}
		result, err := Run(ctx, options)
		cancel()
		if made := count.made.Load(); !errors.Is(err, c.want) || made < 1 || made > 2 || count.open.Load() != 0 {
			t.Errorf("%s: error %v, %d players made, %d left open", name, err, made, count.open.Load())
		}
		if errors.Is(err, context.Canceled) && result.Games != 21 {
			t.Errorf("%s: the result so far has %d games, want 21", name, result.Games)
		}
	}
}

func TestAnSPRTStopsAtTheSameWholeSeedForAnyWorkers(t *testing.T) {
	for want, field := range map[Verdict][]agents.Agent{Accepted: {sharp, random}, Rejected: {random, sharp}} {
		options := toy(2, 10_000, field...)
		options.SPRT, options.Workers = &SPRT{Elo1: 50, Alpha: 0.05, Beta: 0.05}, 1
		first, _ := play(t, options)
		options.Workers = 4
		second, _ := play(t, options)
		if first.SPRT.Verdict != want || first.Games > 100 || first.Games%2 != 0 || asJSON(t, first) != asJSON(t, second) {
			t.Errorf("%s after %d games, then %s after %d; want %s", first.SPRT.Verdict, first.Games, second.SPRT.Verdict, second.Games, want)
		}
		options.Games = 4
		if short, _ := play(t, options); short.SPRT.Verdict != Undecided {
			t.Errorf("%s after 4 games", short.SPRT.Verdict)
		}
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	withSPRT := func(test SPRT, field ...agents.Agent) Options {
		options := toy(2, 100, field...)
		options.SPRT = &test
		return options
	}
	for want, options := range map[string]Options{
		"no rules":               {},
		"no agents":              toy(2, 10),
		"name an opponent":       toy(2, 10, sharp),
		"at least 1":             toy(2, 0, sharp, sharp),
		"cannot make players":    toy(2, 10, sharp, agents.Agent{}),
		"play at least 5":        toy(2, 4, slices.Repeat([]agents.Agent{sharp}, 6)...),
		"the limit is 256":       toy(2, 1000, slices.Repeat([]agents.Agent{sharp}, 257)...),
		"compares 2 agents":      withSPRT(SPRT{0, 10, 0.05, 0.05}, sharp, sharp, sharp),
		"elo0 must be the lower": withSPRT(SPRT{math.NaN(), 10, 0.05, 0.05}, sharp, sharp),
		"below 0.5":              withSPRT(SPRT{0, 10, 0, 0.05}, sharp, sharp),
	} {
		if _, err := Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
