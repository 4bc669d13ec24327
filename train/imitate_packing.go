package train

import (
	"math"
	"math/bits"
	"slices"
)

// packed holds numbers without their zeros. Most features are those of empty cells
// or absent units, so the shuffle buffer then spans several times as many games.
type packed struct {
	present []uint64 // a bit for each number
	values  []float32
}

// pack needs as much scratch space as there are numbers.
func pack(numbers, scratch []float32) packed {
	present, count := make([]uint64, (len(numbers)+63)/64), 0
	for word := range present {
		var flags uint64
		for bit, number := range numbers[word*64 : min(word*64+64, len(numbers))] {
			nonZero := min(math.Float32bits(number), 1)
			scratch[count] = number
			flags, count = flags|uint64(nonZero)<<bit, count+int(nonZero)
		}
		present[word] = flags
	}
	return packed{present, slices.Clone(scratch[:count])}
}

func (p packed) unpack(numbers []float32) {
	clear(numbers)
	next := 0
	for word, flags := range p.present {
		for ; flags != 0; flags, next = flags&(flags-1), next+1 {
			numbers[word*64+bits.TrailingZeros64(flags)] = p.values[next]
		}
	}
}

func (p packed) size() int { return 8*len(p.present) + 4*len(p.values) }
