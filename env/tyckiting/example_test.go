package tyckiting_test

import (
	"fmt"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tyckiting"
)

// One bot scans the whole of a small field, and then shells the echo until its
// idle enemy is dead.
func Example() {
	rules := tyckiting.DefaultRules()
	rules.Bots, rules.FieldRadius, rules.Radar, rules.StartHP = 1, 8, 8, 4
	state := tyckiting.NewState(rules)
	state.Reset(1)

	orders := tyckiting.Orders{{Kind: tyckiting.Radar, Bot: 0}}
	for state.Active(1) {
		state.Step([]env.Orders{&orders, nil})
		for _, event := range state.View(0).(*tyckiting.View).Events {
			fmt.Println("round", state.Round(), event.Kind)
			if event.Kind == tyckiting.EventRadarEcho {
				orders[0] = tyckiting.Action{Kind: tyckiting.Cannon, Bot: 0, Pos: event.Pos}
			}
		}
	}
	fmt.Println("the enemy scores", state.Score(1))
	// Output:
	// round 1 radarEcho
	// round 2 hit
	// round 3 hit
	// round 3 die
	// the enemy scores 0
}
