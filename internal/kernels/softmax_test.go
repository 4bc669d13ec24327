package kernels

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/salvo/salvo/internal/rng"
)

// drawLogits puts NaN and huge numbers under the mask.
func drawLogits(seed uint64, rows, cols int, spread float32) (logits []float32, legal []bool) {
	random := rng.New(seed)
	logits, legal = noise(seed, rows*cols), make([]bool, rows*cols)
	for row := range rows {
		share, sure := random.Float32(), random.IntN(cols)
		for col := range cols {
			i := row*cols + col
			logits[i] *= spread
			if legal[i] = col == sure || random.Float32() < share; !legal[i] {
				logits[i] = []float32{float32(math.NaN()), 3e38, float32(math.Inf(1)), 0}[random.IntN(4)]
			}
		}
	}
	return logits, legal
}

var spreads = []float32{0, 1, 20, 1e4, 3e38}

func TestSoftmaxMatchesTheTwin(t *testing.T) {
	for rows := 1; rows <= 3; rows++ {
		for cols := Group; cols <= 8*Group; cols += Group {
			for _, spread := range spreads {
				matchTwin(t, fmt.Sprint(rows, cols, spread), func(s *set) []float32 {
					softmax, all := NewSoftmax(rows, cols), make([][]float32, 4)
					softmax.exps, all[0] = guarded(1, rows*cols)
					softmax.shifted, all[1] = guarded(1, rows*cols)
					softmax.sums, all[2] = guarded(1, rows*rowSums)
					logits, legal := drawLogits(uint64(cols), rows, cols, spread)
					for i := range logits {
						logits[i] += 0 // which of two zeros is the larger is the processor's choice
					}
					softmax.set(s, logits, legal)
					var gradient []float32
					gradient, all[3] = guarded(1, rows*cols)
					softmax.gradient(s, gradient, slices.Repeat([]Slope{{slices.Index(legal, true), 0.7, -0.1}}, rows))
					return slices.Concat(all...)
				})
			}
		}
	}
}

func TestSoftmaxReportsRowsWithNoDistribution(t *testing.T) {
	for _, s := range append(supported(), &twin) {
		softmax, legal := NewSoftmax(1, 2*Group), slices.Repeat([]bool{true}, 2*Group)
		for col := range legal {
			for _, bad := range []float64{math.NaN(), math.Inf(1)} {
				logits := noise(1, len(legal))
				if logits[col] = float32(bad); softmax.set(s, logits, legal) {
					t.Errorf("%s accepts %v in column %d", s.name, bad, col)
				}
			}
		}
		if softmax.set(s, noise(1, len(legal)), make([]bool, len(legal))) {
			t.Errorf("%s accepts a row with nothing legal", s.name)
		}
	}
}

func TestMillionsOfSamplesAreLegal(t *testing.T) {
	const rows, cols = 500, 7 * Group
	softmax, random := NewSoftmax(rows, cols), rng.New(1)
	edges := []uint64{0, math.MaxUint64, math.MaxUint32, math.MaxUint32 << 32}
	for seed, spread := range spreads {
		logits, legal := drawLogits(uint64(seed), rows, cols, spread)
		if !softmax.Set(logits, legal) {
			t.Fatalf("spread %g gives no distribution", spread)
		}
		for i := range 1000 * rows {
			row, bits := i%rows, random.Uint64()
			if i/rows < len(edges) {
				bits = edges[i/rows]
			}
			col := softmax.Sample(row, bits)
			if logProb := softmax.LogProb(row, col); !legal[row*cols+col] || !(logProb <= 0 && logProb > -40) {
				t.Fatalf("spread %g, row %d: drew column %d, with log-probability %g", spread, row, col, logProb)
			}
		}
	}
}

func TestSamplesFollowTheirProbabilities(t *testing.T) {
	const cols, draws = 3 * Group, 200000
	softmax, random, counts := NewSoftmax(1, cols), rng.New(1), make([]float64, cols)
	logits, legal := noise(1, cols), make([]bool, cols)
	var total float64
	for col := range legal {
		if legal[col] = col%5 != 0; legal[col] {
			total += math.Exp(float64(logits[col]))
		}
	}
	softmax.Set(logits, legal)
	for range draws {
		counts[softmax.Sample(0, random.Uint64())]++
	}
	for col, count := range counts {
		if want := draws * math.Exp(float64(logits[col])) / total; legal[col] && math.Abs(count-want) > 4*math.Sqrt(want) {
			t.Errorf("column %d was drawn %g times, want about %.0f", col, count, want)
		}
	}
}
