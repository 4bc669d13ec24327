package kernels

import (
	"fmt"
	"math"
	"testing"

	"github.com/salvo/salvo/internal/rng"
)

// thin sets a share of the numbers to zero, of either sign.
func thin(x []float32, seed uint64, share float32) []float32 {
	random := rng.New(seed)
	for i := range x {
		if random.Float32() < share {
			x[i] *= 0
		}
	}
	return x
}

func TestSkippingZerosChangesNoBit(t *testing.T) {
	var seed uint64
	skipped := map[string]bool{}
	for _, rows := range []int{1, 5, 63, 64, 65, 130} {
		for _, cols := range []int{48, 64, 80, 112, 128, 192, 272} {
			for _, steps := range []int{1, 15, 16, 17, 64, 65, 164} {
				seed++
				for _, s := range supported() {
					run := func(sparse bool) []float32 {
						p, all := drawProduct(seed, rows, cols, steps)
						p.Segments, p.Sparse = 0, sparse
						p.A = thin(noise(1, len(p.A)+int(seed%4)*Group), seed, []float32{0.5, 0.5, 0.99, 0, 0.5}[seed%5])
						if seed%7 == 0 {
							p.A[0] = float32(math.NaN())
						}
						skipped[s.name] = skipped[s.name] || s.skipsZeros(p)
						s.multiply(p)
						return all
					}
					if !sameBits(run(true), run(false)) {
						t.Fatalf("%s: %d x %d x %d differs", s.name, rows, cols, steps)
					}
				}
			}
		}
	}
	for _, s := range supported() {
		if s.sparsePanels != nil && !skipped[s.name] {
			t.Errorf("%s never skipped", s.name)
		}
	}
}

func BenchmarkHalfZeros(b *testing.B) {
	const rows, in, out, inputs = 48, 128, 128, 16 // too many inputs for their branches to be learned
	var xs [inputs][]float32
	for i := range xs {
		xs[i] = thin(noise(1, 3*rows*in), uint64(i), 0.5)
	}
	w, y := noise(2, in*out), noise(3, 3*rows*out)
	for _, s := range supported() {
		for name, p := range map[string]Product{
			"forward": {Rows: rows, Cols: out, Steps: in, ARow: in, AStep: 1, B: w, BStep: out, C: make([]float32, rows*out), CRow: out},
			"weights": {Rows: in, Cols: out, Steps: 3 * rows, ARow: 1, AStep: in, B: y, BStep: out, C: make([]float32, in*out), CRow: out},
		} {
			for _, p.Sparse = range []bool{false, true} {
				b.Run(fmt.Sprintf("%s/%s/sparse=%t", s.name, name, p.Sparse), func(b *testing.B) {
					for i := 0; b.Loop(); i++ {
						p.A = xs[i%inputs]
						s.multiply(&p)
					}
				})
			}
		}
	}
}
