package halite1_test

import (
	"context"
	"fmt"
	"log"

	"github.com/salvo/salvo/agents"
	_ "github.com/salvo/salvo/agents/halite1"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/halite1"
)

// nibbler takes any neighbour that it can, and otherwise grows.
type nibbler struct{}

func (nibbler) Reset(uint64) {}

func (nibbler) Act(_ context.Context, seen env.View) (env.Orders, error) {
	view, orders := seen.(*halite1.View), &halite1.Orders{}
	for site, owner := range view.Owner {
		for direction := halite1.North; owner == view.Player && direction <= halite1.West; direction++ {
			if target := view.Neighbour(site, direction); view.Owner[target] != owner && view.Strength[target] < view.Strength[site] {
				orders.Moves = append(orders.Moves, halite1.Move{X: site % view.Width, Y: site / view.Width, Direction: direction})
			}
		}
	}
	return orders, nil
}

// A bot of your own meets the built-in ones.
func Example() {
	rules := halite1.DefaultRules()
	for _, name := range []string{"random", "cones"} {
		agent, err := agents.Find(halite1.Name, name)
		if err != nil {
			log.Fatal(err)
		}
		rival, err := agent.NewPlayer(rules)
		if err != nil {
			log.Fatal(err)
		}
		outcome, err := env.Play(context.Background(), rules.NewState(), []env.Player{nibbler{}, rival}, 42, nil)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("score against", name, outcome.Seats[0].Score)
	}
	// Output:
	// score against random 1
	// score against cones 0
}
