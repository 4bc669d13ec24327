package policy

import (
	"math"
	"slices"
)

// Coarseness is the unit to which the largest layer's weights are rounded, over their root mean
// square. At the finest they lose no more than float32 arithmetic does.
const finest, coarsest = 1.0 / (1 << 22), 4

// packed is the layers' weights as whole numbers, in Rice's code: the number, with its sign as its
// lowest bit, is a run of ones that counts its high part, a zero, and then so many low bits.
type packed struct {
	units []float32 // by layer
	bits  []int

	stream []byte
	used   int // bits of its last byte
}

// pack also overwrites rounded with the weights that a reader gets. A layer's share of the error
// does not depend on its size, but its bits do, so smaller layers are rounded more finely.
func (p *plan) pack(weights []float32, coarseness float64, rounded []float32) (out packed) {
	layers := p.layers[:p.headLayer+1]
	size := func(l layer) float64 { return float64((l.In + 1) * l.Out) }
	largest := size(slices.MaxFunc(layers, func(a, b layer) int { return int(size(a) - size(b)) }))
	for _, l := range layers {
		var squares, top float64
		for _, weight := range weights[l.Offset:l.End()] {
			squares, top = squares+float64(float64(weight)*float64(weight)), max(top, math.Abs(float64(weight)))
		}
		unit := float32(max(coarseness*math.Sqrt(squares/largest), top/(1<<29), 1e-30))
		var numbers []uint32
		for in := range l.In + 1 {
			for i, weight := range l.row(weights, in) {
				whole := int32(math.Round(float64(weight) / float64(unit)))
				numbers, l.row(rounded, in)[i] = append(numbers, uint32(whole<<1^whole>>31)), float32(float64(whole)*float64(unit))
			}
		}
		out.units, out.bits = append(out.units, unit), append(out.bits, bestBits(numbers))
		for _, number := range numbers {
			out.write(number, out.bits[len(out.bits)-1])
		}
	}
	return out
}

func bestBits(numbers []uint32) (best int) {
	shortest := math.MaxInt
	for bits := range 31 {
		length := bits * len(numbers)
		for _, number := range numbers {
			length += int(number >> bits)
		}
		if length < shortest {
			best, shortest = bits, length
		}
	}
	return best
}

func (p *packed) write(number uint32, bits int) {
	for range number >> bits {
		p.writeBit(1)
	}
	p.writeBit(0)
	for bit := bits - 1; bit >= 0; bit-- {
		p.writeBit(byte(number >> bit & 1))
	}
}

func (p *packed) writeBit(bit byte) {
	if p.used %= 8; p.used == 0 {
		p.stream = append(p.stream, 0)
	}
	p.used++
	p.stream[len(p.stream)-1] |= bit << (8 - p.used)
}

// finestThat bisects for a coarseness that fits, given that the coarsest does.
func finestThat(fits func(coarseness float64) bool) float64 {
	tooFine, enough := finest, float64(coarsest)
	for range 12 {
		if middle := math.Sqrt(tooFine * enough); fits(middle) {
			enough = middle
		} else {
			tooFine = middle
		}
	}
	return enough
}
