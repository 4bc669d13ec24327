package eval_test

import (
	"context"
	"fmt"
	"log"

	"github.com/salvo/salvo/agents"
	_ "github.com/salvo/salvo/builtin"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/eval"
)

func ExampleRun() {
	config, err := env.DefaultConfig("tiles")
	if err != nil {
		log.Fatal(err)
	}
	options := eval.Options{Rules: config.Rules, Games: 600, Seed: 1}
	for _, name := range []string{"greedy", "safe-random"} {
		agent, err := agents.Find("tiles", name)
		if err != nil {
			log.Fatal(err)
		}
		options.Agents = append(options.Agents, agent)
	}

	result, err := eval.Run(context.Background(), options)
	if err != nil {
		log.Fatal(err)
	}
	first := result.Agents[0]
	fmt.Printf("%s scores %.2f (%.2f to %.2f) in %d games\n", first.Name, first.Score, first.Low, first.High, result.Games)
	// Output: greedy scores 0.69 (0.66 to 0.73) in 600 games
}
