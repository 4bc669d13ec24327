package tyckiting

import (
	"reflect"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/envtest"
)

func TestTheGameKeepsTheContract(t *testing.T) {
	if err := envtest.CheckGame(Name); err != nil {
		t.Error(err)
	}
}

func TestOtherRulesKeepTheContract(t *testing.T) {
	for name, rules := range map[string]*Rules{
		"crowded": {Bots: 4, FieldRadius: 3, Move: 3, StartHP: 5, Cannon: 2, Radar: 1, See: 1, MaxCount: 30, Asteroids: 6},
		"blind":   {Bots: 1, FieldRadius: 1, StartHP: 2, MaxCount: 20},
		"wide":    {Bots: 2, FieldRadius: 2, Move: 9, StartHP: 200, Cannon: 9, Radar: 9, See: 9, MaxCount: 10, Asteroids: 2},
	} {
		for _, encoding := range []string{"tracks", "planes"} {
			if err := envtest.Check(env.Config{Rules: rules, Encoding: encoding, Symmetry: true}); err != nil {
				t.Errorf("%s, %s: %v", name, encoding, err)
			}
		}
	}
}

// Two games differ only in what seat 0 never comes across: where the enemies
// and the asteroid are, what the enemies do, and how they hurt each other.
func TestHiddenDifferencesDoNotShowThroughSteps(t *testing.T) {
	rules := DefaultRules()
	rules.Asteroids = 1
	own := []Hex{{10, 0}, {10, -5}, {5, 5}}
	worlds := []struct {
		hidden []Hex
		orders Orders
	}{
		{[]Hex{{4, 0}, {-10, 0}, {-10, 5}, {-5, -5}}, Orders{{Radar, 3, Hex{-9, 0}}, {Cannon, 4, Hex{-10, 5}}}},
		{[]Hex{{4, 0}, {-3, -9}, {-12, 12}, {-1, 1}}, Orders{{Cannon, 3, Hex{0, 9}}, {Move, 5, Hex{-11, 11}}}},
	}
	for _, encoding := range []env.Encoding{tracksEncoding, planesEncoding} {
		var seen [2][]any
		for i, world := range worlds {
			state := stateAt(t, rules, append(own, world.hidden...)...)
			encoder, err := encoding.New(rules, env.EncoderOptions{Symmetry: true})
			if err != nil {
				t.Fatal(err)
			}
			encoder.Reset(7)
			for round := range 5 {
				obs := encoder.Layout().NewObservation()
				encoder.Observe(state.View(0), obs)
				orders := Orders{{Radar, 0, Hex{6, 0}}, {Cannon, 1, Hex{4, round - 2}}, {Move, 2, Hex{5 + round, 4}}}
				actions := make([]int32, rules.Bots)
				encoder.Actions(&orders, actions)
				seen[i] = append(seen[i], string(encode(state.View(0))), obs, actions)
				state.Step(both(orders, world.orders))
			}
			if state.Bots()[3].HP == rules.StartHP {
				t.Fatal("the enemy that both games share was never hit")
			}
		}
		if !reflect.DeepEqual(seen[0], seen[1]) {
			t.Errorf("%s: seat 0 can tell the two games apart", encoding.Name)
		}
	}
}
