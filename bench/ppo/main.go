// Command ppo times default Space Tyckiting training, games and files included,
// against PPOs of the same size in PyTorch and JAX, whose games cost nothing.
//
//	go run ./bench/ppo [-python python3] [-steps 2000000] [-profile FILE] [key=value ...]
//
// With SALVO_KERNELS=avx2, it holds them to AVX2 as well.
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/pprof"
	"strconv"
	"strings"
	"time"

	"github.com/salvo/salvo/bench/internal/rival"
	_ "github.com/salvo/salvo/builtin"
	"github.com/salvo/salvo/internal/cputime"
	"github.com/salvo/salvo/internal/kernels"
	"github.com/salvo/salvo/train"
)

//go:embed torch_ppo.py
var torchScript string

//go:embed jax_ppo.py
var jaxScript string

func main() {
	python := flag.String("python", "python3", "a Python that has torch, jax and optax")
	steps := flag.Int("steps", 2_000_000, "length of each of salvo's runs")
	profile := flag.String("profile", "", "write a CPU profile of the run on one worker to this file")
	flag.Parse()
	log.SetFlags(0)
	if err := compare(*python, *steps, *profile, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func compare(python string, steps int, profile string, set []string) error {
	settings, err := train.NewSettings("tyckiting", set...)
	if err != nil {
		return err
	}
	one, err := profiled(profile, func() (pace, error) { return timeSalvo(settings, steps, 1) })
	if err != nil {
		return err
	}
	fmt.Printf("%d weights, %s kernels\n", one.weights, kernels.Name())
	theirs := 0.0
	for _, peer := range [][2]string{{"PyTorch", torchScript}, {"JAX", jaxScript}} {
		steps, err := timePeer(python, peer[1], one.weights)
		if err != nil {
			return err
		}
		fmt.Printf("%-17s %7.0f steps per CPU second\n", peer[0], steps)
		theirs = max(theirs, steps)
	}
	two, err := timeSalvo(settings, steps, 2)
	if err != nil {
		return err
	}
	fmt.Printf("salvo, 1 worker   %7.0f steps per CPU second, %.2f times the faster peer\n", one.perCPUSecond, one.perCPUSecond/theirs)
	fmt.Printf("salvo, 2 workers  %7.0f steps per CPU second, %.2f times the faster peer\n", two.perCPUSecond, two.perCPUSecond/theirs)
	fmt.Printf("                  %7.0f steps per second, %.2f times 1 worker\n", two.perSecond, two.perSecond/one.perSecond)
	return nil
}

type pace struct {
	weights                 int
	perSecond, perCPUSecond float64
}

func timeSalvo(settings *train.Settings, steps, workers int) (pace, error) {
	dir, err := os.MkdirTemp("", "salvo-bench")
	if err != nil {
		return pace{}, err
	}
	defer os.RemoveAll(dir)
	began, cpuBegan := time.Now(), cputime.Now()
	result, err := train.Start(context.Background(), settings, train.Options{Dir: dir, Steps: steps, Workers: workers})
	if err != nil {
		return pace{}, err
	}
	done := float64(result.Steps)
	return pace{len(result.Policy.Weights), done / time.Since(began).Seconds(), done / (cputime.Now() - cpuBegan).Seconds()}, nil
}

func profiled(path string, run func() (pace, error)) (pace, error) {
	if path == "" {
		return run()
	}
	file, err := os.Create(path)
	if err != nil {
		return pace{}, err
	}
	defer file.Close()
	if err := pprof.StartCPUProfile(file); err != nil {
		return pace{}, err
	}
	defer pprof.StopCPUProfile()
	return run()
}

func timePeer(python, script string, weights int) (float64, error) {
	out, err := rival.Command(python, script, strconv.Itoa(weights)).Output()
	if err != nil {
		return 0, fmt.Errorf("%s: %w: it needs `pip install torch jax optax`; name another Python with -python", python, err)
	}
	return strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
}
