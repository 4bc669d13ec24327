package halite4

import (
	"math"
	"slices"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
	"github.com/salvo/salvo/internal/symmetry"
)

func observe(t testing.TB, s *state, symmetric bool, seed uint64) (*encoder, env.Observation) {
	t.Helper()
	made, err := newEncoder(&s.rules, env.EncoderOptions{Symmetry: symmetric})
	if err != nil {
		t.Fatal(err)
	}
	obs := made.Layout().NewObservation()
	made.Reset(seed)
	made.Observe(s.View(0), obs)
	return made.(*encoder), obs
}

// skirmish is this, where Y is an own shipyard and y an enemy's:
//
//	. . e . .    e has no cargo
//	. . . . Y
//	. y S . f    S has 125, f as much
//	. . . . .
//	. . g . .    g has 500
const skirmish = `[400,{"1-1":9},{"2-1":[12,125]}],[2400,{"1-2":11},{"2-2":[2,0],"3-1":[14,125],"4-1":[22,500]}]`

func TestChannelsShowThreatsAndTheWayHome(t *testing.T) {
	s := position(t, skirmish)
	s.halite[13] = 250
	_, obs := observe(t, s, false, 0)
	for name, want := range map[string]float32{
		"halite": 0, "prospect": 0.8, "own_ship": 1, "own_cargo": 0.5, "enemy_ship": 0, "home_distance": 0.3,
		"hunters": 3.0 / 8, "prey": 3.0 / 8,
		"danger_stay": 0, "danger_north": 1, "danger_east": 0.5, "danger_south": 0, "danger_west": 1,
		"homeward_north": 1, "homeward_east": 1, "homeward_south": 0, "homeward_west": 0,
	} {
		if got := cellAt(obs.Features, 12)[slices.Index(channelNames[:], name)]; math.Abs(float64(got-want)) > 1e-6 {
			t.Errorf("%s is %v at the ship, want %v", name, got, want)
		}
	}
	if cell := cellAt(obs.Features, 22); cell[enemyShipChannel] != 1 || cell[enemyCargoChannel] != 1 || cell[enemyLeadChannel] != 0.5 {
		t.Errorf("an enemy's cell is %v", cell)
	}
	masks := slices.Collect(slices.Chunk(obs.Mask, unitActions))
	if ship := masks[12*slots+shipSlot]; slices.Contains(ship, false) {
		t.Errorf("a ship that can pay for a shipyard with its cargo has the mask %v", ship)
	}
	if yard := masks[9*slots+shipyardSlot]; slices.Contains(yard[1:], true) {
		t.Errorf("a shipyard that cannot pay has the mask %v", yard)
	}
}

func TestSymmetriesMoveShipsAndOrdersAlike(t *testing.T) {
	s := position(t, skirmish)
	_, plain := observe(t, s, false, 0)
	seen := map[symmetry.Symmetry]bool{}
	for seed := range uint64(64) {
		e, obs := observe(t, s, true, seed)
		seen[e.symmetry] = true
		pos := s.grid.turned(12, e.symmetry)
		for shown := North; shown <= West; shown++ {
			actions := make([]int32, e.Layout().Units)
			actions[pos*slots+shipSlot] = int32(shown)
			ordered := (*e.Orders(actions).(*Orders))[0].Action
			if s.grid.turned(s.grid.After(12, ordered), e.symmetry) != s.grid.After(pos, shown) {
				t.Fatalf("symmetry %d turns %v into %v", e.symmetry, shown, ordered)
			}
			for _, channel := range []Action{dangerChannel, homewardChannel} {
				if cellAt(obs.Features, pos)[channel+shown] != cellAt(plain.Features, 12)[channel+ordered] {
					t.Fatalf("symmetry %d shows %s wrongly", e.symmetry, channelNames[channel+shown])
				}
			}
		}
	}
	if len(seen) != int(symmetry.Count) {
		t.Errorf("only the symmetries %v were drawn", seen)
	}
}

func TestSpreadingMatchesThePlainSums(t *testing.T) {
	random := rng.New(1)
	for _, size := range []int{2, 3, 8, 21} {
		grid, field := NewGrid(size), make([]float32, size*size)
		for range size {
			field[random.IntN(len(field))] = random.Float32()
		}
		blurred, best := slices.Clone(field), slices.Clone(field)
		newSpreader(size).blur(blurred)
		newSpreader(size).best(best)
		for pos := range field {
			var sum, most float64
			for dy := -3; dy <= 3; dy++ {
				for dx := -3; dx <= 3; dx++ {
					from := (pos/size+dy+3*size)%size*size + (pos%size+dx+3*size)%size
					sum += float64(field[from]) * float64((4-max(dx, -dx))*(4-max(dy, -dy))) / 16
				}
			}
			for from, value := range field {
				most = max(most, float64(value)*math.Pow(prospectDecay, float64(grid.Distance(from, pos))))
			}
			if math.Abs(float64(blurred[pos])-sum) > 1e-5 || math.Abs(float64(best[pos])-most) > 1e-5 {
				t.Fatalf("size %d, position %d: got %v and %v, want %v and %v", size, pos, blurred[pos], best[pos], sum, most)
			}
		}
	}
}

// Imitation needs every real order to have an action that plays the same.
func TestActionsExpressRecordedOrders(t *testing.T) {
	for _, path := range []string{faultyEpisode, "testdata/2p-size9-convert-with-cargo.json.gz"} {
		record, err := readEpisode(readFile(t, path))
		if err != nil {
			t.Fatal(err)
		}
		original, copied := newState(record.Rules.(*Rules)), newState(record.Rules.(*Rules))
		original.Reset(record.Seed)
		copied.Reset(record.Seed)
		seat := len(copied.seats) / 2 // it does not fail
		e, obs := observe(t, copied, true, 1)
		actions := make([]int32, e.Layout().Units)
		for turn := range record.Turns {
			orders, _ := record.Orders(turn)
			original.Step(orders)
			e.Observe(copied.View(seat), obs)
			e.Actions(orders[seat], actions)
			for unit, action := range actions {
				if action < 0 || !obs.Mask[unit*unitActions+int(action)] {
					t.Fatalf("%s, turn %d: unit %d has the action %d", path, turn, unit, action)
				}
			}
			orders[seat] = e.Orders(actions)
			copied.Step(orders)
			if err := compareViews(original.view(0), copied.view(0)); err != nil {
				t.Fatalf("%s, turn %d: %v", path, turn, err)
			}
		}
	}
}

func BenchmarkObserve(b *testing.B) {
	record, turns := busyGame(b)
	s := newState(record.Rules.(*Rules))
	s.Reset(record.Seed)
	for _, orders := range turns[:120] {
		s.Step(orders)
	}
	cells, obs := observe(b, s, true, 1)
	b.Run("cells", func(b *testing.B) {
		for b.Loop() {
			cells.Observe(s.View(0), obs)
		}
	})
	fleet := observeFleet(b, s, 0)
	b.Run("fleet", func(b *testing.B) {
		for b.Loop() {
			fleet.Observe(s.View(0), fleet.obs)
		}
	})
}
