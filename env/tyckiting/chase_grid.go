package tyckiting

import (
	"math"

	"github.com/salvo/salvo/internal/kernels"
)

// grid holds a number for each cell within gridRadius of an anchor, a row to each group of
// floats. Its margins stay zero, so that a convolution is one product of the kernels.
type grid [gridMargin + gridRows*gridStride + gridMargin]float32

const (
	gridRadius = 7
	gridRows   = 2*gridRadius + 1
	gridStride = kernels.Group
	gridMargin = (stencilRadius + 1) * gridStride
	gridCentre = gridMargin + gridRadius*gridStride + gridStride/2

	stencilRadius = 3
)

func gridStep(offset Hex) int { return offset.Y*gridStride + offset.X }

func gridOffset(index int) Hex {
	return Hex{index%gridStride - gridStride/2, index/gridStride - gridCentre/gridStride}
}

// at is for an offset that the grid has.
func (g *grid) at(offset Hex) *float32 { return &g[gridCentre+gridStep(offset)] }

func (g *grid) get(offset Hex) float32 {
	if offset.Len() > gridRadius {
		return 0
	}
	return *g.at(offset)
}

// rowsWithin gives the indices of the rows that a disc of some radius takes.
func rowsWithin(radius int) (from, to int) {
	from = gridMargin + (gridRadius-radius)*gridStride
	return from, from + (2*radius+1)*gridStride
}

// stencil is a small disc of weights that is the same when turned by half a turn.
type stencil struct {
	radius  int
	weights [(2*stencilRadius + 1) * (2*stencilRadius + 1)]float32
}

func (s *stencil) at(offset Hex) *float32 {
	return &s.weights[(offset.Y+s.radius)*(2*s.radius+1)+offset.X+s.radius]
}

func newStencil(radius int, weight func(offset Hex) float32) stencil {
	s := stencil{radius: min(radius, stencilRadius)}
	for _, offset := range cloudOffsets[:discSize(s.radius)] {
		*s.at(offset) = weight(offset)
	}
	return s
}

// canvas does the sums on grids, for one encoder.
type canvas struct {
	product kernels.Product // kept here, so that nothing is allocated
	ones    [1]float32
	columns [gridStride]float32
}

// convolve overwrites the rows of to within a radius, and leaves the others.
func (c *canvas) convolve(to, from *grid, s *stencil, radius int) {
	first, end := rowsWithin(radius)
	side := 2*s.radius + 1
	c.product = kernels.Product{
		Rows: 1, Cols: end - first, Steps: side, Segments: side, A: s.weights[:], AStep: 1, ASegment: side,
		B: from[first-s.radius*(gridStride+1):], BStep: 1, BSegment: gridStride, C: to[first:],
	}
	kernels.Multiply(&c.product)
}

func (c *canvas) sum(g *grid, radius int) float32 {
	first, _ := rowsWithin(radius)
	c.ones[0] = 1
	c.product = kernels.Product{Rows: 1, Cols: gridStride, Steps: 2*radius + 1, A: c.ones[:], B: g[first:], BStep: gridStride, C: c.columns[:]}
	kernels.Multiply(&c.product)
	var even, odd float32
	for i := 0; i < gridStride; i += 2 {
		even, odd = even+c.columns[i], odd+c.columns[i+1]
	}
	return even + odd
}

// largest is at least 0. Positive floats sort as their bits do, which is quicker.
func (g *grid) largest(radius int) float32 {
	from, to := rowsWithin(radius)
	var a, b, c, d int32
	for rest := g[from:to]; len(rest) >= 4; rest = rest[4:] {
		a, b = max(a, int32(math.Float32bits(rest[0]))), max(b, int32(math.Float32bits(rest[1])))
		c, d = max(c, int32(math.Float32bits(rest[2]))), max(d, int32(math.Float32bits(rest[3])))
	}
	return math.Float32frombits(uint32(max(a, b, c, d)))
}

// row is the part of row y that an area covers, which is given as an offset from the anchor.
func (g *grid) row(a area, y int) []float32 {
	first, last := a.columns(y)
	first, last = max(first, -gridStride/2), min(last, gridStride/2-1)
	if abs(y-a.centre.Y) > a.radius || first > last {
		return nil
	}
	return g[gridCentre+y*gridStride+first : gridCentre+y*gridStride+last+1]
}

// scale multiplies the cells of an area, as far as they lie in the rows within a radius.
func (g *grid) scale(a area, radius int, factor float32) {
	for y := max(a.centre.Y-a.radius, -radius); y <= min(a.centre.Y+a.radius, radius); y++ {
		row := g.row(a, y)
		for i := range row {
			row[i] *= factor
		}
	}
}

// keepOnly clears all but an area from the rows within a radius.
func (g *grid) keepOnly(a area, radius int) {
	for y := -radius; y <= radius; y++ {
		whole := g[gridCentre+y*gridStride-gridStride/2:][:gridStride]
		first, last := a.columns(y)
		if abs(y-a.centre.Y) > a.radius {
			first = gridStride
		}
		for x := range min(first+gridStride/2, gridStride) {
			whole[x] = 0
		}
		for x := max(last+gridStride/2+1, 0); x < gridStride; x++ {
			whole[x] = 0
		}
	}
}
