package tiles_test

import (
	"context"
	"fmt"
	"log"

	"github.com/salvo/salvo/agents"
	_ "github.com/salvo/salvo/agents/tiles"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tiles"
)

// roomy sends each monster towards the most room.
type roomy struct{}

func (roomy) Reset(uint64) {}

func (roomy) Act(_ context.Context, view env.View) (env.Orders, error) {
	v := view.(*tiles.View)
	rooms, orders := v.Rooms(), make(tiles.Orders, tiles.TeamSize)
	for i, monster := range v.Teams[v.Side] {
		var most int8
		for move := range tiles.MoveCount {
			if to := monster.At.After(move); v.Safe(to) && rooms[to.Row][to.Col] > most {
				orders[i], most = move, rooms[to.Row][to.Col]
			}
		}
	}
	return &orders, nil
}

// A bot of one's own meets Spurious Correlation on each board.
func Example() {
	rules := tiles.DefaultRules()
	agent, err := agents.Find(tiles.Name, "spurious")
	if err != nil {
		log.Fatal(err)
	}
	spurious, err := agent.NewPlayer(rules)
	if err != nil {
		log.Fatal(err)
	}
	state := rules.NewState().(*tiles.State)
	for seed := range uint64(5) {
		outcome, err := env.Play(context.Background(), state, []env.Player{roomy{}, spurious}, seed, nil)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %v after %d turns\n", state.Board(), outcome.Seats[tiles.Home].Score, outcome.Turns)
	}
	// Output:
	// Default: 1 after 13 turns
	// WaffleTown: 0 after 9 turns
	// JeffBridges: 0 after 13 turns
	// I(n) The Middle: 0 after 16 turns
	// Hourglass: 0 after 11 turns
}
