package halite1

import (
	"regexp"
	"slices"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/scene"
)

func TestTheLastSceneSaysWhy(t *testing.T) {
	for want, first := range map[string]env.Orders{
		`^\{0\} is the last with any territory`: &env.Fault{Kind: env.FaultStart},
		`level in every way`:                    nil,
	} {
		rules := DefaultRules()
		rules.Players, rules.Width, rules.Height = 2, 10, 10
		s := rules.NewState().(*state)
		s.Reset(1)
		now := s.Scene(scene.Truth, nil)
		for !s.Over() {
			s.Step([]env.Orders{nil, first})
			s.directions[0] = North // as if ordered: nobody moves in a game that never began
			now = s.Scene(scene.Truth, now)
		}
		moved := slices.ContainsFunc(now.Events, func(e scene.Event) bool { return e.Kind == "move" })
		if !regexp.MustCompile(want).MatchString(now.Ending) || moved != (first == nil) {
			t.Errorf("got %q after %v, want %s", now.Ending, now.Events, want)
		}
	}
}
