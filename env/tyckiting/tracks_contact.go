package tyckiting

import "math"

const (
	// nearRadius is how far the actions of the tracks encoding reach, from a bot
	// or from a contact, and how far a contact is expected to move.
	nearRadius = 2
	nearCells  = 3*nearRadius*(nearRadius+1) + 1
	// cloudRadius is how far from its anchor a contact is followed.
	cloudRadius = 6
	cloudCells  = 3*cloudRadius*(cloudRadius+1) + 1
)

var (
	cloudOffsets = Disc(cloudRadius)
	nearOffsets  = cloudOffsets[:nearCells]
)

// contact is an enemy bot, or what may be one, that is being followed.
type contact struct {
	enemy int // unknownEnemy until a hit or a sighting names it
	// The cloud holds the chance of each place. Between rounds it is the
	// forecast for the next round; while evidence is weighed, for this one.
	cloud     []chance
	elsewhere float32 // the chance that it is outside the cloud
	extent    area    // covers the cloud; its centre is the contact's anchor
	peak      float32 // the best chance in the cloud, before the forecast

	fix       Hex // its last exact place, if hasFix
	hasFix    bool
	fixAge    int // rounds since then
	alertAge  int // rounds since it last learned that it had been found
	streak    int // rounds in a row with a fix
	seen, hit bool
	suspect   bool // it may be an asteroid
	stepKnown bool
	step      Hex // from the fix before the last, a round earlier

	shotWorth [nearCells]float32 // expected damage of a shot at each near offset
}

type chance struct {
	x, y   int16
	weight float32
}

func chanceOf(cell Hex, weight float32) chance { return chance{int16(cell.X), int16(cell.Y), weight} }

func (c chance) cell() Hex { return Hex{int(c.x), int(c.y)} }

func (c *contact) anchor() Hex { return c.extent.centre }

func (c *contact) chanceAt(cell Hex) float32 {
	if c.extent.covers(cell) {
		for _, place := range c.cloud {
			if place.cell() == cell {
				return place.weight
			}
		}
	}
	return 0
}

// pin places the contact on a fix.
func (c *contact) pin(found *fix) {
	c.stepKnown = c.hasFix && c.fixAge == 1
	c.step = Hex{}
	c.streak++
	if c.stepKnown {
		c.step = found.cell.Sub(c.fix)
	} else {
		c.streak = 1
	}
	c.fix, c.hasFix, c.fixAge, c.alertAge, c.seen = found.cell, true, 0, 0, found.seen
	c.cloud, c.elsewhere = append(c.cloud[:0], chanceOf(found.cell, 1)), 0
	if enemy := found.may.sole(); enemy != unknownEnemy && found.ground == openSpace {
		c.enemy = enemy
	}
}

// narrow clears the places where a contact that was neither found nor hit would
// have been. It reports whether anything reached the cloud.
func (c *contact) narrow(e *evidence) (informed bool) {
	for _, shot := range e.shots {
		informed = c.clearArea(shot.area) || informed
	}
	for _, scan := range e.scans {
		informed = c.clearArea(scan) || informed
	}
	return informed
}

func (c *contact) clearArea(empty area) bool {
	if !empty.touches(c.extent) {
		return false
	}
	kept := 0
	for _, place := range c.cloud {
		if c.cloud[kept] = place; !empty.covers(place.cell()) {
			kept++
		}
	}
	c.cloud = c.cloud[:kept]
	return true
}

// confine moves the cloud into the blast of a shot that hit the contact. Places
// that the forecast ruled out get a small chance, since it can be wrong.
func (c *contact) confine(e *evidence, blast area) {
	const unforeseen = 0.002
	var inside [cloudCells]chance
	kept := inside[:0]
	for _, offset := range cloudOffsets[:discSize(min(blast.radius, cloudRadius))] {
		if cell := blast.centre.Add(offset); e.passable(cell) && e.allows(cell, c.enemy) {
			kept = append(kept, chanceOf(cell, c.chanceAt(cell)+unforeseen))
		}
	}
	c.cloud, c.elsewhere, c.alertAge = append(c.cloud[:0], kept...), 0, 0
}

// settle makes the chances add up to 1, drops the negligible ones, and anchors
// the contact at the middle of the rest.
func (c *contact) settle() {
	const negligible = 0.004
	total := c.elsewhere
	for _, place := range c.cloud {
		total += place.weight
	}
	var mass, x, y float32
	kept := c.cloud[:0]
	c.peak = 0
	for _, place := range c.cloud {
		if place.weight /= total; place.weight >= negligible {
			kept = append(kept, place)
			mass += place.weight
			x += float32(place.weight * float32(place.x))
			y += float32(place.weight * float32(place.y))
			c.peak = max(c.peak, place.weight)
		}
	}
	c.cloud, c.elsewhere = kept, max(1-mass, 0)
	if len(kept) > 0 {
		c.extent.centre = nearestCell(float64(x/mass), float64(y/mass))
	}
}

func nearestCell(x, y float64) Hex {
	roundX, roundY, roundZ := math.Round(x), math.Round(y), math.Round(-x-y)
	offX, offY, offZ := math.Abs(roundX-x), math.Abs(roundY-y), math.Abs(roundZ+x+y)
	switch {
	case offX > offY && offX > offZ:
		roundX = -roundY - roundZ
	case offY > offZ:
		roundY = -roundX - roundZ
	}
	return Hex{int(roundX), int(roundY)}
}
