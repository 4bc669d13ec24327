package main

import (
	"bytes"
	"fmt"

	"github.com/mmcloughlin/avo/gotypes"
)

// neon writes arm64 assembly as text, since avo knows only x86.
type neon struct {
	bytes.Buffer
	signature *gotypes.Signature
}

const (
	neonSpare    vec = 31
	neonSpareReg reg = 12
)

// An opcode is an instruction on four floats that Go's assembler lacks.
type opcode struct {
	name string
	bits uint32
}

var (
	neonArithmetic = map[arithmetic]opcode{
		plus: {"FADD", 0x4e20d400}, minus: {"FSUB", 0x4ea0d400}, times: {"FMUL", 0x6e20dc00}, over: {"FDIV", 0x6e20fc00},
		larger: {"FMAX", 0x4e20f400}, zipLow: {"ZIP1", 0x4e803800}, zipHigh: {"ZIP2", 0x4e807800},
	}
	fmlaByFirstLane = opcode{"FMLA (by lane 0)", 0x4f801000}
	fcmgt           = opcode{"FCMGT", 0x6ea0e400}
	bic             = opcode{"BIC", 0x4e601c00}
	fsqrt           = opcode{"FSQRT", 0x6ea1f800}
	fabs            = opcode{"FABS", 0x4ea0f800}
	fmaxv           = opcode{"FMAXV", 0x6e30f800}
)

func (n *neon) traits() traits {
	return traits{name: "NEON", lanes: 4, rowsPerPointer: 1, tileRows: []int{6}}
}

func (n *neon) emit(format string, arguments ...any) { fmt.Fprintf(n, "\t"+format+"\n", arguments...) }

// encode writes an instruction whose operands are in Arm's order, the result first.
func (n *neon) encode(op opcode, operands ...vec) {
	for i, v := range operands {
		op.bits |= uint32(v) << []int{0, 5, 16}[i]
		op.name += fmt.Sprintf(" V%d", v)
	}
	n.emit("WORD $0x%08x // %s", op.bits, op.name)
}

func (n *neon) begin(name, signature string) {
	n.signature = must(gotypes.ParseSignature(signature))
	fmt.Fprintf(n, "\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", name, n.signature.Bytes())
}

func (n *neon) end() { n.emit("RET") }

func (n *neon) parameter(name string) gotypes.Component { return n.signature.Params().Lookup(name) }

func (n *neon) argument(dst reg, name string) {
	n.emit("MOVD %s, R%d", place(n.parameter(name)).Asm(), dst)
}

func (n *neon) length(dst reg, slice string) {
	n.emit("MOVD %s, R%d", place(n.parameter(slice).Len()).Asm(), dst)
}

func (n *neon) floatArgument(dst vec, name string) {
	n.emit("FMOVS %s, F%d", place(n.parameter(name)).Asm(), dst)
	n.spreadFirst(dst)
}

func (n *neon) spreadFirst(v vec) { n.emit("VDUP V%d.S[0], V%[1]d.S4", v) }

func (n *neon) move(dst, src reg)              { n.emit("MOVD R%d, R%d", src, dst) }
func (n *neon) advance(dst, by reg)            { n.emit("ADD R%d, R%d", by, dst) }
func (n *neon) advanceBytes(dst reg, by int)   { n.emit("ADD $%d, R%d", by, dst) }
func (n *neon) label(name string)              { fmt.Fprintf(n, "%s:\n", name) }
func (n *neon) jump(label string)              { n.emit("B %s", label) }
func (n *neon) jumpIfZero(r reg, label string) { n.emit("CBZ R%d, %s", r, label) }

func (n *neon) countDown(counter reg, by int, label string) {
	n.emit("SUBS $%d, R%d", by, counter)
	n.emit("BGT %s", label)
}

func (n *neon) zero(dst vec)               { n.emit("VEOR V%d.B16, V%[1]d.B16, V%[1]d.B16", dst) }
func (n *neon) load(dst vec, from address) { n.emit("FMOVQ %d(R%d), F%d", from.offset, from.base, dst) }
func (n *neon) store(src vec, to address)  { n.emit("FMOVQ F%d, %d(R%d)", src, to.offset, to.base) }

func (n *neon) loadFirst(dst vec, from address) {
	n.emit("FMOVS %d(R%d), F%d", from.offset, from.base, dst)
}

func (n *neon) broadcast(dst vec, from address) {
	n.emit("ADD $%d, R%d, R%d", from.offset, from.base, neonSpareReg)
	n.emit("VLD1R (R%d), [V%d.S4]", neonSpareReg, dst)
}

func (n *neon) loadFours(dst vec, from, _ reg) { n.load(dst, at(from, 0)) }

func (n *neon) compute(dst, a vec, op arithmetic, b vec) { n.encode(neonArithmetic[op], dst, a, b) }
func (n *neon) fma(sum, a, b vec)                        { n.emit("VFMLA V%d.S4, V%d.S4, V%d.S4", b, a, sum) }

func (n *neon) fmaScalar(sums, factors []vec, scalar address, spare vec) {
	n.loadFirst(spare, scalar)
	for i, sum := range sums {
		n.encode(fmlaByFirstLane, sum, factors[i], spare)
	}
}

func (n *neon) sqrt(dst, src vec)       { n.encode(fsqrt, dst, src) }
func (n *neon) abs(dst, src vec)        { n.encode(fabs, dst, src) }
func (n *neon) toExponent(dst, src vec) { n.emit("VSHL $23, V%d.S4, V%d.S4", src, dst) }

func (n *neon) zeroIfLess(x, a, b vec) {
	n.encode(fcmgt, neonSpare, b, a)
	n.encode(bic, x, x, neonSpare)
}

func (n *neon) keepIfLess(x, a, b vec) {
	n.encode(fcmgt, neonSpare, b, a)
	n.emit("VAND V%d.B16, V%d.B16, V%[2]d.B16", neonSpare, x)
}

func (n *neon) keepIfSet(x, otherwise vec, bytes address) {
	n.loadFirst(neonSpare, bytes)
	n.emit("VUXTL V%d.B8, V%[1]d.H8", neonSpare)
	n.emit("VUXTL V%d.H4, V%[1]d.S4", neonSpare)
	n.emit("VCMTST V%d.S4, V%[1]d.S4, V%[1]d.S4", neonSpare)
	n.emit("VBIF V%d.B16, V%d.B16, V%d.B16", neonSpare, otherwise, x)
}

func (n *neon) spreadLargest(x vec) {
	n.encode(fmaxv, x, x)
	n.spreadFirst(x)
}
