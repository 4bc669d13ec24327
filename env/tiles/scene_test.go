package tiles

import (
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/scene"
)

func TestTheLastSceneSaysWhy(t *testing.T) {
	unloaded, crash := &env.Fault{Kind: env.FaultStart}, &env.Fault{Kind: env.FaultCrash}
	stay, north, south := &Orders{}, &Orders{North, North, North}, &Orders{South, South, South}
	for want, turns := range map[string][][]env.Orders{
		"":                              {{stay, stay}},
		"Neither side started.":         {{unloaded, unloaded}},
		"{1} gave no moves.":            {{south, unloaded}},
		"The last monster of {0} fell.": {{north, north}},
		"Neither side gave moves, and landings decide: 3 to 2.":                 {{&Orders{North}, stay}, {crash, crash}},
		"The last monsters of both sides fell together, after 0 landings each.": {{north, south}},
	} {
		s := DefaultRules().newState()
		s.Reset(0)
		now := s.Scene(scene.Truth, nil)
		for _, orders := range turns {
			s.Step(orders)
			now = s.Scene(scene.Truth, now)
		}
		_, failed := turns[len(turns)-1][1].(*env.Fault)
		if now.Ending != want || failed != (len(now.Events) == 0) {
			t.Errorf("got %q after %v, want %q", now.Ending, now.Events, want)
		}
	}
}

func TestControlsOfferEveryMove(t *testing.T) {
	s := DefaultRules().newState()
	s.Reset(0)
	view, grid := s.View(0), s.Scene(scene.Truth, nil).Grid
	for move := range MoveCount {
		want, aims := Orders{move, None, move}, make([]scene.Aim, TeamSize)
		for i, unit := range (controls{}).Units(view) {
			if aims[i], _ = aim(view, &want, i); !unit.Reaches[0].Allows(grid, aims[i]) {
				t.Errorf("%s may not go %v", unit.Name, want[i])
			}
		}
		if got := *(controls{}).Orders(view, aims).(*Orders); [TeamSize]Move(got) != [TeamSize]Move(want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
