package kernels

import (
	"fmt"
	"math"
	"testing"

	"github.com/salvo/salvo/internal/rng"
)

// drawProduct gives a product of one size random strides and options. It also
// returns C with the sentinels around it.
func drawProduct(seed uint64, rows, cols, steps int) (*Product, []float32) {
	random := rng.New(seed)
	p := &Product{Rows: rows, Cols: cols, Steps: steps, Segments: random.IntN(3), Rectify: random.IntN(2) == 0}
	p.ARow, p.AStep, p.ASegment = steps+random.IntN(3), 1, random.IntN(9)
	if random.IntN(2) == 0 {
		p.ARow, p.AStep = 1, rows+random.IntN(3)
	}
	p.BStep, p.BSegment, p.CRow = cols+random.IntN(3), random.IntN(40), cols+random.IntN(3)
	p.A, _ = guarded(1, (rows-1)*p.ARow+(steps-1)*p.AStep+(p.segments()-1)*p.ASegment+1)
	p.B, _ = guarded(2, (steps-1)*p.BStep+(p.segments()-1)*p.BSegment+cols)
	c, all := guarded(3, (rows-1)*p.CRow+cols)
	p.C = c
	switch random.IntN(3) {
	case 0:
		p.Start = noise(4, cols)
	case 1:
		p.Start, p.StartRow = c, p.CRow
	}
	if random.IntN(2) == 0 {
		p.Gate = noise(5, len(c))
		p.Gate[0] = 0
	}
	return p, all
}

func TestProductsMatchTheTwinAtEveryEdge(t *testing.T) {
	var seed uint64
	for rows := 1; rows <= 26; rows++ {
		for cols := Group; cols <= 9*Group; cols += Group {
			for _, steps := range []int{1, 2, 3, 4, 5, 17} {
				seed++
				matchTwin(t, fmt.Sprint(rows, cols, steps), func(s *set) []float32 {
					p, all := drawProduct(seed, rows, cols, steps)
					if seed%7 == 0 {
						p.A[0] = float32(math.NaN())
					}
					s.multiply(p)
					return all
				})
			}
		}
	}
}

func TestPackedProductsMatchTheTwin(t *testing.T) {
	const rows, cols, stride = 197, 2 * Group, 128
	for _, steps := range []int{1, 7, mostPacked} {
		matchTwin(t, fmt.Sprint(steps), func(s *set) []float32 {
			c, all := guarded(3, rows*cols)
			p := &Product{
				Rows: rows, Cols: cols, Steps: steps, A: noise(1, rows*steps), ARow: 1, AStep: rows,
				B: noise(2, steps*stride), BStep: stride, C: c, CRow: cols, Start: c, StartRow: cols,
			}
			if !p.crowdsTheCache() {
				t.Fatal("this case is not packed")
			}
			s.multiply(p)
			return all
		})
	}
}

func TestMultiplyFollowsItsFormula(t *testing.T) {
	for seed := range uint64(40) {
		p, _ := drawProduct(seed, 7, 2*Group, 5)
		before, _ := drawProduct(seed, 7, 2*Group, 5)
		Multiply(p)
		for place, got := range p.C {
			i, j := place/p.CRow, place%p.CRow
			want := float64(before.C[place])
			if j < p.Cols {
				want = before.entry(i, j)
			}
			if math.Abs(float64(got)-want) > 1e-5 {
				t.Fatalf("seed %d: C[%d, %d] = %g, want %g", seed, i, j, got, want)
			}
		}
	}
}

func (p *Product) entry(i, j int) (sum float64) {
	if p.Start != nil {
		sum = float64(p.Start[i*p.StartRow+j])
	}
	for s := range p.segments() {
		for k := range p.Steps {
			sum += float64(p.A[i*p.ARow+s*p.ASegment+k*p.AStep]) * float64(p.B[s*p.BSegment+k*p.BStep+j])
		}
	}
	if p.Rectify && sum < 0 || p.Gate != nil && p.Gate[i*p.CRow+j] <= 0 {
		return 0
	}
	return sum
}

func TestMultiplyRefusesShortSlices(t *testing.T) {
	for i := range 5 {
		p, _ := drawProduct(1, 3, Group, 2)
		p.Start, p.StartRow, p.Gate = make([]float32, Group), 0, make([]float32, len(p.C))
		operand := []*[]float32{&p.A, &p.B, &p.C, &p.Start, &p.Gate}[i]
		*operand = (*operand)[1:]
		if !panics(func() { Multiply(p) }) {
			t.Errorf("operand %d may be short", i)
		}
	}
}

func panics(f func()) (did bool) {
	defer func() { did = recover() != nil }()
	f()
	return false
}

func TestTransposeAtEveryEdge(t *testing.T) {
	for _, s := range append(supported(), &twin) {
		for rows := 1; rows <= 34; rows++ {
			for cols := 1; cols <= 13; cols++ {
				src := noise(1, rows*(cols+1))
				dst, got := guarded(2, cols*(rows+2))
				plain, want := guarded(2, len(dst))
				for i := range rows * cols {
					plain[i%cols*(rows+2)+i/cols] = src[i/cols*(cols+1)+i%cols]
				}
				if s.transposeMatrix(dst, src, rows+2, cols+1, rows, cols); !sameBits(got, want) {
					t.Fatalf("%s: %d x %d is wrong", s.name, rows, cols)
				}
			}
		}
	}
}
