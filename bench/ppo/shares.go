package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/google/pprof/profile"
)

// parts claim a sample by a function on its stack. The first that matches has it.
var parts = []struct{ name, function string }{
	{"ratings", "salvo/eval."},
	{"Muon", "ppo.(*muon).step"},
	{"gradients", "ppo.(*Shard).Gradient"},
	{"choosing actions", "policy.(*Network).Act"},
	{"the encoding", "tyckiting.(*chaseEncoder)"},
	{"the rules", "tyckiting.(*State)"},
	{"the rest", ""},
}

// printShares says where the time of one worker went.
func printShares(r io.Reader) error {
	const muonTasks, cores = 3, 64 // Muon has a task for each hidden layer
	p, err := profile.Parse(r)
	if err != nil {
		return err
	}
	shares, total, products, serial := map[string]float64{}, 0.0, 0.0, 0.0
	for _, sample := range p.Sample {
		count := float64(sample.Value[0])
		total += count
		for _, part := range parts {
			if calls(sample, part.function) {
				shares[part.name] += count
				break
			}
		}
		if calls(sample, "kernels.sparsePanel") || calls(sample, "kernels.tile") {
			products += count
		}
		if !calls(sample, "parallel.(*loop).work") && !calls(sample, "runtime.gcBgMarkWorker") && !calls(sample, "salvo/eval.") {
			serial += count
		}
	}
	for _, part := range parts {
		fmt.Printf("%-17s %5.1f%%\n", part.name, 100*shares[part.name]/total)
	}
	serial = (serial + shares["Muon"]/muonTasks) / total
	fmt.Printf("Matrix products are %.0f%% of it all. %.1f%% is serial, which would allow %.0f times the speed on %d cores, with a shard for each.\n",
		100*products/total, 100*serial, 1/(serial+(1-serial)/cores), cores)
	return nil
}

func calls(sample *profile.Sample, function string) bool {
	return slices.ContainsFunc(sample.Location, func(at *profile.Location) bool {
		return slices.ContainsFunc(at.Line, func(line profile.Line) bool { return strings.Contains(line.Function.Name, function) })
	})
}
