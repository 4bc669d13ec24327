package halite4

import (
	"slices"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// farmer is a farm encoder that has seen some players on a board of 11 x 11, late in a game. Only cell 2 has halite.
func farmer(t *testing.T, own, rival Player) (*farmEncoder, *View, env.Observation) {
	t.Helper()
	rules := DefaultRules()
	rules.Players, rules.Size = 2, 11
	made, err := newFarmEncoder(rules, env.EncoderOptions{})
	if err != nil {
		t.Fatal(err)
	}
	view := &View{Step: 200, Halite: make([]float64, 121), Players: []Player{own, rival}}
	view.Halite[2] = 300
	obs := made.Layout().NewObservation()
	made.Observe(view, obs)
	return made.(*farmEncoder), view, obs
}

func fleetAt(bank float64, yard int, ships ...int) Player {
	p := Player{Bank: bank, Shipyards: []Shipyard{{newID(1, yard+1), yard}}}
	for i, pos := range ships {
		p.Ships = append(p.Ships, Ship{ID: newID(2+yard, i+1), Pos: pos})
	}
	return p
}

func TestAGuardStepsAsideForASpawnOnlyIfItSafelyCan(t *testing.T) {
	for _, c := range []struct {
		enemies []int
		orders  int
	}{{nil, 2}, {[]int{12, 120}, 0}} { // those two reach every cell beside the shipyard
		e, _, _ := farmer(t, fleetAt(500, 0, 0), fleetAt(0, 60, c.enemies...))
		actions := make([]int32, e.rows)
		actions[0] = int32(Spawn)
		if orders := *e.Orders(actions).(*Orders); len(orders) != c.orders {
			t.Errorf("with enemies at %v: got %v, want %d orders", c.enemies, orders, c.orders)
		}
	}
}

func TestAnEmptyShipIsPaidForClosingOnAThief(t *testing.T) {
	paid := func(thief int) float32 {
		e, view, obs := farmer(t, fleetAt(0, 0, 13, 0), fleetAt(0, 60, thief))
		e.Orders(make([]int32, e.rows))
		view.Step++
		e.Observe(view, obs)
		return e.Credit(nil, only(unripeTerm))[1].Reward
	}
	if none, near, beside := paid(70), paid(3), paid(2); !(0 > none && none > near && near > beside) {
		t.Errorf("the growth forgone is %v with no thief, %v with one two moves away, and %v with one beside it", none, near, beside)
	}
}

func TestALostShipyardIsChargedOnlyToShipsThatCouldHaveSavedIt(t *testing.T) {
	e, view, obs := farmer(t, fleetAt(0, 0, 1, 5), fleetAt(0, 60, 11))
	e.Orders(make([]int32, e.rows))
	view.Step++
	view.Players[0].Shipyards, view.Players[1].Ships = []Shipyard{{newID(9, 1), 90}}, nil
	e.Observe(view, obs)
	if credits := e.Credit(nil, only(shipyardsTerm)); credits[1].Reward >= 0 || credits[2].Reward != 0 {
		t.Errorf("the ship beside it gets %v, and the one far off %v", credits[1].Reward, credits[2].Reward)
	}
}

func TestAGuardKeepsAheadOfARaider(t *testing.T) {
	for raider, want := range map[int]int{2: 1, 3: 2, 5: 3} { // the farthest that the guard may go
		farthest := 0
		for action := range West + 1 {
			e, _, _ := farmer(t, fleetAt(0, 0, 22), fleetAt(0, 60, raider))
			actions := make([]int32, e.rows)
			actions[1] = int32(action)
			e.Orders(actions)
			farthest = max(farthest, e.grid.Distance(e.goal(&e.now.members[1]), 0))
		}
		if farthest != want {
			t.Errorf("with a raider %d moves away, the guard goes up to %d from its shipyard, want %d", raider, farthest, want)
		}
	}
}

func TestAnOpenShipyardSpawnsAgainstARaider(t *testing.T) {
	e, _, _ := farmer(t, fleetAt(500, 0, 49), fleetAt(0, 60, 1))
	if e.Orders(make([]int32, e.rows)); e.now.members[0].order != Spawn {
		t.Error("it did not spawn")
	}
}

func TestNoShipyardIsBuiltThatCannotBeHeld(t *testing.T) {
	for raider, want := range map[int]bool{7: false, 60: true} {
		if _, _, obs := farmer(t, fleetAt(500, 0, 5, 1), fleetAt(0, 60, raider)); obs.Mask[fleetActions+int(Convert)] != want {
			t.Errorf("with an enemy at %d, converting is wrongly legal or not", raider)
		}
	}
}

func TestAMateTakesOverFromASunkShip(t *testing.T) {
	e, view, obs := farmer(t, fleetAt(0, 0, 30, 40), fleetAt(0, 60, 31))
	e.Orders(make([]int32, e.rows))
	view.Step++
	view.Players[0].Ships, view.Players[1].Ships = view.Players[0].Ships[1:], nil
	e.Observe(view, obs)
	if sunk := e.Credit(nil, only(shipsTerm))[1]; sunk.Heir != 1 || sunk.Reward >= 0 {
		t.Errorf("got %+v, want a cost and the other ship's row", sunk)
	}
}

func TestARivalThatKeepsAwayComesToSeemTimid(t *testing.T) {
	daring := func(rival int) float32 {
		e, view, obs := farmer(t, fleetAt(0, 0, 13), fleetAt(0, 60, rival))
		for range 50 {
			e.Observe(view, obs)
		}
		return e.daring[rival]
	}
	if timid, bold := daring(15), daring(14); timid > 0.4 || bold < 0.9 {
		t.Errorf("a ship that stays out of reach has a daring of %v, and one that stays within it %v", timid, bold)
	}
}

func TestNoTwoShipsOfAFarmAreSentToOneCell(t *testing.T) {
	rules := DefaultRules()
	rules.Size, rules.EpisodeSteps, rules.SpawnCost, rules.ConvertCost = 9, 150, 50, 60
	game, err := env.New(env.Config{Rules: rules, Encoding: "farm"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	game.Reset(1)
	made, _ := newFarmEncoder(rules, env.EncoderOptions{})
	e, obs, random, asides := made.(*farmEncoder), made.Layout().NewObservation(), rng.New(1), 0
	for state := game.State(); !state.Over() && state.View(0).(*View).Step < rules.turns()-pileUpTurns; {
		e.Observe(state.View(0), obs)
		actions := make([]int32, e.rows)
		for row := range e.shown(&e.now) {
			if action := random.IntN(fleetActions); obs.Mask[row*fleetActions+action] && (Action(action) != Convert || row == 0) {
				actions[row] = int32(action)
			}
		}
		orders, goals := e.Orders(actions), []int{}
		for _, m := range e.now.members {
			if asides += count(m.halted && m.order.moves()); m.order == Spawn || !m.isShipyard && m.order != Convert {
				if goals = append(goals, e.goal(&m)); slices.Index(goals, e.goal(&m)) < len(goals)-1 {
					t.Fatalf("step %d: two are sent to %d", e.now.step, e.goal(&m))
				}
			}
		}
		state.Step([]env.Orders{orders, &Orders{}, &Orders{}, &Orders{}})
	}
	if asides == 0 {
		t.Error("no ship stepped aside")
	}
}
