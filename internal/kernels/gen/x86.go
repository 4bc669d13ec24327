package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	avoreg "github.com/mmcloughlin/avo/reg"
)

// x86 writes AVX2 or, if wide, AVX-512F through avo.
type x86 struct {
	*build.Context
	wide bool
}

var x86Registers = []avoreg.GPPhysical{
	avoreg.RAX, avoreg.RBX, avoreg.RCX, avoreg.RDX, avoreg.RSI, avoreg.RDI,
	avoreg.R8, avoreg.R9, avoreg.R10, avoreg.R11, avoreg.R12, avoreg.R13,
}

const (
	x86Spare vec = 15
	// Predicates of VCMPPS that do not signal. A NaN is not less.
	less, notLess = operand.U8(0x11), operand.U8(0x15)
)

func (x x86) traits() traits {
	if x.wide {
		return traits{name: "AVX512", lanes: 16, rowsPerPointer: 4, tileRows: []int{12, 12, 8, 6}, sparseGroups: 8}
	}
	return traits{name: "AVX2", lanes: 8, rowsPerPointer: 4, tileRows: []int{6}, sparseGroups: 4}
}

func sized(v vec, size avoreg.Spec) avoreg.Register {
	return avoreg.Vector.Lookup(avoreg.Index(v), size)
}

func (x x86) v(v vec) avoreg.Register {
	if x.wide {
		return sized(v, avoreg.S512)
	}
	return sized(v, avoreg.S256)
}

func memory(a address) operand.Mem {
	m := operand.Mem{Base: x86Registers[a.base], Disp: a.offset}
	if a.scale != 0 {
		m = m.Idx(x86Registers[a.index], uint8(a.scale))
	}
	return m
}

func (x x86) begin(name, signature string) {
	x.Function(name)
	x.Attributes(attr.NOSPLIT)
	x.SignatureExpr(signature)
}

func (x x86) end() {
	x.VZEROUPPER()
	x.RET()
}

func (x x86) argument(dst reg, name string) { x.MOVQ(place(x.Param(name)), x86Registers[dst]) }
func (x x86) length(dst reg, slice string)  { x.MOVQ(place(x.Param(slice).Len()), x86Registers[dst]) }
func (x x86) floatArgument(dst vec, name string) {
	x.VBROADCASTSS(place(x.Param(name)), x.v(dst))
}

func (x x86) move(dst, src reg)            { x.MOVQ(x86Registers[src], x86Registers[dst]) }
func (x x86) advance(dst, by reg)          { x.ADDQ(x86Registers[by], x86Registers[dst]) }
func (x x86) advanceBytes(dst reg, by int) { x.ADDQ(operand.I32(by), x86Registers[dst]) }
func (x x86) label(name string)            { x.Label(name) }
func (x x86) jump(label string)            { x.JMP(operand.LabelRef(label)) }

func (x x86) jumpIfZero(r reg, label string) {
	x.TESTQ(x86Registers[r], x86Registers[r])
	x.JZ(operand.LabelRef(label))
}

func (x x86) countDown(counter reg, by int, label string) {
	x.SUBQ(operand.I32(by), x86Registers[counter])
	x.JG(operand.LabelRef(label))
}

func (x x86) zero(dst vec) {
	if x.wide {
		x.VPXORD(x.v(dst), x.v(dst), x.v(dst))
	} else {
		x.VPXOR(x.v(dst), x.v(dst), x.v(dst))
	}
}

func (x x86) load(dst vec, from address)      { x.VMOVUPS(memory(from), x.v(dst)) }
func (x x86) store(src vec, to address)       { x.VMOVUPS(x.v(src), memory(to)) }
func (x x86) broadcast(dst vec, from address) { x.VBROADCASTSS(memory(from), x.v(dst)) }

func (x x86) loadFours(dst vec, from, stride reg) {
	row := func(scale int) operand.Mem { return memory(address{base: from, index: stride, scale: scale}) }
	x.VMOVUPS(row(0), sized(dst, avoreg.S128))
	x.VINSERTF128(operand.U8(1), row(1), sized(dst, avoreg.S256), sized(dst, avoreg.S256))
	if x.wide {
		last := x86Registers[len(x86Registers)-1]
		x.LEAQ(row(2), last)
		x.VINSERTF32X4(operand.U8(2), operand.Mem{Base: last}, x.v(dst), x.v(dst))
		x.VINSERTF32X4(operand.U8(3), operand.Mem{Base: last}.Idx(x86Registers[stride], 1), x.v(dst), x.v(dst))
	}
}

func (x x86) compute(dst, a vec, op arithmetic, b vec) {
	map[arithmetic]func(...operand.Op){
		plus: x.VADDPS, minus: x.VSUBPS, times: x.VMULPS, over: x.VDIVPS, larger: x.VMAXPS,
		zipLow: x.VUNPCKLPS, zipHigh: x.VUNPCKHPS,
	}[op](x.v(b), x.v(a), x.v(dst))
}

func (x x86) fma(sum, a, b vec) { x.VFMADD231PS(x.v(b), x.v(a), x.v(sum)) }

func (x x86) fmaScalar(sums, factors []vec, scalar address, spare vec) {
	if x.wide && len(sums) == 1 {
		x.VFMADD231PS_BCST(memory(scalar), x.v(factors[0]), x.v(sums[0]))
		return
	}
	x.broadcast(spare, scalar)
	for i, sum := range sums {
		x.fma(sum, spare, factors[i])
	}
}

func (x x86) sqrt(dst, src vec)       { x.VSQRTPS(x.v(src), x.v(dst)) }
func (x x86) toExponent(dst, src vec) { x.VPSLLD(operand.U8(23), x.v(src), x.v(dst)) }

func (x x86) abs(dst, src vec) {
	x.VPSLLD(operand.U8(1), x.v(src), x.v(dst))
	x.VPSRLD(operand.U8(1), x.v(dst), x.v(dst))
}

func (x x86) zeroIfLess(v, a, b vec) { x.keepIf(v, a, notLess, b) }
func (x x86) keepIfLess(v, a, b vec) { x.keepIf(v, a, less, b) }

func (x x86) keepIf(v, a vec, predicate operand.U8, b vec) {
	if x.wide {
		x.VCMPPS(predicate, x.v(b), x.v(a), avoreg.K1)
		x.VMOVAPS_Z(x.v(v), avoreg.K1, x.v(v))
		return
	}
	x.VCMPPS(predicate, x.v(b), x.v(a), x.v(x86Spare))
	x.VANDPS(x.v(x86Spare), x.v(v), x.v(v))
}

func (x x86) keepIfSet(v, otherwise vec, bytes address) {
	set := x.v(x86Spare)
	x.VPMOVZXBD(memory(bytes), set)
	if x.wide {
		x.VPTESTMD(set, set, avoreg.K1)
		x.VBLENDMPS(x.v(v), x.v(otherwise), avoreg.K1, x.v(v))
		return
	}
	x.VPSLLD(operand.U8(31), set, set)
	x.VBLENDVPS(set, x.v(v), x.v(otherwise), x.v(v))
}

func (x x86) spreadLargest(v vec) {
	const swapPairs, swapNeighbours = operand.U8(0x4e), operand.U8(0xb1)
	all, swapped := x.v(v), x.v(x86Spare)
	if x.wide {
		for _, order := range []operand.U8{swapPairs, swapNeighbours} {
			x.VSHUFF32X4(order, all, all, swapped)
			x.VMAXPS(swapped, all, all)
		}
	} else {
		x.VPERM2F128(operand.U8(1), all, all, swapped)
		x.VMAXPS(swapped, all, all)
	}
	for _, order := range []operand.U8{swapPairs, swapNeighbours} {
		x.VPERMILPS(order, all, swapped)
		x.VMAXPS(swapped, all, all)
	}
}
