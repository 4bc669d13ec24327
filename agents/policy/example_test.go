package policy_test

import (
	"context"
	"fmt"
	"log"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	_ "github.com/salvo/salvo/env/tyckiting"
)

// An untrained policy plays itself. A trained one would come from [policy.Load].
func Example() {
	config, err := env.DefaultConfig("tyckiting")
	if err != nil {
		log.Fatal(err)
	}
	p, err := policy.New(config, policy.Architecture{Width: 64, Depth: 2}, 1)
	if err != nil {
		log.Fatal(err)
	}
	players := make([]env.Player, config.Rules.Spec().Seats)
	for seat := range players {
		if players[seat], err = p.NewPlayer(config.Rules); err != nil {
			log.Fatal(err)
		}
	}
	outcome, err := env.Play(context.Background(), config.Rules.NewState(), players, 7, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Encoding, outcome.Seats[0].Score+outcome.Seats[1].Score)
	// Output: tracks 1
}
