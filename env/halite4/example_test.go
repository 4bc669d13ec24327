package halite4_test

import (
	"fmt"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/halite4"
)

// The first player turns its ship into a shipyard, while the others wait.
func Example() {
	state := halite4.DefaultRules().NewState()
	state.Reset(1)
	ship := state.View(0).(*halite4.View).Players[0].Ships[0]
	idle := &halite4.Orders{}
	state.Step([]env.Orders{&halite4.Orders{{Unit: ship.ID, Action: halite4.Convert}}, idle, idle, idle})

	player := state.View(0).(*halite4.View).Players[0]
	fmt.Println("bank", player.Bank, "ships", len(player.Ships), "shipyards", len(player.Shipyards))
	// Output: bank 4500 ships 0 shipyards 1
}
