package tyckiting_test

import (
	"context"
	"fmt"
	"log"

	"github.com/salvo/salvo/agents"
	_ "github.com/salvo/salvo/agents/tyckiting"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tyckiting"
)

func Example() {
	rules := tyckiting.DefaultRules()
	players := make([]env.Player, 2)
	for seat, name := range []string{"hunter", "mastermind"} {
		agent, err := agents.Find(tyckiting.Name, name)
		if err == nil {
			players[seat], err = agent.NewPlayer(rules)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
	outcome, err := env.Play(context.Background(), rules.NewState(), players, 1, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("hunter scores", outcome.Seats[0].Score)
	// Output: hunter scores 1
}
