// Command outside says where the CPU time of default training goes, for games that a program plays.
//
//	cc -O2 -o tictactoe examples/game/tictactoe.c
//	go run ./bench/outside [-steps 1000000] tictactoe exec:./tictactoe openspiel:leduc_poker
//
// The game "tictactoe" is the C example in Go, and learns the same weights. Each run is a process
// of its own, whose CPU time on Unix includes that of the game's program.
package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"regexp"
	"runtime/pprof"

	"github.com/google/pprof/profile"

	_ "github.com/salvo/salvo/agents/outside"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/outside"
	"github.com/salvo/salvo/internal/cputime"
	"github.com/salvo/salvo/internal/raw"
	"github.com/salvo/salvo/train"
)

// report is what a run knows of itself. Its CPU seconds leave out the game's program.
type report struct {
	Steps            int
	Weights          string // a digest
	Seconds, Network float64
}

func main() {
	steps := flag.Int("steps", 1_000_000, "length of each run")
	keep := flag.String("profile", "", "write the last run's CPU profile to this `file`")
	alone := flag.String("train", "", "only train this `game`, and print its report as JSON")
	flag.Parse()
	log.SetFlags(0)
	if *alone != "" {
		if err := measure(*alone, *steps, *keep); err != nil {
			log.Fatal(err)
		}
		return
	}
	if flag.NArg() == 0 {
		log.Fatal("name some games, as in: tictactoe exec:./tictactoe openspiel:leduc_poker")
	}
	fmt.Printf("%-40s %12s %8s %8s %13s  %s\n", "Game", "Steps/CPU s", "Network", "Program", "Rest of salvo", "Weights")
	for _, game := range flag.Args() {
		if err := printRow(game, *steps, *keep); err != nil {
			log.Fatalf("%s: %v", game, err)
		}
	}
}

func printRow(game string, steps int, keep string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	run := exec.Command(self, "-steps", fmt.Sprint(steps), "-profile", keep, "-train", game)
	run.Stderr = os.Stderr
	printed, err := run.Output()
	if err != nil {
		return err
	}
	var own report
	if err := json.Unmarshal(printed, &own); err != nil {
		return err
	}
	all := (run.ProcessState.UserTime() + run.ProcessState.SystemTime()).Seconds()
	fmt.Printf("%-40s %12.0f %7.0f%% %7.0f%% %12.0f%%  %s\n", game, float64(own.Steps)/all,
		100*own.Network/all, 100*(all-own.Seconds)/all, 100*(own.Seconds-own.Network)/all, own.Weights)
	return nil
}

func measure(game string, steps int, keep string) error {
	var samples bytes.Buffer
	if err := pprof.StartCPUProfile(&samples); err != nil {
		return err
	}
	result, err := trainGame(game, steps)
	seconds := cputime.Now().Seconds()
	if pprof.StopCPUProfile(); err == nil && keep != "" {
		err = os.WriteFile(keep, samples.Bytes(), 0o666)
	}
	if err != nil {
		return err
	}
	parsed, err := profile.Parse(&samples)
	if err != nil {
		return err
	}
	weights := fmt.Sprintf("%.4x", sha256.Sum256(raw.Bytes(result.Policy.Weights)))
	return json.NewEncoder(os.Stdout).Encode(report{result.Steps, weights, seconds, seconds * networkShare(parsed)})
}

func trainGame(words string, steps int) (*train.Result, error) {
	if err := register(); err != nil {
		return nil, err
	}
	defer outside.Close()
	game, err := env.Open(context.Background(), words)
	if err != nil {
		return nil, err
	}
	settings, err := train.NewSettings(game.Name)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "salvo-bench")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	return train.Start(context.Background(), settings, train.Options{Dir: dir, Steps: steps, Workers: 1})
}

// inNetwork matches the forward and backward passes, with the loss, and the optimiser.
var inNetwork = regexp.MustCompile(`/policy\.\(\*Network\)|/ppo\.\(\*(Optimizer|muon)\)`)

func networkShare(p *profile.Profile) float64 {
	count := func() (samples float64) {
		for _, sample := range p.Sample {
			samples += float64(sample.Value[0])
		}
		return samples
	}
	all := count()
	p.FilterSamplesByName(inNetwork, nil, nil, nil)
	return count() / max(all, 1)
}
