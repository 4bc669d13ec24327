package kernels

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

var (
	testStep = AdamStep{GradScale: 0.5, Beta1: 0.9, Beta2: 0.99, Epsilon: 1e-5, Rate: 0.01}
	awkward  = []float32{0, float32(math.Copysign(0, -1)), 1e-17, -1e-30, 1e-42, 3e38, float32(math.Inf(-1)), float32(math.NaN())}
)

func TestVectorsMatchTheTwin(t *testing.T) {
	for n := Group; n <= 5*Group; n += Group {
		for name, run := range map[string]func(s *set, x, y, z, w []float32){
			"add":        func(s *set, x, y, _, _ []float32) { s.add(x, y) },
			"gate":       func(s *set, x, y, _, _ []float32) { s.gate(x, y) },
			"lerp":       func(s *set, x, y, _, _ []float32) { s.lerp(x, y, 0.3) },
			"sumSquares": func(s *set, x, y, _, _ []float32) { s.sumSquares(y, x[:Group]) },
			"adam":       func(s *set, x, y, z, w []float32) { testStep.apply(s, x, z, w, y) },
		} {
			matchTwin(t, fmt.Sprint(name, n), func(s *set) []float32 {
				x, allX := guarded(1, n)
				y, allY := guarded(2, n)
				z, allZ := guarded(3, n)
				w, allW := guarded(4, n)
				for i := range w {
					w[i] *= w[i]
				}
				copy(y, awkward)
				copy(z[1:], awkward)
				copy(w[1:], awkward)
				run(s, x, y, z, w)
				return slices.Concat(allX, allY, allZ, allW)
			})
		}
	}
}

func TestVectorsFollowTheirFormulasAtEveryLength(t *testing.T) {
	for _, n := range []int{0, 1, 15, 16, 17, 31, 32, 33, 4095, 4096, 4097, 9000} {
		x, y := noise(1, n), noise(2, n)
		check := func(name string, run func(dst []float32), formula func(x, y float64) float64) {
			dst, all := guarded(1, n)
			run(dst)
			for i, got := range dst {
				if want := formula(float64(x[i]), float64(y[i])); math.Abs(float64(got)-want) > 1e-6 {
					t.Fatalf("%s of %d: [%d] = %g, want %g", name, n, i, got, want)
				}
			}
			if all[Group] != sentinel || all[Group+1+n] != sentinel {
				t.Fatalf("%s of %d writes outside its slice", name, n)
			}
		}
		check("Add", func(dst []float32) { Add(dst, y) }, func(x, y float64) float64 { return x + y })
		check("Lerp", func(dst []float32) { Lerp(dst, y, 0.25) }, func(x, y float64) float64 { return x + (y-x)/4 })
		check("Gate", func(dst []float32) { Gate(dst, y) }, func(x, y float64) float64 { return x * math.Ceil(max(y, 0)) })
		check("Adam", func(dst []float32) { Adam(dst, slices.Clone(x), slices.Repeat([]float32{2}, n), y, testStep) },
			func(x, y float64) float64 { return x - 0.01*(0.9*x+0.1*y/2)/(math.Sqrt(0.99*2+0.01*y*y/4)+1e-5) })
		var want float64
		for _, value := range x {
			want += float64(value) * float64(value)
		}
		if got := SumSquares(x); math.Abs(got-want) > 1e-6*want {
			t.Errorf("SumSquares of %d = %g, want %g", n, got, want)
		}
	}
}

func TestAdamMomentsNeverBecomeDenormal(t *testing.T) {
	w, m, v := make([]float32, Group), make([]float32, Group), make([]float32, Group)
	Adam(w, m, v, noise(1, Group), testStep)
	for step := range 10000 {
		Adam(w, m, v, make([]float32, Group), testStep)
		for _, x := range []float32{m[0], v[0]} {
			if x != 0 && math.Abs(float64(x)) < 0x1p-126 {
				t.Fatalf("after %d steps a moment is %g", step, x)
			}
		}
	}
}
