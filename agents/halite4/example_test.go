package halite4_test

import (
	"context"
	"fmt"
	"log"

	"github.com/salvo/salvo/agents"
	_ "github.com/salvo/salvo/agents/halite4"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/halite4"
)

// drifter mines with its one ship, moves east when a cell is poor, and banks its
// cargo by converting in the last turn.
type drifter struct{ lastTurn int }

func (drifter) Reset(uint64) {}

func (d drifter) Act(_ context.Context, given env.View) (env.Orders, error) {
	view := given.(*halite4.View)
	var orders halite4.Orders
	for _, ship := range view.Players[view.Player].Ships {
		if view.Step == d.lastTurn {
			orders = append(orders, halite4.Order{Unit: ship.ID, Action: halite4.Convert})
		} else if view.Halite[ship.Pos] < 50 {
			orders = append(orders, halite4.Order{Unit: ship.ID, Action: halite4.East})
		}
	}
	return &orders, nil
}

// A bot of your own and a built-in one each play the same board alone.
func Example() {
	rules := halite4.DefaultRules()
	rules.Players = 1
	agent, err := agents.Find(halite4.Name, "halite20")
	if err != nil {
		log.Fatal(err)
	}
	builtIn, err := agent.NewPlayer(rules)
	if err != nil {
		log.Fatal(err)
	}
	state := rules.NewState()
	for _, player := range []env.Player{drifter{lastTurn: rules.EpisodeSteps - 2}, builtIn} {
		if _, err := env.Play(context.Background(), state, []env.Player{player}, 11, nil); err != nil {
			log.Fatal(err)
		}
		fmt.Println(state.View(0).(*halite4.View).Players[0].Bank)
	}
	// Output:
	// 10059
	// 73230
}
