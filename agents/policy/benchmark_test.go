package policy

import (
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/cputime"
	"github.com/salvo/salvo/internal/rng"
)

var benchmarks = []struct {
	name  string
	rules *shapes
	arch  Architecture
	live  float32
	seats int
}{
	{"rows128", rowsOf(3, 128, 0, 98), Architecture{Width: 128, Depth: 2}, 1, 128},
	{"rows256", rowsOf(3, 176, 0, 120), Architecture{Width: 256, Depth: 3}, 1, 128},
	{"oneSeat", rowsOf(3, 128, 0, 98), Architecture{Width: 128, Depth: 2}, 1, 1},
	{"manyUnits", boardOf(env.CellUnits, 30, 30, 16, 4, 1, 5, true), Architecture{Width: 16, Depth: 4}, 0.3, 8},
	{"fewUnits", boardOf(env.CellUnits, 21, 21, 24, 12, 2, 6, true), Architecture{Width: 32, Depth: 4}, 0.035, 8},
	{"cellActions", boardOf(env.CellActions, 29, 29, 24, 12, 3, 3, false), Architecture{Width: 16, Depth: 2}, 1, 8},
}

// eachBenchmark reports CPU time a seat, which a busy machine disturbs least.
func eachBenchmark(b *testing.B, prepare func(tr *trial) func() error) {
	for _, c := range benchmarks {
		b.Run(c.name, func(b *testing.B) {
			run := prepare(newTrial(b, c.rules, c.arch, c.seats, c.live))
			b.ReportAllocs()
			began := cputime.Now()
			for b.Loop() {
				if err := run(); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(cputime.Now()-began)/float64(b.N*c.seats), "cpu-ns/seat")
		})
	}
}

func BenchmarkAct(b *testing.B) {
	eachBenchmark(b, func(tr *trial) func() error {
		random := rng.New(1)
		return func() error { return tr.network.Act(tr.samples.Obs, tr.rows, &random, tr.choices) }
	})
}

func BenchmarkGradient(b *testing.B) {
	eachBenchmark(b, func(tr *trial) func() error {
		grad, _ := tr.gradient(tr.network)
		return func() error {
			_, err := tr.network.Gradient(tr.samples, tr.rows, testLoss, grad)
			return err
		}
	})
}

func BenchmarkNewPlayer(b *testing.B) {
	p := must(New(env.Config{Rules: benchmarks[0].rules}, benchmarks[0].arch, 1))
	for b.Loop() {
		must(p.NewPlayer(p.Rules))
	}
}
