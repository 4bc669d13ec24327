package tyckiting

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// watcher is a planes encoder that follows seat 0 of a state.
type watcher struct {
	*planesEncoder
	state   *State
	obs     env.Observation
	actions []int32
}

func watch(t testing.TB, state *State, symmetric bool) *watcher {
	t.Helper()
	encoder, err := newPlanesEncoder(&state.rules, env.EncoderOptions{Symmetry: symmetric})
	if err != nil {
		t.Fatal(err)
	}
	w := &watcher{encoder.(*planesEncoder), state, encoder.Layout().NewObservation(), make([]int32, state.rules.Bots)}
	w.Reset(1)
	w.Observe(state.View(0), w.obs)
	return w
}

func (w *watcher) step(orders []env.Orders) {
	w.Actions(orders[0], w.actions)
	w.state.Step(orders)
	w.Observe(w.state.View(0), w.obs)
}

func (w *watcher) at(cell Hex, plane int) float32 { return w.cellPlanes(w.obs.Features, cell)[plane] }

func TestPlanesShowARound(t *testing.T) {
	rules := DefaultRules()
	rules.Asteroids = 1
	w := watch(t, stateAt(t, rules, Hex{5, 0}, Hex{0, 9}, Hex{9, -9}, Hex{7, 0}, Hex{-9, 0}, Hex{0, -9}, Hex{1, 9}), true)
	w.step(both(
		Orders{{Radar, 0, Hex{-8, 0}}, {Cannon, 1, Hex{0, -8}}, {Cannon, 2, Hex{-5, 9}}},
		Orders{{Radar, 3, Hex{0, 8}}, {Cannon, 4, Hex{9, -8}}},
	))
	for _, c := range []struct {
		plane int
		cell  Hex
		want  float32
	}{
		{planeField, Hex{14, 0}, 1}, {planeHP, Hex{9, -9}, 0.9}, {planeDamage, Hex{9, -9}, 0.5},
		{planeDetected, Hex{0, 9}, 1}, {planeDetected, Hex{5, 0}, 1}, {planeDetected, Hex{9, -9}, 0},
		{planeSight, Hex{3, 0}, 1}, {planeSight, Hex{2, 0}, 0}, {planeSighting, Hex{7, 0}, 1}, {planeTrail, Hex{7, 0}, 1},
		{planeRadar, Hex{-5, 0}, 1}, {planeRadar, Hex{-4, 0}, 0}, {planeEcho, Hex{-9, 0}, 1}, {planeAge, Hex{-5, 0}, 0}, {planeAge, Hex{-4, 0}, 1},
		{planeHit, Hex{0, -7}, 1}, {planeMiss, Hex{0, -7}, 0}, {planeMiss, Hex{-5, 10}, 1}, {planeAsteroid, Hex{1, 9}, 1},
		{planeAsteroid, Hex{-5, 0}, 0}, {firstBotPlane + 1, Hex{0, 9}, 1}, {firstBotPlane, Hex{0, 9}, 0},
	} {
		if got := w.at(c.cell, c.plane); got != c.want {
			t.Errorf("%s at %v is %v, want %v", w.Layout().FeatureNames[c.plane], c.cell, got, c.want)
		}
	}
	for _, found := range []Hex{{7, 0}, {-9, 0}, {0, -8}} {
		if worth := w.at(found, planeScanWorth); worth < 0.6 || worth > 1.1 {
			t.Errorf("a scan of %v should find about one enemy, not %v", found, worth)
		}
	}
	if w.obs.Mask[len(w.anywhere)+w.action(Move, Hex{1, 9})] {
		t.Error("a move onto a known asteroid is allowed")
	}
}

func TestPlanesLearnAsteroidsFromEchoesThatShotsMiss(t *testing.T) {
	rules := DefaultRules()
	rules.Bots, rules.Asteroids = 2, 1
	rock := Hex{-7, 0}
	w := watch(t, stateAt(t, rules, Hex{5, 0}, Hex{6, 0}, Hex{0, 9}, Hex{0, -9}, rock), false)
	w.step(both(Orders{{Radar, 0, rock}}, nil))
	if chance := w.at(rock, planeAsteroid); chance < 0.2 || chance > 0.5 {
		t.Errorf("with one asteroid and two enemies, an echo is an asteroid's with chance %v", chance)
	}
	w.step(both(Orders{{Radar, 0, rock}, {Cannon, 1, rock}}, nil))
	if w.at(rock, planeAsteroid) != 1 || w.at(rock, planeShotWorth) > 0.05 {
		t.Errorf("the asteroid has chance %v, and a shot at it is worth %v", w.at(rock, planeAsteroid), w.at(rock, planeShotWorth))
	}
}

func TestEveryOrderThatTheRulesCarryOutIsAnAction(t *testing.T) {
	rules := duel(10)
	rules.FieldRadius = 4
	w := watch(t, stateAt(t, rules, Hex{4, -1}, Hex{-4, 0}), true)
	expressed := map[int32]bool{0: true}
	for _, target := range Disc(6) {
		for kind := range ActionKind(actionKinds) {
			want := Action{kind, 0, target}
			w.Actions(&Orders{want}, w.actions)
			effective := rules.inField(target)
			if kind == Move {
				want.Pos, _ = clamp(target, rules.FieldRadius)
				effective = want.Pos != Hex{4, -1} && want.Pos.Dist(Hex{4, -1}) <= rules.Move
			}
			if action := w.actions[0]; effective != (action > 0) || effective && !w.obs.Mask[action] {
				t.Fatalf("%v to %v is action %d", kind, target, action)
			}
			if effective {
				expressed[w.actions[0]] = true
				if got := *w.Orders(w.actions).(*Orders); !slices.Equal(got, Orders{want}) {
					t.Fatalf("%v comes back as %v", want, got)
				}
			}
		}
	}
	for action, legal := range w.obs.Mask {
		if legal != expressed[int32(action)] {
			t.Errorf("action %d: the mask says %v", action, legal)
		}
	}
}

func TestPlanesStaySoundAndTurnAsAWhole(t *testing.T) {
	for seed := range uint64(40) {
		stream := rng.New(seed)
		rules := randomRules(&stream)
		first, second := NewState(rules), NewState(rules)
		first.Reset(seed)
		second.Reset(seed)
		plain, turned := watch(t, first, false), watch(t, second, true)
		for first.Active(0) {
			orders := wildOrders(rules, &stream)
			plain.step(orders)
			turned.step(orders)
			for _, cell := range Disc(rules.FieldRadius) {
				planes := plain.cellPlanes(plain.obs.Features, cell)
				if !slices.Equal(planes, turned.cellPlanes(turned.obs.Features, cell)) || slices.Min(planes) < 0 || slices.Max(planes) > 40 {
					t.Fatalf("seed %d, round %d: %v has %v, or differs when turned", seed, first.round, cell, planes)
				}
				if planes[planeAsteroid] == 1 && !slices.Contains(first.asteroids, cell) {
					t.Fatalf("seed %d, round %d: %v is taken for an asteroid", seed, first.round, cell)
				}
			}
		}
	}
}

func TestDiscSumsAgreeWithPlainLoops(t *testing.T) {
	rules, stream := &Rules{FieldRadius: 4, Radar: 11}, rng.New(1)
	plane, sums := make([]float32, rules.side()*rules.side()), newDiscSums(rules)
	for _, cell := range Disc(4) {
		plane[rules.gridIndex(cell)] = stream.Float32()
	}
	sums.load(plane)
	for radius := range rules.Radar + 1 {
		got, want := make([]float32, len(plane)), make([]float32, len(plane))
		sums.addTo(got, radius)
		for _, centre := range Disc(4) {
			for _, cell := range Disc(4) {
				if cell.Dist(centre) <= radius {
					want[rules.gridIndex(centre)] += plane[rules.gridIndex(cell)]
				}
			}
		}
		if !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-4 }) {
			t.Errorf("radius %d: got %v, want %v", radius, got, want)
		}
	}
}

func TestPlanesRememberARepeatedList(t *testing.T) {
	list := Orders{{Radar, 0, Hex{-3, 0}}}
	silent, spoken := watch(t, stateAt(t, duel(9), Hex{5, 0}, Hex{-5, 0}), true), watch(t, stateAt(t, duel(9), Hex{5, 0}, Hex{-5, 0}), true)
	silent.step(both(list, nil))
	silent.step([]env.Orders{nil, nil})
	spoken.step(both(list, nil))
	spoken.step(both(list, nil))
	if !reflect.DeepEqual(silent.obs, spoken.obs) || silent.actions[0] != -1 {
		t.Errorf("silence should look like the same list again, with action -1, not %d", silent.actions[0])
	}
}

func TestPlanesRefuseAHugeField(t *testing.T) {
	rules := DefaultRules()
	rules.FieldRadius = 101
	if _, err := newPlanesEncoder(rules, env.EncoderOptions{Symmetry: false}); err == nil || !strings.Contains(err.Error(), "up to 100") {
		t.Errorf("got %v", err)
	}
}

// BenchmarkPlanes is one seat's observation, with the round that it shows.
func BenchmarkPlanes(b *testing.B) {
	rules, stream := DefaultRules(), rng.New(1)
	turns := make([][]env.Orders, 64)
	for i := range turns {
		turns[i] = wildOrders(rules, &stream)
	}
	state := NewState(rules)
	state.Reset(0)
	w := watch(b, state, true)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if state.Over() {
			state.Reset(uint64(i))
			w.Reset(0)
		}
		w.step(turns[i%len(turns)])
	}
}
