package halite1

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext/prng"

	"github.com/salvo/salvo/internal/neighbours"
)

// generator makes the original's maps, seed for seed, so the order of its draws
// is fixed. Products are converted before they are added, to keep the compiler
// from fusing the two.
type generator struct {
	random *prng.MT19937
	around neighbours.Table

	productionTile, strengthTile []float64
	production, strength, spare  []float64
}

func (g *generator) generate(board *Board, rules *Rules, seed uint32) {
	g.random.Seed(uint64(seed))
	layout := newTiling(size{rules.Width, rules.Height}, rules.mapPlayers(), g.random.Uint32()%2 == 1)
	g.productionTile = g.noise(g.productionTile, layout.tile)
	g.strengthTile = g.noise(g.strengthTile, layout.tile)
	if rules.mapPlayers() != MaxPlayers {
		layout = layout.slid(int(g.random.Uint32() % uint32(layout.shifts())))
	}
	g.lay(board, layout)
	g.production, g.strength = g.smooth(g.production), g.smooth(g.strength)
	scale(board.Production, g.production, g.random.Uint32()%10+6)
	scale(board.Strength, g.strength, g.random.Uint32()%106+150)
	for site, owner := range board.Owner {
		if owner != 0 {
			board.Production[site] = max(board.Production[site], 1)
		}
		if int(owner) > rules.Players {
			board.Owner[site] = 0
		}
	}
}

// uniform draws from [0, 1) as the C++ library does, from two words.
func (g *generator) uniform() float64 {
	low, high := g.random.Uint32(), g.random.Uint32()
	return min(float64(uint64(high)<<32|uint64(low))/(1<<64), 1-0x1p-53)
}

// patch is a rectangle within a tile.
type patch struct {
	cells  []float64 // from its top left corner on
	stride int
	size
}

func (p patch) multiply(factor float64) {
	for y := range p.height {
		for x := range p.width {
			p.cells[y*p.stride+x] *= factor
		}
	}
}

// splits is the number of parts into which each side of a patch is cut.
const splits = 4

func (p patch) part(col, row int) patch {
	cut := func(length, i int) int { return i*(length/splits) + min(i, length%splits) }
	x, y := cut(p.width, col), cut(p.height, row)
	return patch{p.cells[y*p.stride+x:], p.stride, size{cut(p.width, col+1) - x, cut(p.height, row+1) - y}}
}

func (g *generator) noise(cells []float64, tile size) []float64 {
	whole := patch{resized(cells, tile), tile.width, tile}
	whole.multiply(g.fill(whole))
	return whole.cells
}

// fill writes a patch's noise and returns the patch's own factor, which the
// caller blurs with those of the patches beside it before applying it.
func (g *generator) fill(p patch) float64 {
	draw := g.uniform()
	factor := draw * math.Sqrt(draw)
	if p.sites() == 1 {
		p.cells[0] = 1
		return factor
	}
	cols, rows := min(p.width, splits), min(p.height, splits)
	var factors [splits][splits]float64
	for row := range rows {
		for col := range cols {
			factors[row][col] = g.fill(p.part(col, row))
		}
	}
	for row := range rows {
		for col := range cols {
			up, down := factors[(row+rows-1)%rows][col], factors[(row+1)%rows][col]
			left, right := factors[row][(col+cols-1)%cols], factors[row][(col+1)%cols]
			p.part(col, row).multiply(blend(factors[row][col], 0.75, up, down, left, right))
		}
	}
	return factor
}

// blend keeps a share of a value, and takes the rest from its four neighbours.
func blend(own, share, up, down, left, right float64) float64 {
	rest := (1 - share) / 4
	return float64(own*share) + float64(up*rest) + float64(down*rest) + float64(left*rest) + float64(right*rest)
}

func (g *generator) lay(board *Board, layout tiling) {
	whole := layout.size()
	board.resize(whole)
	g.around.Resize(whole.width, whole.height)
	g.production, g.strength, g.spare = resized(g.production, whole), resized(g.strength, whole), resized(g.spare, whole)
	for y := range whole.height {
		for x := range whole.width {
			site := y*whole.width + x
			cell, starter := layout.locate(x, y)
			g.production[site], g.strength[site], board.Owner[site] = g.productionTile[cell], g.strengthTile[cell], starter
		}
	}
}

// smooth returns the field blurred, in its own memory or in exchange for g.spare.
func (g *generator) smooth(field []float64) []float64 {
	passes := int(2*math.Sqrt(float64(len(field)))/10) + 1
	for range passes {
		blurred := g.spare
		for site, n := range g.around.Of {
			blurred[site] = blend(field[site], 0.66667, field[n[0]], field[n[2]], field[n[3]], field[n[1]])
		}
		field, g.spare = blurred, field
	}
	return field
}

func scale(plane Plane, field []float64, top uint32) {
	highest := slices.Max(field)
	for site, value := range field {
		plane[site] = uint8(math.Round(value / highest * float64(top)))
	}
}
