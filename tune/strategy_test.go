package tune

import (
	"math"
	"slices"
	"testing"

	"github.com/salvo/salvo/internal/rng"
)

// climb searches a round hill whose top is 0, through noise, and returns the mean
// height of its winners.
func climb(dimensions, generations int, top, noise float64) float64 {
	const trials = 20
	height := func(point []float64) (h float64) {
		for _, x := range point {
			h -= (x - top) * (x - top)
		}
		return h
	}
	total := 0.0
	for trial := range uint64(trials) {
		method, luck := newStrategy(slices.Repeat([]float64{0.9}, dimensions), defaultPopulation, rng.New(trial)), rng.New(trial, 1)
		for range generations {
			var scores []float64
			for _, point := range method.ask() {
				scores = append(scores, height(point)+noise*math.Sqrt(12)*(luck.Float64()-0.5))
			}
			method.tell(scores)
		}
		method.close()
		total += height(method.best())
	}
	return total / trials
}

func TestTheStrategyClimbsThroughNoise(t *testing.T) {
	for _, c := range []struct {
		dimensions, generations int
		top, noise, least       float64
	}{
		{1, 16, 0.2, 0, -0.001}, {3, 16, 0.2, 0.15, -0.02}, {3, 16, 0, 0.15, -0.1}, {16, 40, 0.4, 0.05, -0.2},
		{3, 100, 0.2, 0.15, -0.007}, // needs the restarts
	} {
		if got := climb(c.dimensions, c.generations, c.top, c.noise); !(got >= c.least) {
			t.Errorf("%+v: height %v", c, got)
		}
	}
}
