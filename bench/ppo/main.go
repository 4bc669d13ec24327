// Command ppo times default Space Tyckiting training, games and files included,
// against PPOs of the same size in PyTorch and JAX, whose games cost nothing.
//
//	go run ./bench/ppo [-python python3] [-run FOLDER] [-steps 1000000] [-profile FILE]
//
// With SALVO_KERNELS=avx2, it holds them to AVX2 as well.
package main

import (
	"bytes"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/pprof"
	"strconv"
	"strings"

	"github.com/salvo/salvo/bench/internal/pace"
	"github.com/salvo/salvo/bench/internal/rival"
	"github.com/salvo/salvo/internal/kernels"
	"github.com/salvo/salvo/train"
)

//go:embed torch_ppo.py
var torchScript string

//go:embed jax_ppo.py
var jaxScript string

func main() {
	python := flag.String("python", "python3", "a Python that has torch, jax and optax")
	file := flag.String("profile", "", "write the CPU profile of one worker to this file")
	trial := pace.Flags()
	flag.Parse()
	log.SetFlags(0)
	if err := compare(trial, *python, *file); err != nil {
		log.Fatal(err)
	}
}

func compare(trial *pace.Trial, python, file string) error {
	var profile bytes.Buffer
	one, err := trial.Measure(train.Options{Workers: 1}, func(begins bool) error {
		if begins {
			return pprof.StartCPUProfile(&profile)
		}
		pprof.StopCPUProfile()
		return nil
	})
	if err == nil && file != "" {
		err = os.WriteFile(file, profile.Bytes(), 0o644)
	}
	if err != nil {
		return err
	}
	fmt.Printf("%d weights, %d steps an update, %s kernels\n", one.Weights, one.Steps/one.Updates, kernels.Name())
	theirs := 0.0
	for _, peer := range [][2]string{{"PyTorch", torchScript}, {"JAX", jaxScript}} {
		steps, err := timePeer(python, peer[1], one.Weights)
		if err != nil {
			return err
		}
		fmt.Printf("%-17s %7.0f steps per CPU second\n", peer[0], steps)
		theirs = max(theirs, steps)
	}
	two, err := trial.Measure(train.Options{Workers: 2}, pace.Unmarked)
	if err != nil {
		return err
	}
	fmt.Printf("salvo, 1 worker   %7.0f steps per CPU second, %.2f times the faster peer\n", one.PerCPUSecond(), one.PerCPUSecond()/theirs)
	fmt.Printf("salvo, 2 workers  %7.0f steps per second, %.2f times 1 worker, on %.2f cores\n",
		two.PerSecond(), two.PerSecond()/one.PerSecond(), two.CPU.Seconds()/two.Wall.Seconds())
	return printShares(&profile)
}

func timePeer(python, script string, weights int) (float64, error) {
	out, err := rival.Command(python, script, strconv.Itoa(weights)).Output()
	if err != nil {
		return 0, fmt.Errorf("%s: %w: it needs `pip install torch jax optax`; name another Python with -python", python, err)
	}
	return strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
}
