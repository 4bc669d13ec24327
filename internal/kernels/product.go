package kernels

import "unsafe"

// Product describes a matrix product by strides, which count floats:
//
//	C[i*CRow+j] = Start[i*StartRow+j] + Σ A[i*ARow+s*ASegment+k*AStep] * B[s*BSegment+k*BStep+j]
//
// for i < Rows and j < Cols, summed in the order of s < Segments, then k < Steps.
// Strides let A be transposed, and segments let it be the patches of an image.
type Product struct {
	Rows, Cols, Steps int // Cols is whole groups; Steps is positive
	Segments          int // 0 counts as 1

	A                     []float32
	ARow, AStep, ASegment int
	B                     []float32
	BStep, BSegment       int
	C                     []float32
	CRow                  int
	// Start is nil for zeros, a bias with StartRow 0, or C itself to accumulate.
	Start    []float32
	StartRow int

	// Rectify turns negative results to zero.
	Rectify bool
	// Gate, if not nil, is laid out like C. Results are zero unless it is positive.
	Gate []float32

	// Sparse says that about half of A is zero, as after a ReLU, so that a set may
	// skip those terms. With a finite B, that can change only the sign of a zero.
	Sparse bool
}

// A tile computes a block of a Product. Its strides are in bytes, and a skip
// leads from the end of one segment to the start of the next.
type tile func(a, b, c, start, gate *float32, aRow, aStep, aSkip, bStep, bSkip, cRow, startRow, steps, segments, rectify int)

// Multiply computes a product. It panics if a slice is too short.
func Multiply(p *Product) { active().multiply(p) }

func (p *Product) segments() int { return max(p.Segments, 1) }

func (p *Product) rectify() int {
	if p.Rectify {
		return 1
	}
	return 0
}

func (p *Product) check() {
	if p.Cols%Group != 0 || p.Steps < 1 || min(p.ARow, p.AStep, p.ASegment, p.BStep, p.BSegment, p.CRow, p.StartRow) < 0 {
		panic("kernels: a product needs whole groups of columns, a step, and no negative stride")
	}
	row, col, step, segment := p.Rows-1, p.Cols-1, p.Steps-1, p.segments()-1
	_ = p.A[row*p.ARow+segment*p.ASegment+step*p.AStep]
	_ = p.B[segment*p.BSegment+step*p.BStep+col]
	_ = p.C[row*p.CRow+col]
	if p.Start != nil {
		_ = p.Start[row*p.StartRow+col]
	}
	if p.Gate != nil {
		_ = p.Gate[row*p.CRow+col]
	}
}

func (s *set) multiply(p *Product) {
	if p.Rows <= 0 || p.Cols <= 0 {
		return
	}
	p.check()
	if s.tiles == nil {
		multiplyGo(p)
		return
	}
	if s.skipsZeros(p) {
		s.multiplySparse(p)
		return
	}
	for col := 0; col < p.Cols; {
		groups := nextShare((p.Cols-col)/Group, len(s.tiles))
		if groups == 1 && p.crowdsTheCache() {
			p.multiplyPacked(s.tiles[0], col)
		} else {
			p.multiplyPanel(s.tiles[groups-1], col, &p.B[col], p.BStep)
		}
		col += groups * Group
	}
}

// nextShare takes the most that it may, but splits the last two shares evenly:
// a thin tile would spend its time waiting for its own sums.
func nextShare(left, most int) int {
	switch {
	case left <= most:
		return left
	case left < 2*most:
		return (left + 1) / 2
	}
	return most
}

// mostPacked is the most steps of B that are copied side by side.
const mostPacked = 256

// crowdsTheCache reports whether a group of B's columns falls in too few sets of
// the fastest cache to stay there, and is used often enough to repay a copy.
func (p *Product) crowdsTheCache() bool {
	return p.AStep > 1 && p.BStep%128 == 0 && p.Rows >= 192 && p.Segments <= 1 && p.Steps <= mostPacked
}

// multiplyPacked is multiplyPanel on a copy of one group of B's columns.
func (p *Product) multiplyPacked(tiles []tile, col int) {
	var room [(mostPacked + 1) * Group]float32
	packed := room[-uintptr(unsafe.Pointer(&room))/4%Group:] // from the start of a cache line
	for k := range p.Steps {
		group := [Group]float32(p.B[k*p.BStep+col:])
		*(*[Group]float32)(packed[k*Group:]) = group
	}
	p.multiplyPanel(tiles, col, borrow(&packed[0]), Group)
}

// multiplyPanel computes all rows of the columns from col on that the tiles span.
// Those columns of B start at b.
func (p *Product) multiplyPanel(tiles []tile, col int, b *float32, bStep int) {
	aSkip, bSkip, rectify := p.ASegment-p.Steps*p.AStep, p.BSegment-p.Steps*bStep, p.rectify()
	for row := 0; row < p.Rows; {
		rows, place := nextShare(p.Rows-row, len(tiles)), row*p.CRow+col
		tiles[rows-1](&p.A[row*p.ARow], b, &p.C[place], optional(p.Start, row*p.StartRow+col), optional(p.Gate, place),
			4*p.ARow, 4*p.AStep, 4*aSkip, 4*bStep, 4*bSkip, 4*p.CRow, 4*p.StartRow, p.Steps, p.segments(), rectify)
		row += rows
	}
}

func optional(x []float32, i int) *float32 {
	if x == nil {
		return nil
	}
	return &x[i]
}

// borrow lends stack memory to a kernel. Passed to a function value as it is, a
// pointer would move its target to the heap.
func borrow[T any](p *T) *T {
	address := uintptr(unsafe.Pointer(p))
	return *(**T)(unsafe.Pointer(&address))
}

// Transpose sets dst[j*dstRow+i] to src[i*srcRow+j], for i < rows and j < cols.
func Transpose(dst, src []float32, dstRow, srcRow, rows, cols int) {
	active().transposeMatrix(dst, src, dstRow, srcRow, rows, cols)
}

func (s *set) transposeMatrix(dst, src []float32, dstRow, srcRow, rows, cols int) {
	if rows <= 0 || cols <= 0 {
		return
	}
	_, _ = dst[(cols-1)*dstRow+rows-1], src[(rows-1)*srcRow+cols-1]
	for row := 0; row < rows; row += s.lanes {
		strip, done := min(s.lanes, rows-row), 0
		if strip == s.lanes && cols >= 4 {
			done = cols &^ 3
			s.transpose(dst[row:], src[row*srcRow:], 4*dstRow, 4*srcRow, done)
		}
		transposeBlock(dst[row:], src[row*srcRow:], dstRow, srcRow, strip, done, cols)
	}
}
