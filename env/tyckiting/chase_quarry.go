package tyckiting

// quarry is an enemy, or an echo that may be one, with a Bayesian filter over its cell.
type quarry struct {
	enemy  int // unknownEnemy until a hit or a sighting names it
	anchor Hex // of the grids
	// Now is where it is, and next where it will be after its move. Each has only zeros beyond
	// its reach. Evidence turns next into the following round's now.
	now, next       *grid
	reach, nextSpan int
	// The grids are not normalised: inside is the sum of the latest, and outside the weight of
	// all other cells.
	inside, outside float32
	likely          []place // the likeliest cells of now, while it may still be running
	grids           [2]grid

	fix              Hex
	fixAge, alertAge int // rounds since its last fix, and since it last learned of being found
	streak           int // rounds in a row with a fix
	step             Hex // between the last two, if the streak is above 1
	keptCourse       bool
	seen             bool
	hits             int
	real             float32 // the chance that it is no asteroid

	shotChance, scanChance float32 // of the best shot and scan, as shares of a direct hit and of finding it
}

// place is a likely cell. Running is the part of its chance in which it came by the step.
type place struct {
	offset, step    Hex
	chance, running float32
}

const (
	likelyChance = 0.06
	mostLikely   = 16 // so many such cells fit in a whole
	// A bot runs for a few rounds after it is found, and then stays where it is.
	runningRounds = 4
)

func (q *quarry) total() float32 { return q.inside + q.outside }

// mass is the chance that it is on the grid.
func (q *quarry) mass() float32 { return q.inside / q.total() }

// chanceOn is that of its being on a cell after its move. What is off the grid is spread over
// so many cells.
func (q *quarry) chanceOn(cell Hex, cells int) float32 {
	return (q.next.get(cell.Sub(q.anchor)) + q.outside/float32(cells)) / q.total()
}

func (q *quarry) local(a area) area { return area{a.centre.Sub(q.anchor), a.radius} }

// exclude clears the cells on which it would have been found or hit.
func (q *quarry) exclude(e *evidence) (touched bool) {
	empty := func(a area) {
		if a = q.local(a); a.touches(area{Hex{}, q.nextSpan}) {
			q.next.scale(a, q.nextSpan, 0)
			touched = true
		}
	}
	for _, shot := range e.shots {
		empty(shot.area)
	}
	for _, scan := range e.scans {
		empty(scan)
	}
	return touched
}

// confine leaves only the cells of an area that the evidence allows, and moves the anchor there.
// Cells that the forecast ruled out get a small chance, since it can be wrong.
func (t *chaser) confine(q *quarry, to area, allows func(Hex) bool) {
	const unforeseen = 0.002
	to.radius = min(to.radius, stencilRadius)
	var chances [3*stencilRadius*(stencilRadius+1) + 1]float32
	var foreseen, inside float32
	offsets, shift := cloudOffsets[:discSize(to.radius)], to.centre.Sub(q.anchor)
	for i, offset := range offsets {
		if allows(to.centre.Add(offset)) {
			chances[i] = q.next.get(offset.Add(shift)) + float32(unforeseen*q.total())
			foreseen, inside = foreseen+q.next.get(offset.Add(shift)), inside+chances[i]
		}
	}
	if inside == 0 { // only a blast too wide to follow gives no cell
		chances[0], inside = 1, 1
	}
	clear(q.next[:])
	for i, offset := range offsets {
		if chances[i] > 0 && offset.Add(shift).Len() <= gridRadius {
			*q.next.at(offset.Add(shift)) = chances[i]
		}
	}
	t.ways.learn(q, foreseen)

	q.likely = q.likely[:0]
	for i, offset := range offsets {
		q.noteLikely(offset, offset.Add(shift), chances[i]/inside, &t.ways)
	}
	clear(q.now[:])
	clear(q.next[:])
	for i, offset := range offsets {
		*q.now.at(offset) = chances[i] / inside
	}
	q.anchor, q.reach, q.inside, q.outside, q.alertAge = to.centre, to.radius, 1, 0, 0
}

// noteLikely keeps a cell if it is likely, with the long step that most likely led to it. Now is
// still that of the round before, in which the cell had another offset.
func (q *quarry) noteLikely(offset, before Hex, chance float32, w *ways) {
	if chance < likelyChance || len(q.likely) == mostLikely {
		return
	}
	found := place{offset: offset, chance: chance}
	if before.Len() <= gridRadius {
		steps, at := &w.moves[min(q.alertAge, runningRounds-1)], gridCentre+gridStep(before)
		total := float32(q.now[at]**steps.at(Hex{})) + 1e-6
		for _, step := range w.longSteps {
			flow := float32(q.now[at-gridStep(step)] * *steps.at(step))
			if total += flow; flow > found.running {
				found.running, found.step = flow, step
			}
		}
		found.running *= chance / total
	}
	q.likely = append(q.likely, found)
}

// carryOn is for a round in which it was neither found nor hit. It reports whether anything changed.
func (t *chaser) carryOn(q *quarry) (changed bool) {
	running, inside := q.alertAge < runningRounds, q.inside
	if changed = q.exclude(&t.evidence); changed {
		inside = t.canvas.sum(q.next, q.nextSpan)
		t.ways.learn(q, inside+q.outside)
	}
	q.inside, q.likely = inside, q.likely[:0]
	if q.alertAge+1 < runningRounds-1 {
		from, to := rowsWithin(q.nextSpan)
		least := likelyChance * q.total()
		for i, weight := range q.next[from:to] {
			if weight >= least {
				q.noteLikely(gridOffset(from+i), gridOffset(from+i), weight/q.total(), &t.ways)
			}
		}
	}
	if q.alertAge++; running || changed {
		*q.now, q.reach = *q.next, q.nextSpan
	}
	return running || changed
}

// forecast works out next from now, by the enemy's ways.
func (t *chaser) forecast(q *quarry) {
	const leak = 0.02 // the chance that it does something unforeseen
	if q.alertAge >= runningRounds {
		q.outside += float32(leak * q.total())
		return
	}
	onward, total := t.ways.onward(q.alertAge), q.total()
	t.scratch = *q.now
	for _, p := range q.likely {
		*t.scratch.at(p.offset) -= float32(p.running * onward * total)
	}
	q.nextSpan = min(q.reach+nearRadius, gridRadius)
	t.canvas.convolve(q.next, &t.scratch, &t.ways.moves[q.alertAge], q.nextSpan)
	for _, p := range q.likely {
		if to := p.offset.Add(p.step); to.Len() <= gridRadius {
			*q.next.at(to) += float32(p.running * onward * total)
		}
	}
	if q.reach+nearRadius > gridRadius {
		q.next.keepOnly(area{Hex{}, gridRadius}, gridRadius)
		q.inside = t.canvas.sum(q.next, gridRadius)
	}
	q.outside = max(total-q.inside, leak*total)
	if t.keepInField(q, q.next, q.nextSpan) { // a bot does not aim off the field, so the other steps gain
		mass := q.mass()
		q.inside = max(t.canvas.sum(q.next, q.nextSpan), 1e-6)
		q.outside = q.inside * (1 - mass) / max(mass, 1e-6)
	}
}

// keepInField reports whether the field's edge cuts the grid.
func (t *chaser) keepInField(q *quarry, g *grid, radius int) bool {
	cut := q.anchor.Len()+radius > t.rules.FieldRadius
	if cut {
		g.keepOnly(q.local(area{Hex{}, t.rules.FieldRadius}), radius)
	}
	return cut
}

func (t *chaser) appraise(q *quarry) {
	t.canvas.convolve(&t.scratch, q.next, &t.radar, q.nextSpan)
	q.scanChance = t.scratch.largest(q.nextSpan) / q.total()
	t.canvas.convolve(&t.scratch, q.next, &t.blast, q.nextSpan)
	q.shotChance = t.scratch.largest(q.nextSpan) / q.total()
}
