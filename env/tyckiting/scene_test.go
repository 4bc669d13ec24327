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

func TestControlsOfferEveryOrderOnEveryCell(t *testing.T) {
	s := NewState(DefaultRules())
	s.Reset(1)
	s.bots[3].HP = 0
	view, c := s.View(1).(*View), s.SceneInfo().Controls
	units, bot := c.Units(view), view.Bots[2]
	for _, cell := range Disc(s.rules.FieldRadius + 1) {
		for _, kind := range []ActionKind{Move, Radar, Cannon} {
			aim := scene.Aim{Kind: kind.String(), Cell: scene.Cell(cell)}
			offered := slices.ContainsFunc(units[2].Reaches, func(r scene.Reach) bool { return r.Allows(scene.Hexagon(s.rules.FieldRadius), aim) })
			orders := *c.Orders(view, []scene.Aim{{}, units[1].Idle, aim}).(*Orders)
			if legal := s.rules.inField(cell) && (kind != Move || cell.Dist(bot.Pos) <= s.rules.Move); offered != legal || !slices.Equal(orders, Orders{{kind, bot.ID, cell}}) {
				t.Fatalf("%v: offered is %v, and it gives %v", aim, offered, orders)
			}
		}
	}
	if len(units[0].Reaches) > 0 {
		t.Error("a dead bot has a choice")
	}
}

func TestTheLastSceneSaysWhy(t *testing.T) {
	for want, hp := range map[string][2]int{
		"{0} has no bots left.":                              {0, 3},
		"Both teams were destroyed.":                         {0, 0},
		"The rounds ran out with 4 hit points each.":         {4, 4},
		"The rounds ran out, and hit points decide: 7 to 2.": {2, 7},
	} {
		rules := DefaultRules()
		rules.Bots, rules.MaxCount = 1, 1
		s := NewState(rules)
		s.Reset(1)
		s.bots[0].HP, s.bots[1].HP = hp[0], hp[1]
		before := s.Scene(scene.Truth, nil)
		if s.Step(make([]env.Orders, seats)); before.Ending != "" || s.Scene(scene.Truth, before).Ending != want {
			t.Errorf("got %q and then %q, want %q at the end", before.Ending, s.Scene(scene.Truth, before).Ending, want)
		}
	}
}
