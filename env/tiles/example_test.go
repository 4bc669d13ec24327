package tiles_test

import (
	"fmt"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tiles"
)

// Monsters that stand still wear out the tiles under them.
func Example() {
	state := tiles.DefaultRules().NewState()
	turns := 0
	for state.Reset(0); !state.Over(); turns++ {
		state.Step([]env.Orders{&tiles.Orders{}, &tiles.Orders{}})
	}
	fmt.Println("after", turns, "turns, home scores", state.Score(int(tiles.Home)))
	// Output: after 3 turns, home scores 0.5
}
