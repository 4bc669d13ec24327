package train

import (
	"math"

	"github.com/salvo/salvo/internal/kernels"
)

// adam is the optimiser's state. Its fields are exported for checkpoints.
type adam struct {
	Mean, Square []float32 // moving averages of the gradient and of its square
	Steps        int
}

const (
	adamBeta1   = 0.9
	adamBeta2   = 0.99
	adamEpsilon = 1e-6
)

func newAdam(size int) adam { return adam{Mean: make([]float32, size), Square: make([]float32, size)} }

// step moves the weights down a gradient of the given norm, shortened to at
// most maxNorm.
func (a *adam) step(weights, gradient []float32, norm, maxNorm, rate float64) {
	a.Steps++
	unbiased := math.Sqrt(1-math.Pow(adamBeta2, float64(a.Steps))) / (1 - math.Pow(adamBeta1, float64(a.Steps)))
	kernels.Adam(weights, a.Mean, a.Square, gradient, kernels.AdamStep{
		GradScale: float32(maxNorm / max(norm, maxNorm)),
		Beta1:     adamBeta1, Beta2: adamBeta2, Epsilon: adamEpsilon,
		Rate: float32(rate * unbiased),
	})
}
