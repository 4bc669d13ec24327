package kernels

import "math"

// twin is the plain version of every kernel. A product that is not meant to be
// fused with a sum stands in a conversion, which stops the compiler fusing it.
var twin = set{
	name: "go", lanes: 4,
	add: addGo, gate: gateGo, lerp: lerpGo, sumSquares: sumSquaresGo, adam: adamGo,
	transpose: transposeGo, softmax: softmaxGo, softmaxGradient: softmaxGradientGo,
}

// fma is a*b + c with one rounding. The product is exact in float64, but rounding
// the sum twice goes wrong if the first rounding lands between two float32s.
func fma(a, b, c float32) float32 {
	sum := float64(a)*float64(b) + float64(c)
	if mayTie(sum) {
		return fmaNearTie(float64(a)*float64(b), float64(c), sum)
	}
	return float32(sum)
}

func mayTie(sum float64) bool { return math.Float64bits(sum)&(1<<28-1) == 0 }

// fmaGroup is sums += a*b, with fma's common cases in line.
func fmaGroup(sums *[Group]float32, a float32, b *[Group]float32) {
	if a == 0 || a == 1 { // the product is exact
		for j := range sums {
			sums[j] += a * b[j]
		}
		return
	}
	for j := range sums {
		if sum := float64(a)*float64(b[j]) + float64(sums[j]); mayTie(sum) {
			sums[j] = fma(a, b[j], sums[j])
		} else {
			sums[j] = float32(sum)
		}
	}
}

// fmaNearTie nudges the sum towards what its rounding lost, which settles a tie.
func fmaNearTie(product, c, sum float64) float32 {
	share := sum - product
	if lost := (product - (sum - share)) + (c - share); lost > 0 || lost < 0 {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return float32(sum)
}

func zeroIf(condition bool, x float32) float32 {
	if condition {
		return 0
	}
	return x
}

func multiplyGo(p *Product) {
	for i := range p.Rows {
		for first := 0; first < p.Cols; first += Group {
			var sums [Group]float32
			if p.Start != nil {
				copy(sums[:], p.Start[i*p.StartRow+first:])
			}
			for s := range p.segments() {
				for k := range p.Steps {
					fmaGroup(&sums, p.A[i*p.ARow+s*p.ASegment+k*p.AStep], (*[Group]float32)(p.B[s*p.BSegment+k*p.BStep+first:]))
				}
			}
			for j, sum := range sums {
				place := i*p.CRow + first + j
				p.C[place] = zeroIf(p.Rectify && sum < 0 || p.Gate != nil && !(p.Gate[place] > 0), sum)
			}
		}
	}
}

func addGo(dst, src []float32) {
	for i := range dst {
		dst[i] += src[i]
	}
}

func gateGo(dst, by []float32) {
	for i := range dst {
		dst[i] = zeroIf(!(by[i] > 0), dst[i])
	}
}

func lerpGo(dst, src []float32, t float32) {
	for i := range dst {
		dst[i] = fma(t, src[i]-dst[i], dst[i])
	}
}

// sumSquaresGo writes one sum for each place in a group.
func sumSquaresGo(x, sums []float32) {
	clear(sums)
	for i, value := range x {
		sums[i%Group] = fma(value, value, sums[i%Group])
	}
}

func adamGo(w, m, v, grad []float32, scale, keep1, take1, keep2, take2, epsilon, rate, tiny float32) {
	flush := func(x float32) float32 { return zeroIf(-tiny < x && x < tiny, x) }
	for i := range w {
		g := flush(grad[i] * scale)
		m[i] = flush(fma(take1, g, m[i]*keep1))
		square := fma(take2, g*g, v[i]*keep2)
		v[i] = zeroIf(square < tiny*tiny, square)
		w[i] = fma(rate, m[i]/(float32(math.Sqrt(float64(v[i])))+epsilon), w[i])
	}
}

// transposeGo turns four rows. Its strides are in bytes.
func transposeGo(dst, src []float32, dstRow, srcRow, cols int) {
	transposeBlock(dst, src, dstRow/4, srcRow/4, 4, 0, cols)
}

func transposeBlock(dst, src []float32, dstRow, srcRow, rows, fromCol, toCol int) {
	for j := fromCol; j < toCol; j++ {
		for i := range rows {
			dst[j*dstRow+i] = src[i*srcRow+j]
		}
	}
}

// softmaxGo writes three groups of sums a row: of the exponentials, of their
// products with the shifted logits, and the largest logit in every place.
func softmaxGo(exps, shifted, logits []float32, mask []bool, sums []float32, cols int, _ []float32) {
	clear(sums)
	for row := range len(sums) / rowSums {
		first, largest, sums := row*cols, float32(math.Inf(-1)), sums[row*rowSums:]
		for i := first; i < first+cols; i++ {
			if shifted[i] = logits[i]; !mask[i] {
				shifted[i] = float32(math.Inf(-1))
			}
			largest = max(largest, shifted[i])
		}
		for i := first; i < first+cols; i++ {
			x, lane := shifted[i]-largest, i%Group
			shifted[i] = zeroIf(x < cutoff, x)
			exps[i] = zeroIf(x < cutoff, exponential(shifted[i]))
			sums[lane] += exps[i]
			sums[Group+lane] = fma(exps[i], shifted[i], sums[Group+lane])
			sums[2*Group+lane] = largest
		}
	}
}

// exponential splits x into n*ln(2) and a small rest, for a Taylor series.
func exponential(x float32) float32 {
	rounded := fma(x, math.Log2E, rounder)
	n := rounded - rounder
	rest := fma(n, -ln2Low, float32(n*-ln2High)+x)
	p := taylor[0]
	for _, coefficient := range taylor[1:] {
		p = fma(p, rest, coefficient)
	}
	return float32(p * math.Float32frombits(math.Float32bits(rounded)<<23))
}

func softmaxGradientGo(dst, exps, shifted, lines []float32, cols int) {
	for i := range len(lines) / 2 * cols {
		line := lines[i/cols*2:]
		dst[i] = fma(line[1], shifted[i], line[0]) * exps[i]
	}
}
