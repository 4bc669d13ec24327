package halite1_test

import (
	"fmt"
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/halite1"
)

// The first piece grows until it can take the site to its north.
func Example() {
	state := halite1.DefaultRules().NewState()
	state.Reset(1)
	view := state.View(0).(*halite1.View)
	home := slices.Index(view.Owner, view.Player)
	north := view.Neighbour(home, halite1.North)
	for ; view.Strength[home] <= view.Strength[north]; view = state.View(0).(*halite1.View) {
		state.Step([]env.Orders{&halite1.Orders{}, &halite1.Orders{}})
	}
	move := halite1.Move{X: home % view.Width, Y: home / view.Width, Direction: halite1.North}
	state.Step([]env.Orders{&halite1.Orders{Moves: []halite1.Move{move}}, &halite1.Orders{}})

	view = state.View(0).(*halite1.View)
	fmt.Println("taken:", view.Owner[north] == view.Player)
	// Output: taken: true
}
