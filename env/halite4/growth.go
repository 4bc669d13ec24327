package halite4

import "math"

// grow multiplies the cells at the given positions by a factor, rounds them to
// three decimals as Python's round does, and caps them. It is most of a turn's
// work. The conversions forbid fused multiply-adds, which would change bits.
func grow(halite []float64, positions []int32, factor, limit float64) {
	// Adding this leaves no bits for a fraction, and so rounds to the even.
	const wholeOnly = 1 << 52
	limitBits := math.Float64bits(limit)
	for _, pos := range positions {
		grown := float64(halite[pos] * factor)
		thousandths := float64(grown * 1000)
		rounded := (thousandths + wholeOnly) - wholeOnly
		if off := thousandths - rounded; off*off == 0.25 {
			rounded = breakTie(grown, thousandths, rounded)
		}
		// Floats that are not negative sort as their bits, which need no branch.
		halite[pos] = math.Float64frombits(min(math.Float64bits(rounded/1000), limitBits))
	}
}

// breakTie rounds thousandths that end in a half. Python rounds the exact
// product, which is mostly a hair to one side.
func breakTie(amount, thousandths, even float64) float64 {
	lost := math.FMA(amount, 1000, -thousandths)
	if lost == 0 {
		return even
	}
	return thousandths + math.Copysign(0.5, lost)
}
