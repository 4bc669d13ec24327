package ppo

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/kernels"
	"github.com/salvo/salvo/internal/rng"
)

// The plain twin takes the gradient apart, and puts each singular value through the polynomial.
func TestMuonAgreesWithASingularValueDecomposition(t *testing.T) {
	random := rng.New(1)
	for _, shape := range [][2]int{{40, 20}, {5, 33}, {16, 16}, {1, 1}} {
		rows, cols, stride := shape[0], shape[1], kernels.Pad(shape[1])
		gradient, plain := make([]float32, (rows+2)*stride), mat.NewDense(rows, cols, nil)
		for i := range rows * cols {
			gradient[(1+i/cols)*stride+i%cols] = random.Float32() - 0.3
			plain.Set(i/cols, i%cols, float64(gradient[(1+i/cols)*stride+i%cols]))
		}
		var svd mat.SVD
		var u, v, want mat.Dense
		svd.Factorize(plain, mat.SVDThin)
		svd.UTo(&u)
		svd.VTo(&v)
		values := svd.Values(nil)
		for i, x := range values {
			x /= mat.Norm(plain, 2)
			for range rounds {
				x = muonA*x + muonB*x*x*x + muonC*math.Pow(x, 5)
			}
			values[i] = -x * adamsUsualLength * math.Sqrt(float64(max(rows, cols)))
		}
		want.Product(&u, mat.NewDiagDense(len(values), values), v.T())

		weights, o := make([]float32, len(gradient)), NewOptimizer(len(gradient), policy.Block{Offset: stride, Rows: rows, Cols: cols, Stride: stride})
		o.Step(NewPool(2), weights, gradient, 1, 1)
		for i, got := range weights {
			var expected float64
			if row, col := i/stride-1, i%stride; row >= 0 && row < rows && col < cols {
				expected = want.At(row, col)
			}
			if math.Abs(float64(got)-expected) > 2e-3 {
				t.Fatalf("%d x %d: weight %d moved by %g, want %g", rows, cols, i, got, expected)
			}
		}
	}
}

func TestTheTotalIgnoresHowPartsAreSharedOut(t *testing.T) {
	random := rng.New(1)
	job := func(_ *Worker, part int, gradient []float32) error { //nolint:unparam // it has the type of any job
		own := rng.New(uint64(part))
		for i := range gradient {
			gradient[i] = kernels.Exp(8 * own.Float32())
		}
		return nil
	}
	var plain func(first, size, parts int) []float32
	plain = func(first, size, parts int) []float32 {
		if size > 1 {
			sum := plain(first, size/2, parts)
			kernels.Add(sum, plain(first+size/2, size/2, parts))
			return sum
		}
		leaf := make([]float32, 20)
		if first < parts {
			_ = job(nil, first, leaf)
		}
		return leaf
	}
	for parts := 1; parts <= 40; parts++ {
		machines := make([][]int, 1+random.IntN(3))
		for part, machine := 0, 0; part < parts; part++ {
			if random.IntN(5) == 0 {
				machine = random.IntN(len(machines))
			}
			machines[machine] = append(machines[machine], part)
		}
		var sums []Sum
		for _, held := range machines {
			own := must(NewPool(1+random.IntN(3)).Gradients(held, 20, job))
			if !slices.EqualFunc(own, Spans(held, parts), func(sum Sum, span Span) bool { return sum.Span == span }) {
				t.Fatalf("the parts %v gave other spans than their own", held)
			}
			sums = append(sums, own...)
		}
		slices.SortFunc(sums, func(a, b Sum) int { return a.First - b.First })
		if !slices.Equal(NewPool(2).Total(sums), plain(0, 64, parts)) {
			t.Errorf("%v gives other bits", machines)
		}
	}
}
