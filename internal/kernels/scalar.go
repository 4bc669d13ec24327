package kernels

import "math"

// The standard library's Exp and Log differ between processors in their last
// bits. These do not.

// Exp is e to the x, with x held between -80 and 80.
func Exp(x float32) float32 {
	if x > 80 {
		x = 80
	} else if x < -80 {
		x = -80
	}
	rounded := float32(x*math.Log2E) + rounder
	n := rounded - rounder
	r := x - float32(n*ln2High) - float32(n*ln2Low)
	r2 := float32(r * r)
	low, middle := 1.0/2+float32(r*(1.0/6)), 1.0/24+float32(r*(1.0/120))
	rest := low + float32(r2*(middle+float32(r2*(1.0/720))))
	return float32((1 + (r + float32(r2*rest))) * math.Float32frombits(math.Float32bits(rounded)<<23))
}

// Log is the natural logarithm of a positive, finite, normal number.
func Log(x float32) float32 {
	const halfRoot2 = 0x3f3504f3
	exponent := int32(math.Float32bits(x)-halfRoot2) >> 23
	mantissa := math.Float32frombits(math.Float32bits(x) - uint32(exponent<<23))
	s := (mantissa - 1) / (mantissa + 1) // log(mantissa) is 2*atanh(s)
	s2 := float32(s * s)
	series := 2 + float32(s2*(2.0/3+float32(s2*(2.0/5+float32(s2*(2.0/7))))))
	return float32(s*series) + float32(float32(exponent)*math.Ln2)
}
