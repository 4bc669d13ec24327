package halite1

import "math"

const (
	passes   = 3 // of the search over the pieces that are in battle
	approach = 5 // steps from a front, within which pieces keep apart
)

// moves is a local search over all the bot's moves. Each piece in turn takes the
// move that adds most to the worth of the whole, given the others'. That worth
// counts growth, the cap and overkill both ways, so none needs a rule of its own.
type moves struct {
	load    []int // by site: the strength that ends on it, before the cap
	nearest []uint16
	choices []choice
}

type choice struct {
	piece    site
	way      side
	fighting bool
	bias     [5]float64 // by way, from stay: the worth of a move in later turns
}

func (m *moves) search(b *tactician) {
	m.load, m.nearest, m.choices = zeroed(m.load, len(b.around)), zeroed(m.nearest, len(b.around)), emptied(m.choices, b)
	for _, piece := range b.pieces {
		if m.nearest[piece] = uint16(b.flow.to[piece].steps); b.strength(piece) == 0 {
			m.add(b, piece, b.production(piece))
		}
	}
	// At first a piece sees only the stronger ones, which can so push it aside.
	for _, piece := range b.strongestFirst(m.nearest) {
		m.choices = append(m.choices, choice{piece: piece})
		c := &m.choices[len(m.choices)-1]
		c.weigh(b)
		m.place(b, c)
	}
	for pass := 1; pass < passes; pass++ {
		for i := range m.choices {
			if c := &m.choices[i]; c.fighting || pass == 1 && (c.way != stay || m.load[c.piece] > full) {
				m.add(b, b.destination(c.piece, c.way), -b.brought(c.piece, c.way))
				m.place(b, c)
			}
		}
	}
	for i := range m.choices {
		b.order(m.choices[i].piece, m.choices[i].way)
	}
}

// weigh sets the biases. A step towards its work is worth a share of a piece's
// strength and costs a turn of production, so a piece moves once it has grown.
func (c *choice) weigh(b *tactician) {
	for _, to := range b.around[c.piece] {
		c.fighting = c.fighting || b.battle.index[to] != 0
	}
	if b.captures.planned[c.piece] {
		way := b.captures.way[c.piece]
		c.bias[way-stay] = b.Commit + float64(b.production(c.piece))
		return
	}
	r, hold := b.flow.to[c.piece], b.Hold
	if r.war {
		hold = b.HoldWar
	}
	pull := 1 / (hold + float64(b.HoldDepth*float64(r.steps)))
	if c.fighting && r.war {
		pull = b.Charge
	}
	for way, progress := range b.flow.progress(b, c.piece) {
		c.bias[way-stay] = float64(progress * pull * float64(b.strength(c.piece)))
	}
}

// brought is the strength that a piece adds to the site where it ends.
func (b *tactician) brought(piece site, way side) int {
	if way == stay {
		return b.strength(piece) + b.production(piece)
	}
	return b.strength(piece)
}

func (m *moves) place(b *tactician, c *choice) {
	most := math.Inf(-1)
	for way := stay; way < 4; way++ {
		to := b.destination(c.piece, way)
		if b.stance.wall[to] {
			continue
		}
		worth := c.bias[way-stay] + m.gain(b, to, b.brought(c.piece, way))
		worth -= float64(b.Waste * float64(max(0, min(full, m.load[to])+b.strength(c.piece)-full)))
		if way == stay && m.load[to] > 0 && !c.fighting {
			worth += float64(b.Gather * float64(b.production(to)))
		}
		if r := b.flow.to[c.piece]; r.war && r.steps <= approach {
			worth -= float64(b.Spacing * float64(m.crowd(b, to, b.strength(c.piece))))
		}
		if worth > most {
			c.way, most = way, worth
		}
	}
	m.add(b, b.destination(c.piece, c.way), b.brought(c.piece, c.way))
}

// crowd is the strength that could share one blow with a piece on a site.
func (m *moves) crowd(b *tactician, at site, strength int) (total int) {
	for _, beside := range b.around[at] {
		total += min(m.load[beside], strength)
	}
	return total
}

// gain is the worth of some more strength ending on a site.
func (m *moves) gain(b *tactician, at site, strength int) float64 {
	before, after := min(full, m.load[at]), min(full, m.load[at]+strength)
	hot := b.battle.index[at] != 0
	if !hot && b.mine(at) {
		return float64(after - before)
	}
	gain := b.pieceWorth(at, after) - b.pieceWorth(at, before)
	for way := stay; hot && way < 4; way++ {
		if hit := b.destination(at, way); b.battle.index[hit] != 0 {
			there := b.battle.at(hit)
			gain += b.battle.strike(b, hit, there.reach+after-before) - there.struck
		}
	}
	return gain
}

func (m *moves) add(b *tactician, at site, strength int) {
	change := min(full, m.load[at]+strength) - min(full, m.load[at])
	m.load[at] += strength
	for way := stay; b.battle.index[at] != 0 && way < 4; way++ {
		if hit := b.destination(at, way); b.battle.index[hit] != 0 {
			there := b.battle.at(hit)
			there.reach += change
			there.struck = b.battle.strike(b, hit, there.reach)
		}
	}
}

// pieceWorth is what is left of some strength on a site after the turn, with
// the site itself.
func (b *tactician) pieceWorth(at site, strength int) float64 {
	guard, invested := 0, 0
	switch {
	case b.neutral(at):
		if guard = b.strength(at); b.captures.planned[at] {
			invested = min(strength, guard)
		}
	case b.mine(at) && strength == 0: // a piece of no strength holds it, unless it is hit
		return b.battle.at(at).kept(1, 0, b.siteWorth(at, b.Ground)-1)
	}
	return float64(invested) + b.battle.at(at).kept(strength, guard, b.siteWorth(at, b.Ground))
}

// siteWorth is some turns of a site's production, and at the end much more.
func (b *tactician) siteWorth(at site, turns float64) float64 {
	if left := b.turnsLeft; left <= burst {
		return float64(full / max(1, left))
	}
	return b.Foothold + float64(turns*float64(b.production(at)))
}
