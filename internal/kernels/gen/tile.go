package main

import "fmt"

// tileSignature is that of kernels.tile, which explains the arguments.
const tileSignature = "func(a, b, c, start, gate *float32, " +
	"aRow, aStep, aSkip, bStep, bSkip, cRow, startRow, steps, segments, rectify int)"

// tile writes the kernel for one block of a matrix product, whose sums stay in
// registers from start to finish.
type tile struct {
	machine
	sums    [][]vec // by row
	factors []vec   // one row of B
	spares  []vec
}

// Registers of a tile. Those from tileRowPointers on point at rows of A.
const (
	tileB reg = iota
	tileBStep
	tileAStep
	tileCount
	tileSegments
	tileStride
	tileRowPointers
)

func tileKernel(rows, groups int) kernel {
	return kernel{fmt.Sprintf("tile%dx%d", rows, groups*group), tileSignature, func(m machine) {
		width := groups * group / m.traits().lanes
		t := tile{machine: m, factors: vectors(0, width), spares: vectors(vec(width), 2)}
		next := vec(width + 2)
		if m.traits().lanes == 8 { // all 16 are needed, and the last must not hold a sum
			t.spares[1], next = x86Spare, next-1
		}
		for range rows {
			t.sums = append(t.sums, vectors(next, width))
			next += vec(width)
		}
		t.start()
		t.accumulate()
		t.finish()
	}}
}

// eachSum visits the sums with their places in the matrix that tileB points at.
func (t tile) eachSum(stride string, visit func(sum vec, place address)) {
	t.argument(tileStride, stride)
	for _, row := range t.sums {
		for i, sum := range row {
			visit(sum, at(tileB, 4*t.traits().lanes*i))
		}
		t.advance(tileB, tileStride)
	}
}

func (t tile) start() {
	t.argument(tileB, "start")
	t.jumpIfZero(tileB, "fromZero")
	t.eachSum("startRow", t.load)
	t.jump("started")
	t.label("fromZero")
	for _, row := range t.sums {
		for _, sum := range row {
			t.zero(sum)
		}
	}
	t.label("started")
}

// rowsOfA sets up pointers into A, and returns them with the address of each row.
func (t tile) rowsOfA() (pointers []reg, rows []address) {
	per := t.traits().rowsPerPointer
	next, tripleStride := tileRowPointers, tileRowPointers
	t.argument(tileStride, "aRow")
	if per > 1 {
		t.move(tripleStride, tileStride)
		t.advance(tripleStride, tileStride)
		t.advance(tripleStride, tileStride)
		next++
	}
	t.argument(next, "a")
	for row := range t.sums {
		if row > 0 && row%per == 0 {
			next++
			t.move(next, next-1)
			t.advance(next, tileStride)
			if per > 1 {
				t.advance(next, tripleStride)
			}
		}
		switch row % per {
		case 0:
			pointers, rows = append(pointers, next), append(rows, at(next, 0))
		case 3:
			rows = append(rows, address{base: next, index: tripleStride, scale: 1})
		default:
			rows = append(rows, address{base: next, index: tileStride, scale: row % per})
		}
	}
	return pointers, rows
}

func (t tile) accumulate() {
	pointers, rows := t.rowsOfA()
	t.argument(tileB, "b")
	t.argument(tileBStep, "bStep")
	t.argument(tileAStep, "aStep")
	t.argument(tileSegments, "segments")
	t.label("segment")
	t.argument(tileCount, "steps")
	t.label("step")
	for i, factor := range t.factors {
		t.load(factor, at(tileB, 4*t.traits().lanes*i))
	}
	t.advance(tileB, tileBStep)
	for row, sums := range t.sums {
		t.fmaScalar(sums, t.factors, rows[row], t.spares[row%2])
	}
	for _, pointer := range pointers {
		t.advance(pointer, tileAStep)
	}
	t.countDown(tileCount, 1, "step")
	t.argument(tileCount, "aSkip")
	for _, pointer := range pointers {
		t.advance(pointer, tileCount)
	}
	t.argument(tileCount, "bSkip")
	t.advance(tileB, tileCount)
	t.countDown(tileSegments, 1, "segment")
}

func (t tile) finish() {
	zero, gate := t.factors[0], t.spares[0]
	t.zero(zero)
	t.argument(tileB, "rectify")
	t.jumpIfZero(tileB, "rectified")
	for _, row := range t.sums {
		for _, sum := range row {
			t.zeroIfLess(sum, sum, zero)
		}
	}
	t.label("rectified")
	t.argument(tileB, "gate")
	t.jumpIfZero(tileB, "gated")
	t.eachSum("cRow", func(sum vec, place address) {
		t.load(gate, place)
		t.keepIfLess(sum, zero, gate)
	})
	t.label("gated")
	t.argument(tileB, "c")
	t.eachSum("cRow", t.store)
}
