package halite4

import "slices"

// maps are halite20's pictures of the board, by position.
type maps struct {
	spread  []float64 // halite in and around a cell
	control []float64 // own units around, less the enemies'
	hostile []float64 // the enemies' part of control, which is never positive

	// A danger map depends only on how many enemies are lighter, so ships share
	// them. They are drawn on demand.
	cargoes []float64 // the enemies', ascending
	dangers [][]float64
	drawn   []bool

	size        int
	field, half []float64
	padded      []float64
}

var (
	wideFalloff   = powers(0.5, 4)
	narrowFalloff = powers(0.5, 3)
	dangerFalloff = powers(0.7, 3)
)

func newMaps(size int) maps {
	field := func() []float64 { return make([]float64, size*size) }
	return maps{spread: field(), control: field(), hostile: field(), size: size, field: field(), half: field()}
}

func (m *maps) draw(s *survey) {
	m.blur(m.spread, s.view.Halite, wideFalloff, 1)

	clear(m.field)
	m.cargoes = m.cargoes[:0]
	for _, ship := range s.enemies {
		m.field[ship.Pos] = -1
		m.cargoes = append(m.cargoes, ship.Cargo)
	}
	m.blur(m.hostile, m.field, narrowFalloff, 1)
	for _, ship := range s.me.Ships {
		m.field[ship.Pos] = 1
	}
	m.blur(m.control, m.field, narrowFalloff, 1)
	for pos := range s.sites {
		if s.hasOwnYard(pos) {
			m.control[pos]++
		} else if s.hasEnemyYard(pos) {
			m.control[pos]--
			m.hostile[pos]--
		}
	}

	slices.Sort(m.cargoes)
	m.drawn = filled(m.drawn, len(m.cargoes)+1, false)
	for len(m.dangers) < len(m.drawn) {
		m.dangers = append(m.dangers, nil)
	}
}

// danger is the nearness of enemies with less than some cargo. By a quirk of the
// original, an enemy adds nothing to its own column.
func (m *maps) danger(s *survey, cargo float64) []float64 {
	lighter, _ := slices.BinarySearch(m.cargoes, cargo)
	if !m.drawn[lighter] {
		m.drawn[lighter] = true
		if m.dangers[lighter] == nil {
			m.dangers[lighter] = make([]float64, len(m.field))
		}
		clear(m.field)
		for _, ship := range s.enemies {
			if ship.Cargo < cargo {
				m.field[ship.Pos] = 1
			}
		}
		m.blur(m.dangers[lighter], m.field, dangerFalloff, 0)
	}
	return m.dangers[lighter]
}

// blur spreads a field along the rows, where a cell itself has the weight
// centre, and then along the columns. Terms are added in the original's order,
// west before east and south before north, since their rounding breaks ties.
func (m *maps) blur(blurred, field, falloff []float64, centre float64) {
	size, radius := m.size, len(falloff)-1
	for start := 0; start < len(field); start += size {
		row, half := field[start:start+size], m.half[start:start+size]
		m.padded = m.padded[:0]
		for column := (size - radius%size) % size; len(m.padded) < size+2*radius; column = 0 {
			m.padded = append(m.padded, row[column:]...)
		}
		for column, value := range row {
			half[column] = centre * value
		}
		for i := 1; i <= radius; i++ {
			addPair(half, m.padded[radius-i:], m.padded[radius+i:], falloff[i])
		}
	}
	copy(blurred, m.half)
	for row := range size {
		for i := 1; i <= radius; i++ {
			south, north := (row+i)%size, (row+radius*size-i)%size
			addPair(blurred[row*size:][:size], m.half[south*size:], m.half[north*size:], falloff[i])
		}
	}
}

func addPair(sums, first, second []float64, weight float64) {
	first, second = first[:len(sums)], second[:len(sums)]
	for i, sum := range sums {
		sums[i] = sum + float64(weight*first[i]) + float64(weight*second[i])
	}
}
