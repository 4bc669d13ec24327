package kernels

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
}

// A tile computes a block of a Product. Its strides are in bytes, and a skip
// leads from the end of one segment to the start of the next.
type tile func(a, b, c, start, gate *float32, aRow, aStep, aSkip, bStep, bSkip, cRow, startRow, steps, segments, rectify int)

// Multiply computes a product. It panics if a slice is too short.
func Multiply(p *Product) { active().multiply(p) }

func (p *Product) segments() int { return max(p.Segments, 1) }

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
	for col := 0; col < p.Cols; {
		groups := nextShare((p.Cols-col)/Group, len(s.tiles))
		p.multiplyPanel(s.tiles[groups-1], col)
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

// multiplyPanel computes all rows of the columns from col on that the tiles span.
func (p *Product) multiplyPanel(tiles []tile, col int) {
	aSkip, bSkip, rectify := p.ASegment-p.Steps*p.AStep, p.BSegment-p.Steps*p.BStep, 0
	if p.Rectify {
		rectify = 1
	}
	for row := 0; row < p.Rows; {
		rows, place := nextShare(p.Rows-row, len(tiles)), row*p.CRow+col
		tiles[rows-1](&p.A[row*p.ARow], &p.B[col], &p.C[place], optional(p.Start, row*p.StartRow+col), optional(p.Gate, place),
			4*p.ARow, 4*p.AStep, 4*aSkip, 4*p.BStep, 4*bSkip, 4*p.CRow, 4*p.StartRow, p.Steps, p.segments(), rectify)
		row += rows
	}
}

func optional(x []float32, i int) *float32 {
	if x == nil {
		return nil
	}
	return &x[i]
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
