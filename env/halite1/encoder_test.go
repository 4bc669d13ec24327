package halite1

import (
	"reflect"
	"slices"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
	"github.com/salvo/salvo/internal/symmetry"
)

func observed(board *Board, bounds size, pruned, symmetric bool, seed uint64) (*encoder, env.Observation) {
	e := &encoder{bounds: bounds, manner: manner{pruned: pruned}, symmetric: symmetric}
	obs := e.Layout().NewObservation()
	e.Reset(seed)
	e.Observe(&View{Player: 1, Board: *board}, obs)
	return e, obs
}

const sample = `
	90 90  90  90 90  90 90 /
	90 A10 A0  40 0   B51 90 /
	8  A20 A30 90 90  90 90 /
	90 A5  A5  90 90  90 90 /
	90 90  90  90 90  90 90`

func TestChannelsMeanWhatTheyAreCalled(t *testing.T) {
	const grain, full = 0.4, 0.4 * MaxStrength // every site produces 2
	board, _ := drawn(sample)
	e, obs := observed(board, board.size(), true, false, 0)
	for _, c := range []struct {
		x, y int
		want map[string]float32
	}{
		{1, 1, map[string]float32{"own": 1, "enemy": 0, "ripeness": 1, "production": 0.25 / grain, "strongest_own": 20.0 / full, "parity": -1}},
		{1, 2, map[string]float32{"prize_east": -1, "prize_south": 0, "prize_near": 1, "call": 1, "spare": 23.0 / 32, "parity": 1}},
		{2, 2, map[string]float32{"prize_east": -1, "prize_near": 0.75, "call": 0, "support": 12.5 / full, "front_near": 0}},
		{0, 2, map[string]float32{"takeable": 1, "neutral_strength": 8.0 / full, "inflow": root(20.0 / full), "wall": 0}},
		{3, 1, map[string]float32{"takeable": 0, "empty": 0, "threat": 0, "wall": 1, "onset": 0}},
		{4, 1, map[string]float32{"empty": 1, "threat": 0.5, "spoils": 0.125 / grain, "front_near": 6.0 / 7, "onset": 53.0 / full}},
		{5, 1, map[string]float32{"enemy": 1, "enemy_strength": 0.5, "own_strength": 0, "neutral_strength": 0, "front_near": 1}},
	} {
		for name, want := range c.want {
			got := obs.Features[(c.y*board.Width+c.x)*channelCount+slices.Index(e.Layout().FeatureNames, name)]
			if max(got-want, want-got) > 1e-6 {
				t.Errorf("%s at %d, %d is %v, want %v", name, c.x, c.y, got, want)
			}
		}
	}
	if got := obs.Scalars[slices.Index(scalarNames[:], "territory_lead")]; got != 5.0/7 {
		t.Errorf("territory_lead is %v, want 5/7", got)
	}
}

func TestFutileAndUnripeMovesAreMasked(t *testing.T) {
	board, _ := drawn(sample)
	board.Strength[2*7+3] = 29
	_, obs := observed(board, board.size(), true, false, 0)
	for site, want := range map[int][]bool{
		0:       {true, false, false, false, false},
		1*7 + 1: {true, false, true, true, false},
		3*7 + 1: {true, false, false, false, false},
		1*7 + 2: {true, false, false, false, false},
		2*7 + 1: {true, true, true, true, true},
		2*7 + 2: {true, true, true, true, true},
	} {
		if got := obs.Mask[site*actionCount:][:actionCount]; !slices.Equal(got, want) {
			t.Errorf("site %d has the mask %v, want %v", site, got, want)
		}
	}
}

func TestOrdersThatNoActionExpressesAreMarked(t *testing.T) {
	board, _ := drawn(sample)
	board.Production[1*7+2] = 0
	orders := &Orders{Moves: []Move{{1, 1, North}, {2, 1, South}, {1, 2, West}, {2, 2, 9}}}
	for pruned, want := range map[bool][4]int32{true: {-1, 0, 4, -1}, false: {1, 3, 4, -1}} {
		e, _ := observed(board, board.size(), pruned, false, 0)
		actions := make([]int32, len(board.Owner))
		e.Actions(orders, actions)
		if got := [4]int32{actions[8], actions[9], actions[15], actions[16]}; got != want {
			t.Errorf("pruned %t: got %v, want %v", pruned, got, want)
		}
	}
}

// Playing the actions on the map as it is shown must come to the same as playing
// the orders on the true map.
func TestSymmetryTurnsTheOrdersBack(t *testing.T) {
	seen := map[symmetry.Symmetry]bool{}
	for seed := range uint64(200) {
		random := rng.New(seed)
		board := crowded(&random, size{3 + random.IntN(3), 3 + random.IntN(5)}, 2)
		e, obs := observed(board, size{7, 5}, false, true, seed)
		seen[e.now.symmetry] = true
		shown := &e.now.shown.board
		_, plain := observed(shown, e.bounds, false, false, 0)
		for parity := chParity; parity < len(obs.Features); parity += channelCount { // it belongs to the true map
			plain.Features[parity] = obs.Features[parity]
		}
		if !reflect.DeepEqual(obs, plain) {
			t.Fatalf("seed %d: the observation is not that of the turned map", seed)
		}
		actions, onShown := make([]int32, e.bounds.sites()), make([]Direction, len(board.Owner))
		for site, owner := range shown.Owner {
			if owner == 1 {
				onShown[site] = Direction(random.IntN(actionCount))
				actions[site/shown.Width*e.bounds.width+site%shown.Width] = int32(onShown[site])
			}
		}
		onTrue := make([]Direction, len(board.Owner))
		e.Orders(actions).(*Orders).Directions(board, 1, onTrue)
		var got Board
		got.copyTurned(played(board, onTrue), e.now.symmetry)
		if want := played(shown, onShown); !reflect.DeepEqual(&got, want) {
			t.Fatalf("seed %d, symmetry %d: got %v, want %v", seed, e.now.symmetry, got, want)
		}
	}
	if len(seen) != int(symmetry.Count) {
		t.Errorf("only the symmetries %v came up", seen)
	}
}

func TestAMapOnItsSideNeedsNoPadding(t *testing.T) {
	rules := &Rules{Width: 30, Height: 30, Players: 6}
	game, sizes := newState(rules), map[size]bool{}
	for seed := range uint64(8) {
		game.Reset(seed)
		sizes[game.board.size()] = true
		if e, _ := observed(&game.board, rules.bounds(), true, true, seed); e.now.shown.board.size() != rules.bounds() {
			t.Errorf("seed %d: a map of %v is shown in %v", seed, e.now.shown.board.size(), rules.bounds())
		}
	}
	if !sizes[size{24, 30}] || !sizes[size{30, 24}] {
		t.Errorf("the seeds gave only %v", sizes)
	}
}

func TestPaddingRepeatsTheSitesAcrossTheEdge(t *testing.T) {
	random := rng.New(1)
	board := crowded(&random, size{6, 5}, 1)
	_, obs := observed(board, size{10, 7}, false, false, 0)
	cell := func(x, y int) []float32 { return obs.Features[(y*10+x)*channelCount:][:channelCount] }
	for y, fromY := range []int{0, 1, 2, 3, 4, 0, 4} {
		for x, fromX := range []int{0, 1, 2, 3, 4, 5, 0, 1, 4, 5} {
			if !slices.Equal(cell(x, y), cell(fromX, fromY)) {
				t.Errorf("cell %d, %d is not a copy of %d, %d", x, y, fromX, fromY)
			}
			if (x != fromX || y != fromY) && obs.Mask[(y*10+x)*actionCount+1] {
				t.Errorf("cell %d, %d is padding, and may move", x, y)
			}
		}
	}
}
