package halite4

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
	"github.com/salvo/salvo/internal/symmetry"
)

// fleetSeat is an encoder with its last observation.
type fleetSeat struct {
	*fleetEncoder
	obs env.Observation
}

func observeFleet(t testing.TB, s *state, seat int) fleetSeat {
	t.Helper()
	made, err := newFleetEncoder(&s.rules, env.EncoderOptions{Symmetry: false})
	if err != nil {
		t.Fatal(err)
	}
	f := fleetSeat{made.(*fleetEncoder), made.Layout().NewObservation()}
	f.Observe(s.View(seat), f.obs)
	return f
}

func (f fleetSeat) secondRow() []float32 { return f.obs.Features[rowFeatures:][:rowFeatures] }

// choose gives the first rows these moves on the board, and returns the orders as JSON.
func (f fleetSeat) choose(wishes ...Action) string {
	actions := make([]int32, f.rows)
	for row, wish := range wishes {
		if actions[row] = int32(wish); wish.moves() {
			actions[row] = int32(slices.Index(f.now.members[row].frame[:], wish))
		}
	}
	text, _ := json.Marshal(f.Orders(actions))
	return string(text)
}

// chooseAtRandom seldom converts, so that fleets grow.
func (f fleetSeat) chooseAtRandom(random *rng.Stream) env.Orders {
	actions := make([]int32, f.rows)
	for row := range f.shown(&f.now) {
		action := Action(random.IntN(fleetActions))
		if f.obs.Mask[row*fleetActions+int(action)] && (action != Convert || random.IntN(len(f.now.members)) < 4) {
			actions[row] = int32(action)
		}
	}
	return f.Orders(actions)
}

// scramble plays a crowded game at random, and calls visit after each turn.
func scramble(t *testing.T, players, size int, visit func(s *state, seats []fleetSeat)) {
	t.Helper()
	rules := DefaultRules()
	rules.Players, rules.Size, rules.EpisodeSteps, rules.SpawnCost, rules.ConvertCost = players, size, 120, 50, 60
	s, random := newState(rules), rng.New(uint64(size))
	s.Reset(uint64(size))
	seats, orders := make([]fleetSeat, players), make([]env.Orders, players)
	for i := range seats {
		seats[i] = observeFleet(t, s, i)
	}
	for !s.Over() {
		for i, f := range seats {
			orders[i] = f.chooseAtRandom(&random)
		}
		s.Step(orders)
		for i, f := range seats {
			f.Observe(s.View(i), f.obs)
		}
		visit(s, seats)
	}
}

func TestARowFacesHomeAndShowsThreats(t *testing.T) {
	s := position(t, skirmish)
	s.halite[13] = 100
	f := observeFleet(t, s, 0)
	if got, want := f.now.members[1].frame, (frame{Stay, East, North, West, South}); got != want {
		t.Fatalf("the frame is %v, want %v", got, want)
	}
	for name, want := range map[string]float32{
		"is_shipyard": 0, "cargo": 0.5, "home_distance": 0.5, "stay_halite": 0, "ahead_halite": 1,
		"stay_danger": 0, "aside_danger": 1, "ahead_danger": 0, "ahead_trade": 1, "across_danger": 0, "back_enemy_yard": 1,
		"ahead_home": 1, "aside_home": 1, "back_home": 0, "ahead_home_moves": 2.0 / 6,
		"quarry_cargo": 1, "across_strike": 1.0 / 5,
	} {
		if got := f.secondRow()[slices.Index(rowNames(ownNames[:], moveNames[:], wayNames[:]), name)]; math.Abs(float64(got-want)) > 1e-6 {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
	want := []bool{true, false, false, false, false, false, false, true, true, true, true, true, false, false}
	if got := f.obs.Mask[:len(want)]; !slices.Equal(got, want) {
		t.Errorf("a poor shipyard and a last ship have the masks %v", got)
	}
}

func TestRowsAreTheSameOnATurnedBoard(t *testing.T) {
	s := position(t, skirmish)
	s.halite[13], s.halite[16] = 100, 300
	plain := observeFleet(t, s, 0)
	cells, _ := observe(t, s, false, 0)
	for cells.symmetry = range symmetry.Count {
		f := observeFleet(t, s, 0)
		f.Observe(cells.turned(s.view(0)), f.obs)
		if !slices.Equal(f.secondRow(), plain.secondRow()) {
			t.Errorf("symmetry %d gives the row\n%v, not\n%v", cells.symmetry, f.secondRow(), plain.secondRow())
		}
	}
}

func TestTheChartMatchesPlainSearches(t *testing.T) {
	for _, size := range []int{3, 8, 15} {
		scramble(t, 4, size, func(s *state, seats []fleetSeat) {
			for pos, got := range seats[0].chart.spots {
				want := plainSpot(s, pos)
				want.halite, want.worth, want.vessel = got.halite, got.worth, got.vessel
				if got != want {
					t.Fatalf("size %d, step %d, position %d: got %+v, want %+v", size, s.step, pos, got, want)
				}
			}
		})
	}
}

func plainSpot(s *state, pos int) spot {
	const none = math.MaxFloat32
	_, home := s.grid.nearest(s.players[0].Shipyards, pos)
	want := spot{threat: none, laterThreat: none, ownThreat: none, home: int16(home), mate: int16(s.rules.Size + 1), enemyYard: s.cells[pos].shipyard > 1}
	for i, player := range s.players {
		for _, ship := range player.Ships {
			distance, cargo := s.grid.Distance(ship.Pos, pos), float32(ship.Cargo)
			switch {
			case i == 0 && distance <= 1:
				want.ownThreat, want.mates = min(want.ownThreat, cargo), want.mates+1
				fallthrough
			case i == 0:
				want.mate = min(want.mate, int16(distance))
			case distance <= 1:
				want.threat = min(want.threat, cargo)
				fallthrough
			case distance == 2:
				want.laterThreat = min(want.laterThreat, cargo)
			}
		}
	}
	return want
}

func TestWindowSumsMatchPlainOnes(t *testing.T) {
	for _, size := range []int{3, 15} {
		scramble(t, 4, size, func(s *state, seats []fleetSeat) {
			for _, m := range seats[0].now.members {
				got := sketch{chart: &seats[0].chart, pos: m.Pos, cargo: float32(m.Cargo)}
				got.noteHalite(&m)
				got.noteShips()
				for d := range got.ways {
					for feature, want := range plainWay(got.chart, &m, d) {
						if got.ways[d][feature] != want {
							t.Fatalf("size %d, step %d, %+v: %s is %v, want %v", size, s.step, m, wayNames[feature], got.ways[d][feature], want)
						}
					}
				}
			}
		})
	}
}

func plainWay(c *chart, m *member, direction int) map[int]float32 {
	sums, around := map[int]int32{}, c.lens.around(c.grid.places[m.Pos])
	for _, o := range window {
		there, v := c.spots[around.at(&o)], c.at(around.at(&o))
		if o.along[direction] == 0 {
			continue
		}
		if int32(there.mate) >= o.distance && float64(there.threat) >= m.Cargo && there.home > turf {
			sums[wayWild] = max(sums[wayWild], there.worth*o.appeal)
		}
		switch weight := o.share[direction] * o.nearness; {
		case v == nil:
		case v.own && v.cargo > 0:
			sums[wayLadenMates] += weight
		case v.own:
			sums[wayEmptyMates] += weight
		case float64(v.cargo) > m.Cargo:
			sums[wayPrey] += weight
		default:
			sums[wayHunters], sums[wayNearestHunter] = sums[wayHunters]+weight, max(sums[wayNearestHunter], o.nearness)
		}
	}
	want := map[int]float32{wayWild: root(float64(sums[wayWild]) / (100 * whole * whole)), wayNearestHunter: float32(sums[wayNearestHunter]) / (whole / 2)}
	for _, crowd := range []int{wayHunters, wayPrey, wayEmptyMates, wayLadenMates} {
		want[crowd] = min(float32(sums[crowd])/(whole*whole), 3)
	}
	return want
}

func TestACriticIsToldWhoLeads(t *testing.T) {
	const promise = 2
	s := position(t, `[3000,{"1-1":1},{"2-1":[0,5]}],[1000,{"1-2":13},{"2-2":[12,5]}]`)
	for seat, sign := range []float32{1, -1} {
		secrets := slices.Repeat([]float32{9}, standingFeatures)
		observeFleet(t, s, seat).Reveal(s, secrets)
		if sign*secrets[promise] <= 0 || slices.Max(secrets[leadFeatures:]) != 0 {
			t.Errorf("seat %d is told %v", seat, secrets)
		}
	}
}

func TestTheWindowHasEachNearCellOnce(t *testing.T) {
	const size = 2*horizon + 2
	grid, lens := NewGrid(size), newLens(size)
	for _, from := range []int{0, size - 1, size*size - 1, 5*size + 7} {
		seen := map[int]bool{}
		for i := range window {
			o := &window[i]
			to := lens.around(grid.places[from]).at(o)
			if seen[to] = true; grid.Distance(from, to) != int(o.distance) || grid.way(from, to) != o.along {
				t.Fatalf("from %d, the offset %+v leads to %d", from, *o, to)
			}
		}
		if want := 2 * horizon * (horizon + 1); len(seen) != want {
			t.Errorf("from %d the window has %d cells, want %d", from, len(seen), want)
		}
	}
}

func TestOrdersSettleWhatUnitsCannot(t *testing.T) {
	for name, c := range map[string]struct {
		player string
		wishes []Action
		want   string
	}{
		"the heaviest gets the cell": {`[0,{},{"1-1":[0,5],"2-1":[2,9]}]`, []Action{East, West}, `{"2-1":"WEST"}`},
		"a queue halts":              {`[0,{},{"1-1":[0,9],"2-1":[1,9],"3-1":[2,5]}]`, []Action{East, East, Stay}, `{}`},
		"ships swap":                 {`[0,{},{"1-1":[0,5],"2-1":[1,9]}]`, []Action{East, West}, `{"1-1":"EAST","2-1":"WEST"}`},
		"a guard makes way":          {`[0,{"1-1":1},{"2-1":[0,5],"3-1":[1,0]}]`, []Action{Stay, East, Stay}, `{"2-1":"EAST","3-1":"WEST"}`},
		"no spawn under a ship":      {`[900,{"1-1":1},{"2-1":[0,5]}]`, []Action{Spawn, East}, `{"2-1":"EAST"}`},
		"the newest shipyard spawns": {`[900,{"1-1":1,"2-1":3},{}]`, []Action{Spawn, Spawn}, `{"2-1":"SPAWN"}`},
		"converts are paid first":    {`[900,{"1-1":1},{"2-1":[7,0],"3-1":[9,0]}]`, []Action{Spawn, Convert, Convert}, `{"2-1":"CONVERT"}`},
		"a last ship is kept":        {`[1200,{},{"2-1":[7,0],"3-1":[9,0]}]`, []Action{Convert, Convert}, `{"2-1":"CONVERT"}`},
	} {
		if got := observeFleet(t, position(t, c.player), 0).choose(c.wishes...); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestShipsPileUpOnAShipyardAtTheEnd(t *testing.T) {
	for turnsLeft, want := range map[int]float64{pileUpTurns + 1: 30, pileUpTurns: 50} {
		s := position(t, `[0,{"1-1":12},{"2-1":[7,20],"3-1":[11,20],"4-1":[13,30]}]`)
		s.step = s.rules.turns() - turnsLeft
		f := observeFleet(t, s, 0)
		play(t, s, f.choose(Stay, South, East, West))
		f.Observe(s.View(0), f.obs)
		if bank, credited := s.players[0].Bank, f.earned(incomeTerm); bank != want || credited != want {
			t.Errorf("with %d turns left, %v is banked and %v credited, want %v", turnsLeft, bank, credited, want)
		}
	}
}

func TestAFleetNeverSinksItsOwnShipsOrOutgrowsItsRows(t *testing.T) {
	for _, size := range []int{2, 5, 15} {
		units := 0 // a ship that converts is still a unit
		scramble(t, 1, size, func(s *state, seats []fleetSeat) {
			if s.rules.turns()-s.step < pileUpTurns {
				return
			}
			now := len(seats[0].now.members)
			if now < units || now > rowsPerPatch {
				t.Fatalf("size %d, step %d: %d units became %d", size, s.step, units, now)
			}
			units = now
		})
		if units < min(size*size, rowsPerPatch) {
			t.Errorf("size %d was never crowded: %d units", size, units)
		}
	}
}

func TestSettledOrdersNeedNoMoreSettling(t *testing.T) {
	random := rng.New(1)
	for _, size := range []int{2, 4, 7} {
		scramble(t, 2, size, func(s *state, _ []fleetSeat) {
			view := *s.view(0)
			view.Step = s.rules.turns() - 1 - random.IntN(2*pileUpTurns)
			f := observeFleet(t, s, 0)
			f.Observe(&view, f.obs)
			actions := make([]int32, f.rows)
			for range 20 {
				settled := slices.Clone(*f.chooseAtRandom(&random).(*Orders))
				f.Actions(&settled, actions)
				if again := *f.Orders(actions).(*Orders); !slices.Equal(again, settled) {
					t.Fatalf("size %d, step %d: %v comes back as %v", size, s.step, settled, again)
				}
			}
		})
	}
}

func TestOrdersOfOthersBecomeActions(t *testing.T) {
	f := observeFleet(t, position(t, `[600,{"1-1":9},{"2-1":[12,0]}]`), 0)
	for text, want := range map[string][2]int32{
		`{"1-1":"SPAWN","2-1":"EAST"}`:  {int32(Spawn), 1}, // which is ahead
		`{"1-1":"NORTH","2-1":"SPAWN"}`: {0, 0},
		`{"2-1":"CONVERT"}`:             {0, -1}, // the rules allow it, and the mask does not
	} {
		orders, actions := new(Orders), make([]int32, f.rows)
		if err := json.Unmarshal([]byte(text), orders); err != nil {
			t.Fatal(err)
		}
		if f.Actions(orders, actions); [2]int32(actions) != want {
			t.Errorf("%s gives %v, want %v", text, actions[:2], want)
		}
	}
}
