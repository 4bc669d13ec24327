package main

// Byte offsets in kernels.softmaxConstants.
const (
	minusInfinity = 4 * iota
	cutoff
	log2E
	rounder
	minusLn2High
	minusLn2Low
	firstCoefficient
)

const coefficients = 7

// Registers of softmax.
const (
	softExps reg = iota
	softShifted
	softLogits
	softMask
	softSums
	softConstants
	softLeft
	softCount
	softCursor
)

func softmax(m machine) {
	const largest = 0
	arguments(m, "exps", "shifted", "logits", "mask", "sums", "constants")
	m.length(softLeft, "sums")
	m.label("row")
	maskRow(m, largest)
	exponentiateRow(m, largest)
	m.advanceBytes(softSums, 3*groupBytes)
	m.countDown(softLeft, 3*group, "row")
}

// maskRow copies a row's legal logits to shifted, and finds the largest.
func maskRow(m machine, largest vec) {
	const lowest, x = 1, 2
	m.broadcast(lowest, at(softConstants, minusInfinity))
	m.broadcast(largest, at(softConstants, minusInfinity))
	m.move(softCursor, softShifted)
	m.argument(softCount, "cols")
	eachGroup(m, "mask", softCount, []reg{softLogits, softCursor}, func(_, offset int) {
		m.load(x, at(softLogits, offset))
		m.keepIfSet(x, lowest, at(softMask, 0))
		m.advanceBytes(softMask, m.traits().lanes)
		m.store(x, at(softCursor, offset))
		m.compute(largest, largest, larger, x)
	})
	m.spreadLargest(largest)
}

func exponentiateRow(m machine, largest vec) {
	const floor, raw, x, firstSpare = 1, 2, 3, 4
	perGroup := group / m.traits().lanes
	totals, weighted := vectors(firstSpare+4, perGroup), vectors(firstSpare+4+vec(perGroup), perGroup)
	m.broadcast(floor, at(softConstants, cutoff))
	eachVector(m, func(i, _ int) {
		m.zero(totals[i])
		m.zero(weighted[i])
	})
	m.argument(softCount, "cols")
	eachGroup(m, "exponentiate", softCount, []reg{softShifted, softExps}, func(i, offset int) {
		m.load(x, at(softShifted, offset))
		m.compute(raw, x, minus, largest)
		m.compute(x, x, minus, largest)
		m.zeroIfLess(x, raw, floor)
		m.store(x, at(softShifted, offset))
		e := exponential(m, x, vectors(firstSpare, 4))
		m.zeroIfLess(e, raw, floor)
		m.store(e, at(softExps, offset))
		m.compute(totals[i], totals[i], plus, e)
		m.fma(weighted[i], e, x)
	})
	eachVector(m, func(i, offset int) {
		m.store(totals[i], at(softSums, offset))
		m.store(weighted[i], at(softSums, groupBytes+offset))
		m.store(largest, at(softSums, 2*groupBytes+offset))
	})
}

// exponential returns the one of four spare vectors that holds e to the x.
func exponential(m machine, x vec, spares []vec) vec {
	rounded, rest, p, q := spares[0], spares[1], spares[2], spares[3]
	constant := func(dst vec, offset int) { m.broadcast(dst, at(softConstants, offset)) }
	constant(rounded, rounder)
	constant(p, log2E)
	m.fma(rounded, x, p)
	constant(p, rounder)
	m.compute(p, rounded, minus, p)
	constant(rest, minusLn2High)
	m.compute(rest, rest, times, p)
	m.compute(rest, rest, plus, x)
	constant(q, minusLn2Low)
	m.fma(rest, p, q)
	constant(p, firstCoefficient)
	for i := 1; i < coefficients; i++ {
		constant(q, firstCoefficient+4*i)
		m.fma(q, p, rest)
		p, q = q, p
	}
	m.toExponent(rounded, rounded)
	m.compute(p, p, times, rounded)
	return p
}

func softmaxGradient(m machine) {
	const dst, exps, shifted, lines, left, count = 0, 1, 2, 3, 4, 5
	const slope, x, y = 0, 1, 2
	arguments(m, "dst", "exps", "shifted", "lines")
	m.length(left, "lines")
	m.label("row")
	m.broadcast(slope, at(lines, 4))
	m.argument(count, "cols")
	eachGroup(m, "next", count, []reg{dst, exps, shifted}, func(_, offset int) {
		m.broadcast(y, at(lines, 0))
		m.load(x, at(shifted, offset))
		m.fma(y, slope, x)
		m.load(x, at(exps, offset))
		m.compute(y, y, times, x)
		m.store(y, at(dst, offset))
	})
	m.advanceBytes(lines, 8)
	m.countDown(left, 2, "row")
}
