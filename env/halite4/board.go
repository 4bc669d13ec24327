package halite4

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/mathext/prng"
)

// generator makes the original's starting boards. That draws on two Mersenne
// Twisters, Python's and NumPy's, which are seeded in different ways.
type generator struct {
	python, numpy prng.MT19937
	side          int
	quarter       []int // the north-west quarter, which the others mirror
	sprouts       []int
}

func newGenerator(size int) *generator {
	side := (size + 1) / 2
	return &generator{side: side, quarter: make([]int, side*side), sprouts: make([]int, side*side)}
}

func (g *generator) fill(halite []float64, rules *Rules, seed uint32) {
	g.python.SeedFromKeys([]uint32{seed})
	g.numpy.Seed(uint64(seed))
	g.plantSeeds()
	g.addSprouts()
	total := 0
	for _, value := range g.quarter {
		total += value
	}
	total = max(total, 1) // the original divides by zero here; an empty board is what it drew
	for pos := range halite {
		row, column := quarterPlace(pos, rules.Size)
		scaled := g.quarter[row*g.side+column] * rules.StartingHalite
		halite[pos] = math.Trunc(float64(scaled) / float64(total) / 4)
	}
}

// quarterPlace is the mirror image of a position in the north-west quarter.
func quarterPlace(pos, size int) (row, column int) {
	row, column = pos/size, pos%size
	return min(row, size-1-row), min(column, size-1-column)
}

func (g *generator) plantSeeds() {
	clear(g.quarter)
	for i := range g.side {
		for _, low := range [2]int{0, g.side / 2} {
			row := g.between(low, g.side-1)
			g.quarter[row*g.side+g.between(low, g.side-1)] = i * i
		}
	}
	for i, value := range g.quarter {
		if 4*value > g.side {
			g.quarter[i] *= 2
		}
	}
}

func (g *generator) addSprouts() {
	for i := range g.sprouts {
		g.sprouts[i] = g.gumbel(300)
	}
	for i, sprout := range g.sprouts {
		if g.uniform() > 0.5 {
			g.quarter[i] += sprout
		}
	}
	centre := g.side - g.side/4
	for row := centre; row < g.side; row++ {
		for column := centre; column < g.side; column++ {
			g.quarter[row*g.side+column] += g.gumbel(500)
		}
	}
}

// between is Python's random.randint.
func (g *generator) between(low, high int) int {
	count := uint32(high - low + 1)
	for {
		if drawn := g.python.Uint32() >> bits.LeadingZeros32(count); drawn < count {
			return low + int(drawn)
		}
	}
}

// uniform is NumPy's random_sample.
func (g *generator) uniform() float64 {
	high, low := uint64(g.numpy.Uint32()>>5), uint64(g.numpy.Uint32()>>6)
	return float64(high<<26|low) / (1 << 53)
}

// gumbel is NumPy's, cut to a whole number that is not negative.
func (g *generator) gumbel(scale float64) int {
	for {
		if u := 1 - g.uniform(); u < 1 {
			return max(0, int(-scale*math.Log(-math.Log(u))))
		}
	}
}

// startingPosition is where a player's first ship stands.
func startingPosition(rules *Rules, player int) int {
	size := rules.Size
	switch rules.Players {
	case 1:
		return size/2*size + size/2
	case 2:
		return size/2*size + [2]int{size / 4, (3*size+3)/4 - 1}[player]
	default:
		lines := [2]int{size / 4, 3 * size / 4}
		return lines[player/2]*size + lines[player%2]
	}
}
