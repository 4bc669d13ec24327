package tyckiting

// window is a grid of chances round an anchor, with room for a cloud to spread.
type window [windowSide * windowSide]float32

const (
	windowRadius = cloudRadius + nearRadius
	windowSide   = 2*windowRadius + 1
)

func windowIndex(offset Hex) int { return (offset.Y+windowRadius)*windowSide + offset.X + windowRadius }

const windowCentre = windowRadius*windowSide + windowRadius

// stepsInWindow holds the differences in index that cloudOffsets make.
var stepsInWindow = func() (steps [cloudCells]int) {
	for i, offset := range cloudOffsets {
		steps[i] = windowIndex(offset) - windowCentre
	}
	return steps
}()

// forecast moves the cloud on by a round, given the chance of each near step.
// Bots do not aim off the field or at asteroids, so those steps are shared out
// among the others.
func (c *contact) forecast(e *evidence, steps *[nearCells]float32) {
	const leak = 0.02 // the chance that it does something unforeseen
	var moved, chances window
	var mass float32
	reach := 0
	for _, place := range c.cloud {
		offset := place.cell().Sub(c.anchor())
		if offset.Len() > cloudRadius {
			continue
		}
		at := windowIndex(offset)
		chances[at] = place.weight * steps[0]
		for i := 1; i < nearCells; i++ {
			moved[at+stepsInWindow[i]] += float32(place.weight * steps[i])
		}
		mass += place.weight
		reach = max(reach, offset.Len())
	}
	c.extent.radius = min(reach+nearRadius, cloudRadius)
	cells := discSize(c.extent.radius)
	obstructed := e.terrain != nil || c.anchor().Len()+c.extent.radius > e.rules.FieldRadius
	var landed float32
	for i, step := range stepsInWindow[:cells] {
		if obstructed && !e.passable(c.anchor().Add(cloudOffsets[i])) {
			moved[windowCentre+step] = 0
		}
		landed += moved[windowCentre+step]
	}
	scale := mass * (1 - steps[0]) / max(landed, 1e-9)
	c.cloud = c.cloud[:0]
	for i, step := range stepsInWindow[:cells] {
		at := windowCentre + step
		if chances[at] += float32(moved[at] * scale); chances[at] > 0 {
			c.cloud = append(c.cloud, chanceOf(c.anchor().Add(cloudOffsets[i]), chances[at]))
		}
	}
	c.elsewhere = max(1-mass, leak)
	c.appraise(&chances, e.rules.Cannon)
}

// fade is the cheap forecast for a contact that has had time to settle: if it
// moves now, it is taken for lost.
func (c *contact) fade(e *evidence, moves float32) {
	var chances window
	c.extent.radius = 0
	for i := range c.cloud {
		place := &c.cloud[i]
		place.weight *= 1 - moves
		offset := place.cell().Sub(c.anchor())
		c.extent.radius = max(c.extent.radius, offset.Len())
		if offset.Len() <= windowRadius {
			chances[windowIndex(offset)] = place.weight
		}
	}
	c.elsewhere += float32((1 - c.elsewhere) * moves)
	c.appraise(&chances, e.rules.Cannon)
}

// appraise works out what a shot at each near offset is expected to do, as a
// share of a direct hit.
func (c *contact) appraise(chances *window, cannon int) {
	blast := min(cannon, nearRadius)
	clear(c.shotWorth[:])
	for i, offset := range nearOffsets[:discSize(blast)] {
		share, from := fraction(blast+1-offset.Len(), blast+1), windowCentre+stepsInWindow[i]
		for target := range c.shotWorth {
			c.shotWorth[target] += float32(share * chances[from+stepsInWindow[target]])
		}
	}
}
