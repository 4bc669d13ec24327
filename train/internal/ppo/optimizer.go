package ppo

import (
	"math"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/kernels"
)

// Moving averages of the gradient and of its square.
const beta1, beta2 = 0.9, 0.99

// Optimizer is Adam, and may be Muon for some matrices. Checkpoints store its exported fields.
type Optimizer struct {
	Mean, Square []float32
	Steps        int

	muon []muon // in the order of the weights
}

// NewOptimizer is for so many weights, among which Muon takes the given matrices.
func NewOptimizer(size int, matrices ...policy.Block) Optimizer {
	o := Optimizer{Mean: make([]float32, size), Square: make([]float32, size)}
	for _, matrix := range matrices {
		o.muon = append(o.muon, newMuon(matrix))
	}
	return o
}

// Step moves the weights down a gradient, clipped to maxNorm, and returns its norm before
// that. A gradient that is not finite changes nothing.
func (o *Optimizer) Step(pool *Pool, weights, gradient []float32, maxNorm, rate float64) (norm float64, finite bool) {
	const epsilon = 1e-6
	if norm = math.Sqrt(kernels.SumSquares(gradient)); !isFinite(norm) {
		return norm, false
	}
	o.Steps++
	unbiased := math.Sqrt(1-math.Pow(beta2, float64(o.Steps))) / (1 - math.Pow(beta1, float64(o.Steps)))
	done := 0
	adamUpTo := func(end int, rate float64) {
		kernels.Adam(weights[done:end], o.Mean[done:end], o.Square[done:end], gradient[done:end], kernels.AdamStep{
			GradScale: float32(maxNorm / max(norm, maxNorm)), Beta1: beta1, Beta2: beta2, Epsilon: epsilon, Rate: float32(rate * unbiased),
		})
		done = end
	}
	for _, m := range o.muon {
		adamUpTo(m.Offset, rate)
		adamUpTo(m.Offset+m.Rows*m.Stride, 0) // for the mean alone
	}
	adamUpTo(len(weights), rate)
	pool.loops.Do(len(o.muon), func(_, i int) {
		m := &o.muon[i]
		m.step(weights[m.Offset:][:m.Rows*m.Stride], o.Mean[m.Offset:][:m.Rows*m.Stride], rate)
	})
	return norm, true
}
