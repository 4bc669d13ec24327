package env_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/salvo/salvo/agents"
	_ "github.com/salvo/salvo/builtin"
	"github.com/salvo/salvo/env"
)

// Seat 0 always takes its first legal action, against a scripted bot.
func Example() {
	config, err := env.DefaultConfig("tyckiting")
	if err != nil {
		log.Fatal(err)
	}
	e := must(env.New(config, nil))
	hunter := must(agents.Find("tyckiting", "hunter"))
	e.Seat(1, must(hunter.NewPlayer(config.Rules)))

	out := e.Buffers()
	units, choices := out.Layout.Units, out.Layout.Actions
	actions := make([]int32, out.Rows()*units)
	for e.Reset(1); !e.Done(); {
		mask := out.Observation(0).Mask
		for unit := range units {
			actions[unit] = int32(slices.Index(mask[unit*choices:], true))
		}
		if err := e.Step(actions); err != nil {
			log.Fatal(err)
		}
		if out.Terminated[0] {
			fmt.Println("result:", out.RowTerms(0)[0])
		}
	}
	// Output: result: -1
}

func ExampleBatch() {
	config := must(env.DefaultConfig("tyckiting"))
	config.MaxTurns = 3
	batch := must(env.NewBatch(config, 8))
	out := batch.Buffers()
	actions := make([]int32, out.Rows()*out.Layout.Units)
	batch.Reset(1)
	for range 4 {
		for slot := range actions {
			actions[slot] = int32(slices.Index(out.Mask[slot*out.Layout.Actions:], true))
		}
		if err := batch.Step(actions); err != nil {
			log.Fatal(err)
		}
		fmt.Println("turn", batch.Env(0).Turn(), "truncated", out.Truncated[0])
	}
	// Output:
	// turn 1 truncated false
	// turn 2 truncated false
	// turn 3 truncated true
	// turn 0 truncated false
}

func ExamplePlay() {
	rules := must(env.DefaultConfig("tyckiting")).Rules
	var players []env.Player
	for _, name := range []string{"hunter", "dummy"} {
		players = append(players, must(must(agents.Find("tyckiting", name)).NewPlayer(rules)))
	}
	record := &env.Record{Rules: rules}
	outcome := must(env.Play(context.Background(), rules.NewState(), players, 1, record))
	replayed := must(record.Replay(nil))
	fmt.Println(outcome.Seats[0].Score, replayed.Score(0))
	// Output: 1 1
}
