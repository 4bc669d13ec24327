package tune_test

import (
	"context"
	"fmt"
	"log"

	_ "github.com/salvo/salvo/agents/tyckiting"
	"github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/tune"
)

func ExampleRun() {
	result, err := tune.Run(context.Background(), tune.Options{
		Plan: tune.Plan{
			Rules: tyckiting.DefaultRules(), Agent: "hunter:search=900", Against: []string{"hunter"},
			Ranges: []tune.Range{{Name: "search", Low: 1, High: 1000}}, Seed: 1, Population: 8, Games: 8,
		},
		Goal: tune.Goal{Generations: 3, CheckGames: 40},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("better on unseen seeds:", result.Difference.Low > 0)
	// Output: better on unseen seeds: true
}
