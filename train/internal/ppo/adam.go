package ppo

import (
	"math"

	"github.com/salvo/salvo/internal/kernels"
)

// Adam is the optimiser's state, as checkpoints store it.
type Adam struct {
	Mean, Square []float32 // moving averages of the gradient and of its square
	Steps        int
}

// NewAdam is for so many weights.
func NewAdam(size int) Adam { return Adam{Mean: make([]float32, size), Square: make([]float32, size)} }

// Step moves the weights down a gradient, clipped to maxNorm, and returns its norm before
// that. A gradient that is not finite changes nothing.
func (a *Adam) Step(weights, gradient []float32, maxNorm, rate float64) (norm float64, finite bool) {
	const beta1, beta2, epsilon = 0.9, 0.99, 1e-6
	if norm = math.Sqrt(kernels.SumSquares(gradient)); !isFinite(norm) {
		return norm, false
	}
	a.Steps++
	unbiased := math.Sqrt(1-math.Pow(beta2, float64(a.Steps))) / (1 - math.Pow(beta1, float64(a.Steps)))
	kernels.Adam(weights, a.Mean, a.Square, gradient, kernels.AdamStep{
		GradScale: float32(maxNorm / max(norm, maxNorm)), Beta1: beta1, Beta2: beta2, Epsilon: epsilon, Rate: float32(rate * unbiased),
	})
	return norm, true
}
