package tiles

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest"
	"github.com/salvo/salvo/internal/rng"
)

// mostlySafeOrders makes games that last, and in which all kinds of fall occur.
func mostlySafeOrders(s *State, random *rng.Stream) []env.Orders {
	orders := make([]env.Orders, 2)
	for side, team := range s.position.Teams {
		moves := make(Orders, TeamSize)
		for i, m := range team {
			for range 8 {
				if moves[i] = Move(random.IntN(int(MoveCount))); s.position.Safe(m.At.After(moves[i])) {
					break
				}
			}
		}
		orders[side] = &moves
	}
	return orders
}

// eachTurn shows visit every turn of some random games, before it is played.
func eachTurn(games uint64, visit func(s *State, orders []env.Orders)) {
	state, random := DefaultRules().newState(), rng.New(1)
	for seed := range games {
		for state.Reset(seed); !state.Over(); {
			orders := mostlySafeOrders(state, &random)
			visit(state, orders)
			state.Step(orders)
		}
	}
}

func TestContract(t *testing.T) {
	if err := envtest.CheckGame(Name); err != nil {
		t.Error(err)
	}
	rules := DefaultRules()
	rules.Board, rules.OpeningMoves = "WaffleTown", 3
	if err := envtest.Check(env.Config{Rules: rules, Symmetry: true}); err != nil {
		t.Error(err)
	}
}

// duel has one living monster a side, on a whole floor.
func duel(home, away Coord) *State {
	s := DefaultRules().newState()
	s.Reset(0)
	for side, at := range []Coord{home, away} {
		s.position.Teams[side] = [TeamSize]Monster{{Dead: true}, {At: at}, {Dead: true}}
		s.living[side] = 1
	}
	return s
}

func TestTheFirstToLandOnABreakingTileWins(t *testing.T) {
	for _, c := range []struct {
		name               string
		home, away         Coord
		homeMove, awayMove Move
		score              float64
	}{
		{"both move", Coord{2, 3}, Coord{4, 3}, South, North, 1},
		{"both stay", Coord{3, 3}, Coord{3, 3}, None, None, 1},
		{"away stays", Coord{2, 3}, Coord{3, 3}, South, None, 0},
	} {
		s := duel(c.home, c.away)
		s.position.Tiles[3][3] = 2
		s.Step([]env.Orders{&Orders{c.homeMove}, &Orders{c.awayMove}})
		if !s.Over() || s.Score(0) != c.score {
			t.Errorf("%s: home scores %v, want %v", c.name, s.Score(0), c.score)
		}
	}
}

func TestALandingInAHoleBreaksATie(t *testing.T) {
	s := duel(Coord{0, 0}, Coord{3, 3})
	s.position.Tiles[3][4] = 0
	s.Step([]env.Orders{&Orders{North}, &Orders{East}})
	terms := make([]float32, 3)
	if s.Terms(int(Away), terms); s.Score(int(Away)) != 1 || [3]float32(terms) != [3]float32{1, 1, 1} {
		t.Errorf("away has the score %v and the terms %v", s.Score(int(Away)), terms)
	}
}

func TestTheWorseFailureLoses(t *testing.T) {
	fault := func(kind env.FaultKind) *env.Fault { return &env.Fault{Kind: kind} }
	ranked := [][]env.Orders{
		{&Orders{}},
		{fault(env.FaultNonsense)},
		{fault(env.FaultCrash), fault(env.FaultTimeout), nil},
		{fault(env.FaultStart)},
	}
	for homeRank := range ranked {
		for awayRank := 1; awayRank < len(ranked); awayRank++ {
			for _, away := range ranked[awayRank] {
				s := duel(Coord{0, 0}, Coord{3, 3})
				before := s.position
				s.Step([]env.Orders{ranked[homeRank][0], away})
				want := 0.5 + 0.5*float64(min(max(awayRank-homeRank, -1), 1))
				if !s.Over() || s.Score(0) != want || s.position != before {
					t.Errorf("%v against %v: home scores %v, want %v with nobody moved", ranked[homeRank][0], away, s.Score(0), want)
				}
			}
		}
	}
}

func TestSeedsTakeTheBoardsInTurn(t *testing.T) {
	names := []string{"Default", "WaffleTown", "JeffBridges", "I(n) The Middle", "Hourglass"}
	rules := DefaultRules()
	all := rules.newState()
	rules.Board = "in-the-middle"
	one := rules.newState()
	for seed := range uint64(10) {
		all.Reset(seed)
		one.Reset(seed)
		if all.Board() != names[seed%5] || one.Board() != names[3] {
			t.Errorf("seed %d gives %s and %s", seed, all.Board(), one.Board())
		}
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	game := must(env.Lookup(Name))
	for text, want := range map[string]string{
		`{"board": "Wafle Town"}`: `did you mean "WaffleTown"`,
		`{"opening_moves": 11}`:   "from 0 to 10",
		`{"turn_seconds": 0}`:     "from 0.01 to 3600",
	} {
		if _, err := game.ParseRules([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestOpeningsAreSafeAndVaried(t *testing.T) {
	for _, moves := range []int{2, 10} {
		rules := DefaultRules()
		rules.OpeningMoves = moves
		s, seen := rules.newState(), map[Position]bool{}
		for seed := range uint64(1000) {
			s.Reset(seed)
			seen[s.position] = true
			if s.Over() || s.living != [2]int{3, 3} || s.Landings(Home) != s.Landings(Away) || moves == 2 && s.Landings(Home) != 6 {
				t.Fatalf("%d moves, seed %d: %+v", moves, seed, s.tally)
			}
		}
		if len(seen) < 950 {
			t.Errorf("%d moves give only %d starts in 1000 games", moves, len(seen))
		}
	}
}

func TestAViewIsTheGameStateWithTheSide(t *testing.T) {
	eachTurn(5, func(s *State, _ []env.Orders) {
		want := strings.TrimSuffix(string(must(json.Marshal(s.position))), "}") + `,"side":"away"}`
		if got := string(must(json.Marshal(s.View(1)))); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

// BenchmarkRules replays whole games, resets included. One operation is a turn.
func BenchmarkRules(b *testing.B) {
	var turns [][]env.Orders
	eachTurn(1000, func(_ *State, orders []env.Orders) { turns = append(turns, orders) })
	state, seed := DefaultRules().NewState(), uint64(0)
	for turn := 0; b.Loop(); turn = (turn + 1) % len(turns) {
		if turn == 0 {
			seed = 0
			state.Reset(seed)
		} else if state.Over() {
			seed++
			state.Reset(seed)
		}
		state.Step(turns[turn])
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "turns/s")
}
