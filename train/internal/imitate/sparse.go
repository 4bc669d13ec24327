package imitate

import (
	"math"
	"math/bits"
	"slices"
)

// sparse holds numbers without their zeros. Most features are those of empty cells
// or absent units, so the shuffle buffer then spans several times as many games.
type sparse struct {
	present []uint64 // a bit for each number
	values  []float32
}

// newSparse needs as much scratch space as there are numbers.
func newSparse(numbers, scratch []float32) sparse {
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
	return sparse{present, slices.Clone(scratch[:count])}
}

func (s sparse) expand(numbers []float32) {
	clear(numbers)
	next := 0
	for word, flags := range s.present {
		for ; flags != 0; flags, next = flags&(flags-1), next+1 {
			numbers[word*64+bits.TrailingZeros64(flags)] = s.values[next]
		}
	}
}

func (s sparse) size() int { return 8*len(s.present) + 4*len(s.values) }
