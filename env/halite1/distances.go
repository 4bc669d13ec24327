package halite1

// distances packs the three distances of one site into 16-bit lanes, so that one
// pass over the map spreads them all.
type distances uint64

// The lanes, by their first bit.
const (
	toBorder = 0  // steps to a site that is not the player's
	toEnemy  = 16 // steps to a rival's site
	toPrize  = 32 // the least, over neutral sites, of payback + prizeStep * steps
)

const (
	// far marks a lane with nothing to measure to. It leaves each lane's top bit
	// free for comparisons.
	far = 1<<14 - 1
	// ticksPerTurn is the resolution of payback times.
	ticksPerTurn = 8
	// prizeStep is how much sooner a site must repay to be worth one more step.
	prizeStep = 2 * ticksPerTurn

	oneStep distances = 1<<toBorder | 1<<toEnemy | prizeStep<<toPrize
	topBits distances = 1<<(toBorder+15) | 1<<(toEnemy+15) | 1<<(toPrize+15)
)

func (d distances) lane(first int) int { return int(uint16(d >> first)) }

// payback is the time in ticks that a site takes to earn back its strength. A
// quarter is added to its production, which may be 0.
func payback(strength, production uint8) int {
	return int(4 * ticksPerTurn * uint32(strength) / (4*uint32(production) + 1))
}

// least takes the smaller value in each lane.
func least(a, b distances) distances {
	notBelow := (a | topBits - b) & topBits
	return a ^ (a^b)&(notBelow-notBelow>>15)
}

// spread lowers each value to the least, over all sites, of the value there
// plus the steps from there. Steps along the two axes add up, so each axis is
// swept alone.
func spread(field []distances, whole size) {
	sweep(field, whole.height, whole.width, whole.width, 1)
	sweep(field, whole.width, 1, whole.height, whole.width)
}

// sweep carries values both ways across some lines, each of some length. A lap
// and a half is enough, as no shortest way is longer than half a lap.
func sweep(field []distances, lines, lineStride, length, stride int) {
	carry := func(from, to int) {
		from, to = from%lines*lineStride, to%lines*lineStride
		for range length {
			field[to] = least(field[to], field[from]+oneStep)
			from, to = from+stride, to+stride
		}
	}
	last := lines - 1 + lines/2
	for line := range last {
		carry(line, line+1)
	}
	for line := last; line > 0; line-- {
		carry(line, line-1)
	}
}
