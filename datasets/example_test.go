package datasets_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/salvo/salvo/agents"
	_ "github.com/salvo/salvo/builtin"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func Example() {
	dir := must(os.MkdirTemp("", "dataset"))
	config := must(env.DefaultConfig("tyckiting"))
	record := &env.Record{Rules: config.Rules, Agents: []string{"hunter", "dummy"}}
	var players []env.Player
	for _, name := range record.Agents {
		players = append(players, must(must(agents.Find("tyckiting", name)).NewPlayer(config.Rules)))
	}

	encoder := must(datasets.NewEncoder(config))
	writer := must(datasets.Create(dir, datasets.Options{Env: config, Format: datasets.Parquet}))
	for seed := range uint64(2) {
		must(env.Play(context.Background(), config.Rules.NewState(), players, seed, record))
		if err := writer.Add(must(encoder.Encode(record, nil))); err != nil {
			log.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		log.Fatal(err)
	}

	for episode, err := range must(datasets.Open(dir)).Episodes() {
		if err != nil {
			log.Fatal(err)
		}
		replayed := must(must(episode.Record()).Replay(nil))
		fmt.Println(episode.Number, episode.Agents, episode.Scores, replayed.Over())
	}
	_ = os.RemoveAll(dir)
	// Output:
	// 0 [hunter dummy] [1 0] true
	// 1 [hunter dummy] [1 0] true
}
