package tyckiting

import (
	"encoding/binary"

	"github.com/salvo/salvo/internal/rng"
)

// searchMap holds the rounds since each cell was last scanned, one byte a cell,
// and works on eight cells at a time.
type searchMap struct {
	rules *Rules
	stale []byte // from justScanned to 128, and 0 outside the field
	disc  []discRow
}

// discRow picks one row of a radar's disc out of a word of the map.
type discRow struct {
	offset int // from the disc's centre to the row's first cell
	cells  uint64
}

const (
	justScanned = 1
	// neverScanned is the age that cells start with: well above that of a cell
	// scanned during the first sweep, so that the sweep finishes first.
	neverScanned = 40
	byteOnes     = 0x0101010101010101
	evenBytes    = 0x00ff00ff00ff00ff
)

func newSearchMap(rules *Rules) searchMap {
	size := (rules.side()*rules.side()/8 + 2) * 8 // a whole word can be read at any cell
	m := searchMap{rules: rules, stale: make([]byte, size)}
	for y := -rules.Radar; y <= rules.Radar && 2*rules.Radar < 8; y++ { // wider rows do not fit in a word
		first, last := area{Hex{}, rules.Radar}.columns(y)
		m.disc = append(m.disc, discRow{y*rules.side() + first, 1<<(8*(last-first+1)) - 1})
	}
	return m
}

func (m *searchMap) reset() {
	fillArea(m.rules, m.stale, area{Hex{}, m.rules.FieldRadius}, neverScanned)
}

// note takes in a round's scans.
func (m *searchMap) note(scans []area) {
	m.age()
	for _, scan := range scans {
		fillArea(m.rules, m.stale, scan, justScanned)
	}
}

// age adds a round to every byte from 1 to 127.
func (m *searchMap) age() {
	const lowBits = 0x7f * byteOnes
	for rest := m.stale; len(rest) >= 8; rest = rest[8:] {
		word := binary.LittleEndian.Uint64(rest)
		binary.LittleEndian.PutUint64(rest, word+(word&lowBits+lowBits)>>7&byteOnes)
	}
}

// staleness adds up the ages of the cells that a radar would cover.
func (m *searchMap) staleness(centre Hex) int {
	disc, field, total := area{centre, m.rules.Radar}, m.rules.FieldRadius, 0
	if m.disc != nil && max(abs(centre.X), abs(centre.Y))+disc.radius <= field { // no row leaves the grid
		var sums uint64
		origin := m.rules.gridIndex(centre)
		for _, row := range m.disc {
			sums += pairSums(binary.LittleEndian.Uint64(m.stale[origin+row.offset:]) & row.cells)
		}
		return addUp(sums)
	}
	for y := max(centre.Y-disc.radius, -field); y <= min(centre.Y+disc.radius, field); y++ {
		first, last := disc.columns(y)
		origin := m.rules.gridIndex(Hex{0, y})
		for from, to := origin+max(first, -field), origin+min(last, field)+1; from < to; from += 8 {
			total += addUp(pairSums(binary.LittleEndian.Uint64(m.stale[from:]) << (8 * max(8-(to-from), 0))))
		}
	}
	return total
}

// pairSums turns eight bytes into four sums of 16 bits, and addUp those into one.
func pairSums(word uint64) uint64 { return word&evenBytes + word>>8&evenBytes }
func addUp(sums uint64) int       { return int(sums * 0x0001000100010001 >> 48) }

// sweep picks a radar site that has not been scanned for long, away from the
// sites already taken this round. It climbs from the best of a few random
// sites, so that an enemy cannot know where the next scan falls.
func (m *searchMap) sweep(taken []Hex, stream *rng.Stream) Hex {
	const draws, climbs = 12, 2
	var best Hex
	bestWorth := -1
	consider := func(site Hex) {
		worth, apart := m.staleness(site)*16, 2*m.rules.Radar+1
		for _, other := range taken {
			if distance := site.Dist(other); distance < apart {
				worth = worth * distance / apart
			}
		}
		if worth > bestWorth {
			best, bestWorth = site, worth
		}
	}
	for range draws {
		consider(m.rules.randomCell(stream))
	}
	for range climbs {
		from := best
		for _, step := range nearOffsets[1:7] {
			if site := from.Add(step); m.rules.inField(site) {
				consider(site)
			}
		}
	}
	return best
}

// area is the disc of cells within a radius of a centre.
type area struct {
	centre Hex
	radius int
}

func (a area) covers(cell Hex) bool { return a.centre.Dist(cell) <= a.radius }

// columns gives the first and last x of the area's row y.
func (a area) columns(y int) (first, last int) {
	dy := y - a.centre.Y
	return a.centre.X - a.radius - min(dy, 0), a.centre.X + a.radius - max(dy, 0)
}

func (a area) touches(other area) bool { return a.centre.Dist(other.centre) <= a.radius+other.radius }

// fillArea sets the part of an area that lies in the field.
func fillArea[T ~byte](rules *Rules, grid []T, a area, value T) {
	field, side := rules.FieldRadius, rules.side()
	for y, bottom := max(a.centre.Y-a.radius, -field), min(a.centre.Y+a.radius, field); y <= bottom; y++ {
		first, last := a.columns(y)
		fieldFirst, fieldLast := area{Hex{}, field}.columns(y)
		origin := (y+field)*side + field
		for at, end := origin+max(first, fieldFirst), origin+min(last, fieldLast); at <= end; at++ {
			grid[at] = value
		}
	}
}
