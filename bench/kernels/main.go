// Command kernels times salvo's matrix products and convolutions against
// PyTorch's, turn about in one run, on one core.
//
//	go run ./bench/kernels [-python python3] [-seconds 0.1]
//
// With SALVO_KERNELS=avx2, it holds PyTorch to AVX2 as well.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/salvo/salvo/internal/cputime"
	"github.com/salvo/salvo/internal/kernels"
)

const rounds = 5

// A job is work that both sides can do. Its exported fields go to the peer.
type job interface {
	fmt.Stringer
	flops() float64
	prepare() (run func() error, err error)
}

func main() {
	python := flag.String("python", "python3", "a Python that has torch")
	seconds := flag.Float64("seconds", 0.1, "CPU time of each measurement")
	flag.Parse()
	log.SetFlags(0)
	if err := compare(*python, *seconds); err != nil {
		log.Fatal(err)
	}
}

func compare(python string, seconds float64) error {
	if err := kernels.Err(); err != nil {
		return err
	}
	torch, err := startPeer(python)
	if err != nil {
		return err
	}
	defer torch.close()
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "GFLOP per CPU second, median of %d\tsalvo (%s)\tPyTorch\tratio\n", rounds, kernels.Name())
	all := jobs()
	for i, j := range all {
		fmt.Fprintf(os.Stderr, "[%d/%d] %s\n", i+1, len(all), j)
		ours, theirs, err := race(j, torch, seconds)
		if err != nil {
			return err
		}
		fmt.Fprintf(table, "%s\t%.0f\t%.0f\t%.2f\n", j, j.flops()/ours/1e9, j.flops()/theirs/1e9, theirs/ours)
	}
	return table.Flush()
}

// race returns each side's median CPU seconds for one run of the job.
func race(j job, torch *peer, seconds float64) (ours, theirs float64, err error) {
	run, err := j.prepare()
	if err != nil {
		return 0, 0, err
	}
	var own, other [rounds]float64
	for i := range rounds {
		if own[i], err = measure(run, seconds); err != nil {
			return 0, 0, err
		}
		if other[i], err = torch.measure(j, seconds); err != nil {
			return 0, 0, err
		}
	}
	slices.Sort(own[:])
	slices.Sort(other[:])
	return own[rounds/2], other[rounds/2], nil
}

// measure looks at the clock ever more rarely, as the peer does.
func measure(run func() error, seconds float64) (float64, error) {
	began, runs := cputime.Now(), 0
	var used time.Duration
	for runs == 0 || used.Seconds() < seconds {
		for range runs/4 + 1 {
			if err := run(); err != nil {
				return 0, err
			}
			runs++
		}
		used = cputime.Now() - began
	}
	return used.Seconds() / float64(runs), nil
}
