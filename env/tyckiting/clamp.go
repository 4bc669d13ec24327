package tyckiting

import "math"

// clamp pulls a move's target onto the field with the original's floating-point
// steps, whose rounding decides ties. It also reports whether JavaScript would
// hold a coordinate of the result as -0: the original's asteroid test tells
// that from 0, and so lets the move through.
func clamp(target Hex, radius int) (cell Hex, negativeZero bool) {
	distance := target.Len()
	if distance <= radius {
		return target, false
	}
	scale := float64(radius) / float64(distance)
	x, errX := roundScaled(target.X, scale)
	z, errZ := roundScaled(-target.X-target.Y, scale)
	y, errY := roundScaled(target.Y, scale)
	negativeX, negativeY := x == 0 && target.X < 0, y == 0 && target.Y < 0
	switch {
	case errX > errZ && errX > errY:
		return Hex{-z - y, y}, negativeY
	case errZ > errY:
		return Hex{x, y}, negativeX || negativeY
	}
	return Hex{x, -x - z}, negativeX
}

// roundScaled rounds as JavaScript does, halves upwards.
func roundScaled(coordinate int, scale float64) (rounded int, distance float64) {
	exact := float64(float64(coordinate) * scale) // the conversion forbids a fused multiply-add
	nearest := math.Floor(exact)
	if exact >= nearest+0.5 {
		nearest++
	}
	return int(nearest), math.Abs(nearest - exact)
}
