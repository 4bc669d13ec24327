package cluster_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	_ "github.com/salvo/salvo/builtin"
	"github.com/salvo/salvo/cluster"
	"github.com/salvo/salvo/train"
)

func Example() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	machines, err := cluster.Connect(ctx, cluster.Options{Listen: "127.0.0.1:0"})
	if err != nil {
		log.Fatal(err)
	}
	defer machines.Close()
	go func() { // usually on another machine
		if err := cluster.Work(ctx, cluster.WorkerOptions{URL: machines.URL()}); err != nil {
			log.Print(err)
		}
	}()

	settings, err := train.NewSettings("tyckiting", "net.width=16", "ppo.shards=2", "progress.share=0")
	if err != nil {
		log.Fatal(err)
	}
	spread, err := train.Start(ctx, settings, train.Options{Steps: 5000, Cluster: machines})
	if err != nil {
		log.Fatal(err)
	}
	alone, err := train.Start(ctx, settings, train.Options{Steps: 5000})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(slices.Equal(spread.Policy.Weights, alone.Policy.Weights))
	// Output: true
}
