package tyckiting

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tyckiting/original"
	"github.com/salvo/salvo/internal/rng"
)

func randomRules(stream *rng.Stream) *Rules {
	return &Rules{
		Bots: 1 + stream.IntN(4), FieldRadius: 2 + stream.IntN(5), Move: stream.IntN(4), StartHP: 1 + stream.IntN(12),
		Cannon: stream.IntN(3), Radar: stream.IntN(4), See: stream.IntN(3), MaxCount: stream.IntN(40), Asteroids: stream.IntN(8),
	}
}

// wildOrders include silence, other teams' bots, and cells outside the field.
func wildOrders(rules *Rules, stream *rng.Stream) []env.Orders {
	orders := make([]env.Orders, seats)
	for seat := range orders {
		if stream.IntN(8) == 0 {
			continue
		}
		list := make(Orders, stream.IntN(4*rules.Bots))
		for i := range list {
			pos := rules.randomCell(stream).Add(Hex{stream.IntN(3) - 1, 0})
			list[i] = Action{ActionKind(stream.IntN(3)), stream.IntN(2*rules.Bots + 1), pos}
		}
		orders[seat] = &list
	}
	return orders
}

// stateAt starts a game with the bots, and then the asteroids, on given cells.
func stateAt(t *testing.T, rules *Rules, cells ...Hex) *State {
	t.Helper()
	start := original.Start{Teams: *usualRoster(rules.Bots, "red", "blue")}
	for i, cell := range cells {
		if i < seats*rules.Bots {
			start.Teams.Bot(i).Pos = original.Pos(cell)
		} else {
			start.Asteroids = append(start.Asteroids, original.Pos(cell))
		}
	}
	state := NewState(rules)
	if err := state.Load(encode(start)); err != nil {
		t.Fatal(err)
	}
	return state
}

func duel(hp int) *Rules {
	rules := DefaultRules()
	rules.Bots, rules.StartHP = 1, hp
	return rules
}

func both(first, second Orders) []env.Orders { return []env.Orders{&first, &second} }

func TestClampRoundsAsTheOriginal(t *testing.T) {
	for target, want := range map[Hex]Hex{
		{15, 0}: {14, 0}, {16, -4}: {14, -4}, {16, -12}: {14, -11}, {-12, -4}: {-10, -4}, {-4, 16}: {-3, 14},
		{4, 12}: {4, 10}, {-16, 4}: {-14, 3}, {100, -25}: {14, -3}, {-75, -25}: {-11, -3}, {3, 3}: {3, 3},
	} {
		if got, _ := clamp(target, 14); got != want {
			t.Errorf("clamp(%v) = %v, want %v", target, got, want)
		}
	}
	for target, want := range map[Hex]bool{{30, -1}: true, {-29, -1}: true, {-1, 30}: true, {-1, -29}: true, {30, 0}: false, {-30, 1}: false} {
		if _, got := clamp(target, 14); got != want {
			t.Errorf("clamp(%v) has a negative zero: %v, want %v", target, got, want)
		}
	}
	for _, target := range Disc(27) {
		if cell, negativeZero := clamp(target, 14); negativeZero || cell.Len() != min(target.Len(), 14) {
			t.Fatalf("clamp(%v) = %v, %v", target, cell, negativeZero)
		}
	}
}

func TestATeamWithoutValidOrdersRepeatsItsLast(t *testing.T) {
	for name, silence := range map[string]env.Orders{
		"nil": nil, "fault": &env.Fault{Kind: env.FaultTimeout}, "nil list": (*Orders)(nil),
		"unknown kind": &Orders{{Kind: 3}}, "negative id": &Orders{{Bot: -1}}, "huge": &Orders{{Cannon, 0, Hex{math.MinInt, 0}}},
	} {
		state := stateAt(t, duel(10), Hex{5, 0}, Hex{-5, 0})
		shot := Orders{{Cannon, 0, Hex{-5, 0}}}
		state.Step(both(shot, nil))
		shot[0].Pos = Hex{} // the state must have its own copy
		state.Step([]env.Orders{silence, nil})
		state.Step(both(nil, nil))
		if hp := state.Bots()[1].HP; hp != 6 {
			t.Errorf("%s: the target has %d hp, want 6 after two shots", name, hp)
		}
	}
}

func TestAWipedOutSeatHasItsScoreAtOnce(t *testing.T) {
	state := stateAt(t, duel(2), Hex{5, 0}, Hex{-5, 0})
	state.Step(both(Orders{{Cannon, 0, Hex{-5, 0}}}, nil))
	if state.Over() || !state.Active(0) || state.Active(1) || state.Score(1) != 0 {
		t.Error("the loser should be out with 0, and the winner still active")
	}
	state.Step(both(Orders{{Cannon, 0, Hex{5, 0}}}, nil))
	if !state.Over() || state.Score(0) != 1 || state.Score(1) != 0 {
		t.Error("the winner should win even if it shoots itself in the extra round")
	}

	state = stateAt(t, duel(2), Hex{5, 0}, Hex{-5, 0})
	for state.Step(both(Orders{{Cannon, 0, Hex{-5, 0}}}, Orders{{Cannon, 1, Hex{5, 0}}})); ; state.Step(both(nil, nil)) {
		if state.Active(0) || state.Active(1) || state.Score(0) != 0.5 || state.Score(1) != 0.5 {
			t.Fatalf("round %d: both should be out with a tie", state.Round())
		}
		if state.Over() {
			break
		}
	}
	if state.Round() != 200 {
		t.Errorf("the empty game ended in round %d", state.Round())
	}
}

func TestRewardTermsLeaveOutOverkill(t *testing.T) {
	rules := DefaultRules()
	rules.StartHP = 3
	state := stateAt(t, rules, Hex{5, 0}, Hex{9, 0}, Hex{9, 3}, Hex{-5, 0}, Hex{-9, 0}, Hex{-9, 3})
	state.Step(both(
		Orders{{Cannon, 0, Hex{-5, 0}}, {Cannon, 1, Hex{-5, 0}}, {Cannon, 2, Hex{6, 0}}},
		Orders{{Cannon, 3, Hex{9, 0}}, {Cannon, 4, Hex{-9, 0}}},
	))
	for seat, want := range [][]float32{{2, 3, 3, 1, 1, 0}, {-2, 2, 5, 2, 0, 1}} {
		got := make([]float32, len(want))
		if state.Terms(seat, got); !slices.Equal(got, want) {
			t.Errorf("seat %d has terms %v, want %v", seat, got, want)
		}
	}
}

func TestEachTeamIsToldItsShare(t *testing.T) {
	rules := duel(2)
	rules.Asteroids = 1
	state := stateAt(t, rules, Hex{5, 0}, Hex{7, 0}, Hex{9, 0})
	state.Step(both(Orders{{Cannon, 0, Hex{7, 0}}}, Orders{{Radar, 1, Hex{6, 0}}}))
	for seat, want := range []string{
		`[{"event":"hit","source":0,"botId":1},{"event":"die","botId":1},` +
			`{"event":"see","source":0,"botId":1,"pos":{"x":7,"y":0}},{"event":"detected","botId":0}]`,
		`[{"event":"damaged","botId":1,"damage":2},{"event":"die","botId":1},{"event":"see","source":1,"botId":0,"pos":{"x":5,"y":0}},` +
			`{"event":"seeAsteroid","pos":{"x":9,"y":0}},{"event":"radarEcho","pos":{"x":5,"y":0}},{"event":"radarEcho","pos":{"x":9,"y":0}}]`,
	} {
		view := state.View(seat).(*View)
		if got := string(encode(view.Events)); got != want {
			t.Errorf("seat %d is told\n%s, want\n%s", seat, got, want)
		}
		var read View
		if err := json.Unmarshal(encode(view), &read); err != nil || !reflect.DeepEqual(&read, view) {
			t.Errorf("seat %d: the view comes back from JSON as %+v: %v", seat, read, err)
		}
	}
}

func TestIncompleteJSONIsRefused(t *testing.T) {
	for text, target := range map[string]any{
		`{"botId":1}`: new(Event), `{"event":"see","botId":1,"source":0}`: new(Event), `{"event":"end"}`: new(Event),
		`[{"botId":1,"pos":{"x":1,"y":1}}]`: new(Orders), `[{"type":"move","pos":{"x":1,"y":1}}]`: new(Orders),
		`[{"type":"move","botId":1,"pos":{"x":1}}]`: new(Orders), `[{"type":"move","botId":1,"pos":{"x":0.5,"y":1}}]`: new(Orders),
	} {
		if json.Unmarshal([]byte(text), target) == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

func TestStartsAreUniformOverTheFieldWithoutItsCentre(t *testing.T) {
	rules := &Rules{Bots: 1, FieldRadius: 2, StartHP: 1, Asteroids: 16}
	state, starts := NewState(rules), map[Hex]int{}
	for seed := range uint64(18000) {
		state.Reset(seed)
		starts[state.Bots()[1].Pos]++
		if slices.Contains(state.Asteroids(), state.Bots()[1].Pos) || state.Bots()[0].Pos == state.Bots()[1].Pos {
			t.Fatalf("seed %d puts two things on one cell", seed)
		}
	}
	for _, cell := range Disc(2)[1:] {
		if n := starts[cell]; n < 880 || n > 1120 {
			t.Errorf("%v was drawn %d times, want about 1000", cell, n)
		}
	}
	rules.Asteroids++
	if err := env.CheckRules(rules); err == nil || !strings.Contains(err.Error(), "need 19 cells") {
		t.Errorf("an overfull field gives %v", err)
	}
}

func TestReshuffleChangesOnlyWhatIsHidden(t *testing.T) {
	rules := DefaultRules()
	rules.Asteroids = 5
	state, stream := NewState(rules), rng.New(1)
	for seed := range uint64(50) {
		state.Reset(seed)
		state.Step(wildOrders(rules, &stream))
		view, bots, asteroids := encode(state.View(1)), slices.Clone(state.Bots()), slices.Clone(state.Asteroids())
		state.Reshuffle(1, seed+1000)
		if after := encode(state.View(1)); string(after) != string(view) {
			t.Fatalf("the view changed from %s to %s", view, after)
		}
		if slices.Equal(bots, state.Bots()) || slices.Equal(asteroids, state.Asteroids()) {
			t.Fatalf("seed %d: the bots or the asteroids are as they were", seed)
		}
	}
}

// BenchmarkRound includes both views and the resets between games.
func BenchmarkRound(b *testing.B) {
	rules, stream := DefaultRules(), rng.New(1)
	turns := make([][]env.Orders, 1024)
	for turn := range turns {
		var lists [seats]Orders
		for id := range seats * rules.Bots {
			lists[id/rules.Bots] = append(lists[id/rules.Bots], Action{ActionKind(stream.IntN(3)), id, rules.randomCell(&stream)})
		}
		turns[turn] = both(lists[0], lists[1])
	}
	state := NewState(rules)
	state.Reset(0)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if state.Over() {
			state.Reset(uint64(i))
		}
		state.Step(turns[i%len(turns)])
		state.View(0)
		state.View(1)
	}
}
