package kernels

// whole returns how many floats make whole groups; the twin does the rest. It
// panics unless the slices are equally long.
func whole(first []float32, others ...[]float32) int {
	for _, other := range others {
		if len(other) != len(first) {
			panic("kernels: vectors differ in length")
		}
	}
	return len(first) &^ (Group - 1)
}

// Add is dst += src.
func Add(dst, src []float32) {
	n := whole(dst, src)
	if n > 0 {
		active().add(dst[:n], src)
	}
	addGo(dst[n:], src[n:])
}

// Gate clears dst wherever by is not positive.
func Gate(dst, by []float32) {
	n := whole(dst, by)
	if n > 0 {
		active().gate(dst[:n], by)
	}
	gateGo(dst[n:], by[n:])
}

// Lerp is dst += t*(src-dst).
func Lerp(dst, src []float32, t float32) {
	n := whole(dst, src)
	if n > 0 {
		active().lerp(dst[:n], src, t)
	}
	lerpGo(dst[n:], src[n:], t)
}

// SumSquares is not finite if any value is not, or is beyond about 1e18.
func SumSquares(x []float32) float64 {
	const block = 256 * Group // short enough for float32 sums
	var total float64
	sums := make([]float32, Group)
	for n := min(whole(x), block); n > 0; n = min(whole(x), block) {
		active().sumSquares(x[:n], sums)
		for _, sum := range sums {
			total += float64(sum)
		}
		x = x[n:]
	}
	for _, value := range x {
		total += float64(value) * float64(value) // the product is exact, so fusing changes nothing
	}
	return total
}

// AdamStep holds the settings of one step. Any bias correction is part of Rate.
type AdamStep struct {
	GradScale, Beta1, Beta2, Epsilon, Rate float32
}

// tiny is the size below which Adam takes a gradient or its mean for zero. The
// moments of a unit that never fires would decay into denormals, which are slow.
const tiny = 1e-16

// Adam updates the moments m and v with GradScale*g, and then subtracts
// Rate * m / (sqrt(v) + Epsilon) from w.
func Adam(w, m, v, g []float32, step AdamStep) {
	n := whole(w, m, v, g)
	if n > 0 {
		step.apply(active(), w[:n], m, v, g)
	}
	step.apply(&twin, w[n:], m[n:], v[n:], g[n:])
}

func (a AdamStep) apply(s *set, w, m, v, g []float32) {
	s.adam(w, m, v, g, a.GradScale, a.Beta1, 1-a.Beta1, a.Beta2, 1-a.Beta2, a.Epsilon, -a.Rate, tiny)
}
