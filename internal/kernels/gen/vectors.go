package main

// Each kernel here has a twin of the same name in package kernels, which says
// what it computes.
var vectorKernels = []kernel{
	{"add", "func(dst, src []float32)", add},
	{"gate", "func(dst, by []float32)", gate},
	{"lerp", "func(dst, src []float32, t float32)", lerp},
	{"sumSquares", "func(x, sums []float32)", sumSquares},
	{"adam", "func(w, m, v, grad []float32, scale, keep1, take1, keep2, take2, epsilon, rate, tiny float32)", adam},
	{"transpose", "func(dst, src []float32, dstRow, srcRow, cols int)", transpose},
	{"softmax", "func(exps, shifted, logits []float32, mask []bool, sums []float32, cols int, constants []float32)", softmax},
	{"softmaxGradient", "func(dst, exps, shifted, lines []float32, cols int)", softmaxGradient},
}

// update writes a loop that replaces each vector x of dst, given y from src.
func update(m machine, src string, body func(x, y vec)) {
	const dst, source, count, x, y = 0, 1, 2, 0, 1
	arguments(m, "dst", src)
	m.length(count, "dst")
	eachGroup(m, "next", count, []reg{dst, source}, func(_, offset int) {
		m.load(x, at(dst, offset))
		m.load(y, at(source, offset))
		body(x, y)
		m.store(x, at(dst, offset))
	})
}

func add(m machine) {
	update(m, "src", func(x, y vec) { m.compute(x, x, plus, y) })
}

func gate(m machine) {
	const zero = 2
	m.zero(zero)
	update(m, "by", func(x, y vec) { m.keepIfLess(x, zero, y) })
}

func lerp(m machine) {
	const t = 2
	m.floatArgument(t, "t")
	update(m, "src", func(x, y vec) {
		m.compute(y, y, minus, x)
		m.fma(x, t, y)
	})
}

func sumSquares(m machine) {
	const x, out, count, value = 0, 1, 2, 0
	sums := vectors(1, 4)
	arguments(m, "x", "sums")
	m.length(count, "x")
	eachVector(m, func(i, _ int) { m.zero(sums[i]) })
	eachGroup(m, "next", count, []reg{x}, func(i, offset int) {
		m.load(value, at(x, offset))
		m.fma(sums[i], value, value)
	})
	eachVector(m, func(i, offset int) { m.store(sums[i], at(out, offset)) })
}

func adam(m machine) {
	const weights, means, squares, grads, count = 0, 1, 2, 3, 4
	const scale, keep1, take1, keep2, take2, epsilon, rate, tiny, g, mean, square, work = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
	arguments(m, "w", "m", "v", "grad")
	m.length(count, "w")
	for i, name := range []string{"scale", "keep1", "take1", "keep2", "take2", "epsilon", "rate", "tiny"} {
		m.floatArgument(vec(i), name)
	}
	flush := func(x vec) {
		m.abs(work, x)
		m.zeroIfLess(x, work, tiny)
	}
	eachGroup(m, "next", count, []reg{weights, means, squares, grads}, func(_, offset int) {
		m.load(g, at(grads, offset))
		m.compute(g, g, times, scale)
		flush(g)
		m.load(mean, at(means, offset))
		m.compute(mean, mean, times, keep1)
		m.fma(mean, take1, g)
		flush(mean)
		m.store(mean, at(means, offset))

		m.load(square, at(squares, offset))
		m.compute(square, square, times, keep2)
		m.compute(g, g, times, g)
		m.fma(square, take2, g)
		m.compute(work, tiny, times, tiny)
		m.zeroIfLess(square, square, work)
		m.store(square, at(squares, offset))

		m.sqrt(square, square)
		m.compute(square, square, plus, epsilon)
		m.compute(mean, mean, over, square)
		m.load(work, at(weights, offset))
		m.fma(work, rate, mean)
		m.store(work, at(weights, offset))
	})
}

// transpose turns one vector's worth of rows, four columns at a time.
func transpose(m machine) {
	const dst, src, dstRow, srcRow, cols, fourRows, row = 0, 1, 2, 3, 4, 5, 6
	in, zipped := vectors(0, 4), vectors(4, 4)
	arguments(m, "dst", "src", "dstRow", "srcRow", "cols")
	m.move(fourRows, srcRow)
	m.advance(fourRows, fourRows)
	m.advance(fourRows, fourRows)
	m.label("next")
	m.move(row, src)
	for _, v := range in {
		m.loadFours(v, row, fourRows)
		m.advance(row, srcRow)
	}
	for range 2 {
		for i := range 2 {
			m.compute(zipped[2*i], in[i], zipLow, in[i+2])
			m.compute(zipped[2*i+1], in[i], zipHigh, in[i+2])
		}
		in, zipped = zipped, in
	}
	for _, v := range in {
		m.store(v, at(dst, 0))
		m.advance(dst, dstRow)
	}
	m.advanceBytes(src, 16)
	m.countDown(cols, 4, "next")
}
