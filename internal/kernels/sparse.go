package kernels

// A sparse product goes through A in square blocks with a bit for each entry.
// The rows of B that one block needs then stay in the fastest cache.
const block = 64

type sparsePanel func(a, b, c, start, gate *float32, bits *uint64, offsets *[block][2]int, aRow, cRow, startRow, rows, rectify int)

// skipsZeros reports whether a product is better done that way.
func (s *set) skipsZeros(p *Product) bool {
	const fewestCols = 4 * Group // fewer sums would wait on one another
	if !p.Sparse || s.sparsePanels == nil || p.Segments > 1 || p.Cols < fewestCols {
		return false
	}
	// The search for zeros reads whole groups of neighbouring entries.
	if p.AStep == 1 {
		return (p.Rows-1)*p.ARow+Pad(p.Steps) <= len(p.A)
	}
	return p.ARow == 1 && (p.Steps-1)*p.AStep+Pad(p.Rows) <= len(p.A)
}

func (s *set) multiplySparse(p *Product) {
	var offsets [block][2]int
	for k := range offsets {
		offsets[k] = [2]int{4 * k * p.AStep, 4 * k * p.BStep}
	}
	var bits [block]uint64
	for step := 0; step < p.Steps; step += block {
		start, startRow := p.Start, p.StartRow
		if step > 0 {
			start, startRow = p.C, p.CRow
		}
		var gate []float32
		rectify := 0
		if step+block >= p.Steps {
			gate, rectify = p.Gate, p.rectify()
		}
		for row := 0; row < p.Rows; row += block {
			a, rows := &p.A[row*p.ARow+step*p.AStep], min(block, p.Rows-row)
			s.findNonzeros(&bits, p, a, rows, min(block, p.Steps-step))
			for col, groups := 0, 0; col < p.Cols; col += groups * Group {
				place := row*p.CRow + col
				groups = nextShare((p.Cols-col)/Group, len(s.sparsePanels))
				s.sparsePanels[groups-1](a, &p.B[step*p.BStep+col], &p.C[place], optional(start, row*startRow+col), optional(gate, place),
					borrow(&bits[0]), borrow(&offsets), 4*p.ARow, 4*p.CRow, 4*startRow, rows, rectify)
			}
		}
	}
}

// findNonzeros sets bit k of bits[i] if the block at a is not zero in row i and step k.
func (s *set) findNonzeros(bits *[block]uint64, p *Product, a *float32, rows, steps int) {
	if p.AStep == 1 {
		s.nonzeros(borrow(&bits[0]), a, 4*p.ARow, rows, steps)
	} else {
		s.nonzeros(borrow(&bits[0]), a, 4*p.AStep, steps, rows)
		transposeBits(bits)
	}
	if steps < block {
		for i := range rows {
			bits[i] &= 1<<steps - 1
		}
	}
}

// transposeBits swaps the corners of ever smaller squares.
func transposeBits(bits *[block]uint64) {
	for half, low := block/2, uint64(1<<32-1); half > 0; half, low = half/2, low^low<<(half/2) {
		for i := 0; i < block; i = (i + half + 1) &^ half {
			upper, lower := &bits[i%block], &bits[(i+half)%block]
			differ := (*upper>>(half%block) ^ *lower) & low
			*upper ^= differ << (half % block)
			*lower ^= differ
		}
	}
}
