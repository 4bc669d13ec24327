package ppo

import (
	"math"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/internal/kernels"
)

// muon is Keller Jordan's optimiser for one matrix. It steps along the mean gradient with all
// singular values set near 1, so that rare features are learned as fast as common ones.
type muon struct {
	policy.Block
	long, short                 int       // the matrix is worked on standing up; short is padded
	x, next, gram, shifted, mix []float32 // scratch
}

func newMuon(b policy.Block) muon {
	long, short := max(b.Rows, b.Cols), kernels.Pad(min(b.Rows, b.Cols))
	matrix := func() []float32 { return make([]float32, max(long*short, b.Rows*b.Stride)) }
	square := func() []float32 { return make([]float32, short*short) }
	return muon{b, long, short, matrix(), matrix(), square(), square(), square()}
}

// Five rounds of x = a*x + b*x³ + c*x⁵ take singular values from 0.002 to 1 to about 1.
const (
	rounds           = 5
	muonA, muonB     = 3.4445, -4.7750
	muonC            = 2.0315
	adamsUsualLength = 0.2 // of a weight's step, over the learning rate
)

func (m *muon) step(weights, mean []float32, rate float64) {
	norm := math.Sqrt(kernels.SumSquares(mean))
	if norm == 0 {
		return
	}
	// Times the fourth root of c, x has a polynomial whose leading coefficient is 1.
	unit := math.Sqrt(math.Sqrt(muonC))
	lying := m.Rows < m.Cols
	if addScaled(m.x[:len(mean)], nil, mean, unit/norm); lying {
		m.turn(m.short, m.Stride, m.Rows, m.Cols)
	}
	for range rounds {
		m.orthogonalise(float32(muonB / math.Sqrt(muonC)))
	}
	if lying {
		m.turn(m.Stride, m.short, m.Cols, m.Rows)
	}
	addScaled(weights, weights, m.x, -rate*adamsUsualLength*math.Sqrt(float64(m.long))/unit)
}

func (m *muon) turn(toStride, stride, rows, cols int) {
	clear(m.next)
	kernels.Transpose(m.next, m.x, toStride, stride, rows, cols)
	m.x, m.next = m.next, m.x
}

// orthogonalise is one Newton-Schulz round: x = x * (g * (g + b) + a), where g is x'x.
func (m *muon) orthogonalise(b float32) {
	n := m.short
	multiply := func(to []float32, rows, steps int, left []float32, rowStride, stepStride int, right []float32) {
		kernels.Multiply(&kernels.Product{Rows: rows, Cols: n, Steps: steps, A: left, ARow: rowStride, AStep: stepStride, B: right, BStep: n, C: to, CRow: n})
	}
	addToDiagonal := func(square []float32, amount float32) {
		for i := range n {
			square[i*n+i] += amount
		}
	}
	multiply(m.gram, n, m.long, m.x, 1, n, m.x)
	copy(m.shifted, m.gram)
	addToDiagonal(m.shifted, b)
	multiply(m.mix, n, n, m.gram, n, 1, m.shifted)
	addToDiagonal(m.mix, muonA)
	multiply(m.next, m.long, n, m.x, n, 1, m.mix)
	m.x, m.next = m.next, m.x
}

// addScaled is to = start + scale*x, where a nil start is zero.
func addScaled(to, start, x []float32, scale float64) {
	kernels.Multiply(&kernels.Product{Rows: 1, Cols: len(to), Steps: 1, A: []float32{float32(scale)}, B: x, C: to, Start: start})
}
