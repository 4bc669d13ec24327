package jsonl_test

import (
	"context"
	"fmt"
	"log"

	"github.com/salvo/salvo/agents"
	_ "github.com/salvo/salvo/agents/jsonl"
	_ "github.com/salvo/salvo/agents/tiles"
	"github.com/salvo/salvo/env/tiles"
	"github.com/salvo/salvo/eval"
)

// A program in Python meets a built-in bot.
func Example() {
	program, err := agents.Find(tiles.Name, "jsonl:python3 bot.py")
	if err != nil {
		log.Fatal(err)
	}
	rival, _ := agents.Find(tiles.Name, "greedy")
	result, err := eval.Run(context.Background(), eval.Options{Rules: tiles.DefaultRules(), Agents: []agents.Agent{program, rival}, Games: 100})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("score", result.Agents[0].Score, "with", result.Agents[0].Faults, "faults")
}
