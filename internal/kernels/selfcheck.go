package kernels

import (
	"slices"

	"github.com/salvo/salvo/internal/rng"
)

// agreesWithTwin runs every kernel of the set once, on small inputs.
func (s *set) agreesWithTwin() bool {
	for groups, tiles := range s.tiles {
		for rows := range tiles {
			if !slices.Equal(s.tryProduct(rows+1, groups+1), twin.tryProduct(rows+1, groups+1)) {
				return false
			}
		}
	}
	return slices.Equal(s.trySparse(), twin.trySparse()) && slices.Equal(s.tryVectors(), twin.tryVectors())
}

// noise returns numbers between -1 and 1.
func noise(seed uint64, n int) []float32 {
	random, x := rng.New(seed), make([]float32, n)
	for i := range x {
		x[i] = float32(2*random.Float32()) - 1
	}
	return x
}

func (s *set) tryProduct(rows, groups int) []float32 {
	cols := groups * Group
	p := Product{
		Rows: rows, Cols: cols, Steps: 2, Segments: 2, Rectify: true,
		A: noise(1, 5*rows), ARow: 5, AStep: 1, ASegment: 3,
		B: noise(2, 4*cols), BStep: cols, BSegment: 2 * cols,
		C: make([]float32, rows*cols), CRow: cols, Start: noise(3, cols), Gate: noise(4, rows*cols),
	}
	s.multiply(&p)
	return p.C
}

func (s *set) trySparse() []float32 {
	const rows, cols = 2, 8 * Group
	p := Product{
		Rows: rows, Cols: cols, Steps: Group, Sparse: true, Rectify: true,
		A: noise(1, rows*Group), ARow: Group, AStep: 1, B: noise(2, Group*cols), BStep: cols,
		C: make([]float32, rows*cols), CRow: cols, Start: noise(3, cols), Gate: noise(4, rows*cols),
	}
	gateGo(p.A, p.A)
	s.multiply(&p)
	return p.C
}

func (s *set) tryVectors() []float32 {
	const n = 4 * Group
	w, m, v, g := noise(1, n), noise(2, n), make([]float32, n), noise(3, n)
	AdamStep{GradScale: 0.5, Beta1: 0.9, Beta2: 0.99, Epsilon: 1e-5, Rate: 0.01}.apply(s, w, m, v, g)
	s.add(w, g)
	s.lerp(w, m, 0.25)
	s.gate(m, g)
	sums, turned, legal := make([]float32, Group), make([]float32, n), make([]bool, n)
	s.sumSquares(w, sums)
	s.transposeMatrix(turned, w, Group, 4, Group, 4)
	for i := range legal {
		legal[i] = i%3 > 0
	}
	softmax := NewSoftmax(2, n/2)
	softmax.set(s, w, legal)
	softmax.gradient(s, g, []Slope{{1, 0.5, 0.1}, {2, -1, 0.2}})
	return slices.Concat(w, m, v, g, sums, turned)
}
