// Command library uses salvo from another module: it trains a policy, loads
// it, and drives a Reset/Step loop with it against a scripted bot.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	_ "github.com/salvo/salvo/builtin"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/train"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if _, err := trainAndPlay(ctx, os.Stdout, 500_000); err != nil {
		log.Fatal(err)
	}
}

func trainAndPlay(ctx context.Context, out io.Writer, steps int) (wins int, err error) {
	dir, err := os.MkdirTemp("", "salvo-run")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)

	settings, err := train.NewSettings("tyckiting", "net.width=64")
	if err != nil {
		return 0, err
	}
	_, err = train.Start(ctx, settings, train.Options{Dir: dir, Steps: steps, OnUpdate: func(u train.Update) error {
		_, err := fmt.Fprintf(out, "update %d: %d steps, entropy %.2f\n", u.Update, u.Steps, u.Entropy)
		return err
	}})
	if err != nil {
		return 0, err
	}

	trained, err := policy.Load(filepath.Join(dir, agents.RunPolicy))
	if err != nil {
		return 0, err
	}
	const games = 20
	if wins, err = play(trained, "dummy", games); err != nil {
		return 0, err
	}
	_, err = fmt.Fprintf(out, "won %d of %d games against dummy\n", wins, games)
	return wins, err
}

// play gives seat 1 to a bot, and chooses seat 0's actions with the policy.
func play(trained *policy.Policy, botName string, games int) (wins int, err error) {
	game, err := env.New(env.Config{Rules: trained.Rules, Encoding: trained.Encoding, Symmetry: trained.Symmetry}, nil)
	if err != nil {
		return 0, err
	}
	bot, err := agents.Find("tyckiting", botName)
	if err != nil {
		return 0, err
	}
	player, err := bot.NewPlayer(trained.Rules)
	if err != nil {
		return 0, err
	}
	game.Seat(1, player)

	obs := game.Buffers()
	network, err := trained.NewNetwork(obs.Layout, 1)
	if err != nil {
		return 0, err
	}
	network.SetWeights(trained.Weights)
	slots := obs.Rows() * obs.Layout.Units
	choices := policy.Choices{Actions: make([]int32, slots), LogProbs: make([]float32, slots), Values: make([]float32, obs.Rows())}
	random := rand.NewPCG(1, 2)

	for seed := range uint64(games) {
		for game.Reset(seed); !game.Done(); {
			if err := network.Act(obs, []int32{0}, random, choices); err != nil {
				return 0, err
			}
			if err := game.Step(choices.Actions); err != nil {
				return 0, err
			}
		}
		if game.State().Score(0) == 1 {
			wins++
		}
	}
	return wins, nil
}
