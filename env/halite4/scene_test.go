package halite4

import (
	"maps"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/scene"
)

func TestAShipThatIsSunkAsItSpawnsHasItsEvents(t *testing.T) {
	s := newState(DefaultRules())
	s.Reset(1)
	s.players[0].Shipyards, s.players[0].Ships = []Shipyard{{ID: newID(0, 9), Pos: 1}}, []Ship{{ID: newID(0, 1), Pos: 0}}
	s.begin(1, 0)
	last := s.Scene(scene.Truth, nil)
	s.Step([]env.Orders{&Orders{{Unit: newID(0, 1), Action: East}, {Unit: newID(0, 9), Action: Spawn}}, nil, nil, nil})
	got := map[int]string{}
	for _, event := range s.Scene(scene.Truth, last).Events {
		if event.Seat == 0 {
			got[event.Unit] += event.Kind + " "
		}
	}
	if want := map[int]string{1: "die ", 100_001: "spawn die "}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheLastSceneSaysWhy(t *testing.T) {
	crash, convert := &env.Fault{Kind: env.FaultCrash}, &Orders{{Unit: newID(0, 1), Action: Convert}}
	for want, orders := range map[string][]env.Orders{
		"The turns ran out, and the bank decides: 5000 to 4500.":                  {convert, nil, crash, crash},
		"Every rival has failed, or has no ship and no way to build one.":         {crash, nil, crash, crash},
		"Nobody is left, and whoever lasted longest without a fault ranks first.": {crash, crash, crash, crash},
	} {
		rules := DefaultRules()
		rules.EpisodeSteps = 2
		s := newState(rules)
		s.Reset(1)
		before := s.Scene(scene.Truth, nil)
		if s.Step(orders); before.Ending != "" || s.Scene(scene.Truth, before).Ending != want {
			t.Errorf("got %q and then %q, want %q at the end", before.Ending, s.Scene(scene.Truth, before).Ending, want)
		}
	}
}
