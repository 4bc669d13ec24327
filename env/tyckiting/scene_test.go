package tyckiting

import (
	"fmt"
	"slices"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/scene"
)

func TestATeamsSceneKeepsAsteroidsAndForgetsEchoes(t *testing.T) {
	rules := DefaultRules()
	rules.Bots, rules.Asteroids = 1, 2
	s := NewState(rules)
	s.Reset(1)
	s.bots[0].Pos, s.bots[1].Pos, s.asteroids = Hex{1, 0}, Hex{10, 0}, []Hex{{3, 0}, {-10, 0}}
	s.begin()
	known := s.Scene(0, nil)
	for round, step := range []struct {
		action Action
		want   []string
	}{
		{Action{Radar, 0, Hex{10, 0}}, []string{"asteroid {3 0} 0", "echo {10 0} 0"}},
		{Action{Move, 0, Hex{-1, 0}}, []string{"asteroid {3 0} 0", "echo {10 0} 1"}},
		{Action{Radar, 0, Hex{3, 0}}, []string{"asteroid {3 0} 0", "echo {10 0} 2"}},
		{Action{Cannon, 0, Hex{5, 5}}, []string{"asteroid {3 0} 0", "echo {10 0} 3"}},
		{Action{Cannon, 0, Hex{5, 5}}, []string{"asteroid {3 0} 0"}},
	} {
		s.Step([]env.Orders{&Orders{step.action}, &Orders{{Cannon, 1, Hex{0, -9}}}})
		known = s.Scene(0, known)
		var got []string
		for _, mark := range known.Marks {
			if mark.Seat != 0 {
				got = append(got, fmt.Sprint(mark.Name, " ", mark.Cell, " ", mark.Age))
			}
		}
		if !slices.Equal(got, step.want) || len(known.Pieces) != 1 || len(s.Scene(scene.Truth, nil).Pieces) != 2 {
			t.Errorf("round %d: the team knows %q and %v, want %q and its own bot", round+1, got, known.Pieces, step.want)
		}
	}
}
