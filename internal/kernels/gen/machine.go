package main

// A reg is a general register and a vec a vector register, numbered from 0.
type (
	reg int
	vec int
)

// address is base + index*scale + offset, in bytes. Scale 0 means no index.
type address struct {
	base, index   reg
	scale, offset int
}

func at(base reg, offset int) address { return address{base: base, offset: offset} }

// An arithmetic is an operation on float32 lanes with two operands.
type arithmetic int

const (
	plus arithmetic = iota
	minus
	times
	over
	larger
	zipLow  // interleaves the first halves of each four lanes
	zipHigh // and the second halves
)

// group is the number of floats that every kernel takes at a time. Sums keep
// one partial result for each place in a group, whatever the vector's width.
const (
	group      = 16
	groupBytes = 4 * group
)

// traits is what a kernel must know of an instruction set.
type traits struct {
	name  string // ends the name of each function
	lanes int
	// rowsPerPointer is how many rows of a matrix one register can address.
	rowsPerPointer int
	// tileRows[g-1] is the most rows that fit in registers beside g groups of columns.
	tileRows []int
	// sparseGroups is the width of the widest panel that skips zeros: eight sums hide the
	// latency of two multiply-add units.
	sparseGroups int
}

// A machine writes assembly for one instruction set. Kernels may use the general
// registers below 12 and, where there are only 16, the vectors below 15; the
// last vector is lost in any comparison.
type machine interface {
	traits() traits
	begin(name, signature string)
	end()

	// argument loads an integer, a pointer, or the start of a slice.
	argument(dst reg, name string)
	length(dst reg, slice string)
	floatArgument(dst vec, name string)

	move(dst, src reg)
	advance(dst, by reg)
	advanceBytes(dst reg, by int)
	label(name string)
	jump(label string)
	jumpIfZero(r reg, label string)
	// countDown subtracts from a counter and jumps while it is positive.
	countDown(counter reg, by int, label string)

	zero(dst vec)
	load(dst vec, from address)
	store(src vec, to address)
	broadcast(dst vec, from address)
	// loadFours fills each four lanes from the next row: from, from+stride, ...
	loadFours(dst vec, from, stride reg)

	compute(dst, a vec, op arithmetic, b vec)
	// fma is sum += a*b with one rounding.
	fma(sum, a, b vec)
	// fmaScalar is sums[i] += scalar*factors[i].
	fmaScalar(sums, factors []vec, scalar address, spare vec)
	sqrt(dst, src vec)
	// toExponent shifts the low bits of each lane into the exponent's place.
	toExponent(dst, src vec)
	abs(dst, src vec)
	// zeroIfLess clears the lanes of x where a < b, and keepIfLess all others.
	zeroIfLess(x, a, b vec)
	keepIfLess(x, a, b vec)
	// keepIfSet takes the lanes of x whose byte is 0 from otherwise.
	keepIfSet(x, otherwise vec, bytes address)
	// spreadLargest sets every lane to the largest.
	spreadLargest(x vec)
}

// vectors returns count registers from first on.
func vectors(first vec, count int) []vec {
	all := make([]vec, count)
	for i := range all {
		all[i] = first + vec(i)
	}
	return all
}

// eachVector calls visit for the vectors of one group, with their byte offsets.
func eachVector(m machine, visit func(i, offset int)) {
	lanes := m.traits().lanes
	for i := range group / lanes {
		visit(i, 4*lanes*i)
	}
}

// eachGroup writes a loop over count floats, which must be a positive number of
// whole groups, and moves the pointers along.
func eachGroup(m machine, label string, count reg, pointers []reg, body func(i, offset int)) {
	m.label(label)
	eachVector(m, body)
	for _, pointer := range pointers {
		m.advanceBytes(pointer, groupBytes)
	}
	m.countDown(count, group, label)
}

// arguments loads the named arguments into the registers from 0 on.
func arguments(m machine, names ...string) {
	for i, name := range names {
		m.argument(reg(i), name)
	}
}
