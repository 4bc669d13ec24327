package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	avoreg "github.com/mmcloughlin/avo/reg"
)

// The kernels here multiply by only the entries of A that are not zero. They exist
// for x86 alone, since the gain on arm64 has not been measured.
var nonzerosKernel = kernel{"nonzeros", "func(bits *uint64, a *float32, aRow, rows, cols int)", nonzeros}

func sparsePanelKernel(groups int) kernel {
	const signature = "func(a, b, c, start, gate *float32, bits *uint64, offsets *[64][2]int, aRow, cRow, startRow, rows, rectify int)"
	return kernel{fmt.Sprint("sparsePanel", groups*group), signature, func(m machine) { sparsePanel(m.(x86), groups*group/m.traits().lanes) }}
}

func nonzeros(m machine) {
	const bits, a, aRow, rows, left, from, to, found = 0, 1, 2, 3, 4, 5, 6, 7
	const zero, differs, unequal = 0, 1, operand.U8(0x04) // a NaN is unequal
	x := m.(x86)
	arguments(x, "bits", "a", "aRow", "rows")
	x.zero(zero)
	x.label("row")
	x.move(from, a)
	x.move(to, bits)
	x.argument(left, "cols")
	x.label("group")
	eachVector(x, func(i, offset int) {
		if x.wide {
			x.VCMPPS(unequal, memory(at(from, offset)), x.v(zero), avoreg.K1)
			x.KMOVW(avoreg.K1, memory(at(to, 0)))
			return
		}
		x.VCMPPS(unequal, memory(at(from, offset)), x.v(zero), x.v(differs))
		x.VMOVMSKPS(x.v(differs), x86Registers[found].As32())
		x.MOVB(x86Registers[found].As8(), memory(at(to, i)))
	})
	x.advanceBytes(from, groupBytes)
	x.advanceBytes(to, group/8)
	x.countDown(left, group, "group")
	x.advance(a, aRow)
	x.advanceBytes(bits, 8)
	x.countDown(rows, 1, "row")
}

func sparsePanel(x x86, width int) {
	const a, b, c, start, gate, bits, offsets, rows, word, step, factors, scratch = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
	scalar, zero := vec(width), vec(width+1)
	eachSum := func(base reg, visit func(sum vec, place address)) {
		for i, sum := range vectors(0, width) {
			visit(sum, at(base, 4*x.traits().lanes*i))
		}
	}
	nextRow := func(pointer reg, stride string) {
		x.argument(scratch, stride)
		x.advance(pointer, scratch)
	}
	arguments(x, "a", "b", "c", "start", "gate", "bits", "offsets", "rows")
	x.zero(zero)

	x.label("row")
	x.jumpIfZero(start, "fromZero")
	eachSum(start, x.load)
	nextRow(start, "startRow")
	x.label("started")
	x.MOVQ(memory(at(bits, 0)), x86Registers[word])
	x.jumpIfZero(word, "summed")
	x.label("step")
	x.TZCNTQ(x86Registers[word], x86Registers[step])
	x.advance(step, step)
	// A table stands in for two multiplications, which Intel would run on a vector port.
	x.MOVQ(memory(address{base: offsets, index: step, scale: 8, offset: 8}), x86Registers[factors])
	x.MOVQ(memory(address{base: offsets, index: step, scale: 8}), x86Registers[step])
	x.advance(factors, b)
	x.broadcast(scalar, address{base: a, index: step, scale: 1})
	eachSum(factors, func(sum vec, place address) { x.VFMADD231PS(memory(place), x.v(scalar), x.v(sum)) })
	x.BLSRQ(x86Registers[word], x86Registers[word])
	x.JNZ(operand.LabelRef("step"))

	x.label("summed")
	x.argument(scratch, "rectify")
	x.jumpIfZero(scratch, "rectified")
	eachSum(c, func(sum vec, _ address) { x.zeroIfLess(sum, sum, zero) })
	x.label("rectified")
	x.jumpIfZero(gate, "gated")
	eachSum(gate, func(sum vec, place address) {
		x.load(scalar, place)
		x.keepIfLess(sum, zero, scalar)
	})
	nextRow(gate, "cRow")
	x.label("gated")
	eachSum(c, x.store)
	nextRow(c, "cRow")
	nextRow(a, "aRow")
	x.advanceBytes(bits, 8)
	x.countDown(rows, 1, "row")
	x.jump("done")

	x.label("fromZero")
	eachSum(c, func(sum vec, _ address) { x.zero(sum) })
	x.jump("started")
	x.label("done")
}
