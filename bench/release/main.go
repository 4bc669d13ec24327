// Command release times the default training of each game in two builds of salvo, such as the
// last release and this one. Both get the encoding and the network that the first would choose.
// It times the second half of each run, which is past any imitation and the smallest batches.
//
//	go run ./bench/release [-scale 1] OLD NEW
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strconv"

	"github.com/pelletier/go-toml/v2"
)

var games = []struct {
	name  string
	steps float64
}{{"tyckiting", 10e6}, {"tiles", 10e6}, {"halite1", 300e3}, {"halite4", 700e3}}

func main() {
	scale := flag.Float64("scale", 1, "multiplies the length of each run")
	flag.Parse()
	if log.SetFlags(0); flag.NArg() != 2 {
		log.Fatal("give two salvo programs, the older first")
	}
	for _, game := range games {
		shape, err := shapeOf(flag.Arg(0), game.name)
		var rates [2]float64
		for i := 0; i < len(rates) && err == nil; i++ {
			rates[i], err = rate(flag.Arg(i), append(shape, game.name), int(game.steps**scale))
		}
		if err != nil {
			log.Fatalf("%s: %v", game.name, err)
		}
		fmt.Printf("%-10s %7.0f and %7.0f steps per CPU second: %.2f times\n", game.name, rates[0], rates[1], rates[1]/rates[0])
	}
}

func output(command *exec.Cmd) ([]byte, error) {
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%v: %w", command, err)
	}
	return out, nil
}

// shapeOf returns the flags for a program's default encoding and network.
func shapeOf(salvo, game string) ([]string, error) {
	var config struct{ Encoding, Net map[string]any }
	text, err := output(exec.Command(salvo, "config", game))
	if err == nil {
		err = toml.Unmarshal(text, &config)
	}
	flags := []string{fmt.Sprint("--encoding=", config.Encoding["name"])}
	for key, value := range config.Net {
		flags = append(flags, fmt.Sprint("--set=net.", key, "=", value))
	}
	return flags, err
}

func rate(salvo string, args []string, steps int) (float64, error) {
	dir, err := os.MkdirTemp("", "salvo-bench")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	half, _, err := train(salvo, steps/2, append(args, "--out", dir)...)
	if err != nil {
		return 0, err
	}
	all, seconds, err := train(salvo, steps, "--resume", dir)
	return (all - half) / seconds, err
}

// train returns the steps that a run has come to, and the CPU time of this part of it.
func train(salvo string, steps int, args ...string) (reached, seconds float64, err error) {
	command := exec.Command(salvo, append([]string{"train", "--workers=1", "--json", "--steps", strconv.Itoa(steps)}, args...)...)
	out, err := output(command)
	if err != nil {
		return 0, 0, err
	}
	var result struct{ Steps float64 }
	err = json.Unmarshal(out, &result)
	return result.Steps, (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds(), err
}
