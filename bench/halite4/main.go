// Command halite4 holds salvo's Halite IV to the kaggle-environments package. It
// lets the package play random games, and one between salvo agents, checks every
// state of each, and times both engines on the same games.
//
// Run it from the repository's root, with a Python that has the package:
//
//	go run ./bench/halite4 -python .venv/bin/python
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/halite4"
)

var (
	python = flag.String("python", "python3", "a Python that has kaggle-environments")
	games  = flag.Int("games", 200, "number of random games; three in four have random settings")
	seed   = flag.Int("seed", 1, "seed of the games")
	agent  = flag.String("agent", "halite20", "the salvo agent that plays inside the package")
)

func main() {
	flag.Parse()
	if *games < 1 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench/halite4:", err)
		os.Exit(1)
	}
}

func run() error {
	folder, err := os.MkdirTemp("", "salvo-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	salvo := filepath.Join(folder, "salvo.exe")
	if output, err := exec.Command("go", "build", "-o", salvo, "./cmd/salvo").CombinedOutput(); err != nil {
		return fmt.Errorf("building salvo (run this from the repository's root): %w\n%s", err, output)
	}
	peer := exec.Command(*python, "bench/halite4/kaggle_games.py", strconv.Itoa(*games), strconv.Itoa(*seed), "agents/halite4/salvo_agent.py")
	peer.Env, peer.Stderr = append(os.Environ(), "SALVO="+salvo, "SALVO_AGENT="+*agent), os.Stderr
	lines, err := peer.StdoutPipe()
	if err != nil {
		return err
	}
	if err := peer.Start(); err != nil {
		return err
	}
	results, err := checkAll(lines)
	if err != nil {
		_ = peer.Process.Kill() // it may have ended already
		_ = peer.Wait()
		return err
	}
	if err := peer.Wait(); err != nil {
		return fmt.Errorf("%s: %w (does it have kaggle-environments?)", *python, err)
	}
	results.print()
	return nil
}

// report is what the package says of one game.
type report struct {
	Kind    string // "hosted", "default" or "varied"
	Version string
	Turns   int // that it timed
	Seconds float64
	Episode json.RawMessage
}

func checkAll(lines io.Reader) (*results, error) {
	game, err := env.Lookup(halite4.Name)
	if err != nil {
		return nil, err
	}
	all, decoder := &results{}, json.NewDecoder(lines)
	for number := 0; ; number++ {
		var next report
		if err := decoder.Decode(&next); errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		record, err := game.Replays.Read(next.Episode)
		if err == nil {
			err = all.add(next, record)
		}
		if err != nil {
			return nil, fmt.Errorf("game %d (%s): %w", number, next.Kind, err)
		}
		if number > 0 && number%20 == 0 {
			fmt.Fprintf(os.Stderr, "%d of %d games agree\n", number, *games)
		}
	}
}
