package halite4

import "math"

const (
	blurRadius = 3
	// blurTotal is what blur makes of a field of ones.
	blurTotal float32 = 4 * 4
	// prospectDecay is what is left of a cell's worth one move further away.
	prospectDecay = 0.8
)

// spreader lets the values of a wrapping square field reach their neighbours.
// It works down the columns, a whole row at a time, and transposes in between,
// so that no inner loop wraps or waits for its last result.
type spreader struct {
	size    int
	scratch []float32
}

func newSpreader(size int) spreader { return spreader{size, make([]float32, size*size)} }

func (s spreader) row(field []float32, row int) []float32 {
	row = (row + blurRadius*s.size) % s.size
	return field[row*s.size:][:s.size]
}

// blur replaces each value by a sum over the square around it, in which an
// offset of 0 to 3 along either axis weighs 1, 3/4, 1/2 or 1/4.
func (s spreader) blur(field []float32) {
	s.blurColumns(field, s.scratch)
	s.blurColumns(s.scratch, field)
}

// blurColumns writes its result transposed.
func (s spreader) blurColumns(from, to []float32) {
	for row := range s.size {
		centre := s.row(from, row)
		up1, up2, up3 := s.row(from, row-1), s.row(from, row-2), s.row(from, row-3)
		down1, down2, down3 := s.row(from, row+1), s.row(from, row+2), s.row(from, row+3)
		for x, value := range centre {
			near, middle, far := up1[x]+down1[x], up2[x]+down2[x], up3[x]+down3[x]
			to[x*s.size+row] = value + float32(near*0.75) + float32(middle*0.5) + float32(far*0.25)
		}
	}
}

// best replaces each value by the largest of all values, each shrunk by
// prospectDecay for every move that it is away. None may be negative.
func (s spreader) best(field []float32) {
	s.bestOfColumns(field, s.scratch)
	s.bestOfColumns(s.scratch, field)
}

// bestOfColumns overwrites its input, and writes its result transposed. A lap
// and a half each way carries every value at least half way round.
func (s spreader) bestOfColumns(from, to []float32) {
	for _, direction := range [2]int{1, -1} {
		last := s.row(from, 0)
		for i := 1; i < s.size+s.size/2; i++ {
			row := s.row(from, i*direction)[:len(last)]
			for x, value := range last {
				row[x] = math.Float32frombits(max(math.Float32bits(row[x]), math.Float32bits(value*prospectDecay)))
			}
			last = row
		}
	}
	for row := range s.size {
		for x, value := range s.row(from, row) {
			to[x*s.size+row] = value
		}
	}
}
