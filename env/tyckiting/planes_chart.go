package tyckiting

// cellMarks has the bit of each plane that the last round lit at a cell.
type cellMarks uint16

const (
	markedObserved cellMarks = 1<<planeSight | 1<<planeRadar
	markedShelled  cellMarks = 1<<planeHit | 1<<planeMiss
	markedContact  cellMarks = 1<<planeSighting | 1<<planeEcho
)

// chart is the memory of the planes encoding. Its slices of cells are indexed by
// Rules.gridIndex, and are 0 outside the field.
type chart struct {
	rules *Rules
	cells []Hex // of the field, row by row
	sums  discSums

	// The last round.
	marks      []cellMarks
	blasts     []uint64 // for each cell, the own bots whose shots covered it
	hitBy      []uint64 // for each enemy, the own bots that hit it
	contacts   []Hex    // the cells of sightings and echoes
	found      []float32
	foundTotal float32

	hits     []int     // on each enemy so far
	observed []int32   // the round in which a cell was last in sight or on radar
	trail    []float32 // earlier contacts, fading
	asteroid []float32 // the chance of one; 1 only when it is certain

	// After the enemy's next move.
	enemies   []float32 // how many to expect
	shotWorth []float32
	scanWorth []float32
	moveShare []float32 // the part of a cell's enemies that goes to each cell in reach
}

func newChart(rules *Rules) *chart {
	size := rules.side() * rules.side()
	plane := func() []float32 { return make([]float32, size) }
	c := &chart{
		rules: rules, sums: newDiscSums(rules), marks: make([]cellMarks, size), blasts: make([]uint64, size),
		hitBy: make([]uint64, rules.Bots), contacts: make([]Hex, 0, rules.Bots+rules.Asteroids), found: plane(),
		hits: make([]int, rules.Bots), observed: make([]int32, size), trail: plane(), asteroid: plane(),
		enemies: plane(), shotWorth: plane(), scanWorth: plane(), moveShare: plane(),
	}
	rules.eachWithin(Hex{}, rules.FieldRadius, func(i int) {
		c.cells = append(c.cells, Hex{i%rules.side() - rules.FieldRadius, i/rules.side() - rules.FieldRadius})
		c.found[i] = 1
	})
	c.sums.load(c.found)
	c.sums.addTo(c.moveShare, rules.Move)
	c.eachCell(func(i int) { c.moveShare[i] = (1 - standingChance) / c.moveShare[i] })
	return c
}

// eachWithin visits the grid index of each of the field's cells within a radius.
func (r *Rules) eachWithin(centre Hex, radius int, visit func(index int)) {
	for y := max(centre.Y-radius, -r.FieldRadius); y <= min(centre.Y+radius, r.FieldRadius); y++ {
		dy, row := y-centre.Y, r.gridIndex(Hex{0, y})
		first := max(centre.X-radius-min(dy, 0), -r.FieldRadius-min(y, 0))
		last := min(centre.X+radius-max(dy, 0), r.FieldRadius-max(y, 0))
		for index := row + first; index <= row+last; index++ {
			visit(index)
		}
	}
}

func (c *chart) eachCell(visit func(index int)) {
	c.rules.eachWithin(Hex{}, c.rules.FieldRadius, visit)
}

func (c *chart) reset() {
	clear(c.marks)
	clear(c.hits)
	clear(c.trail)
	c.contacts = c.contacts[:0]
	cells := float32(len(c.cells))
	c.eachCell(func(i int) {
		c.observed[i], c.enemies[i], c.asteroid[i] = -oldestAge, float32(c.rules.Bots)/cells, float32(c.rules.Asteroids)/cells
	})
}

// update reads a round that the team began with these bots and orders.
func (c *chart) update(view *View, before []Bot, orders Orders) {
	c.fadeTrail()
	clear(c.marks)
	clear(c.blasts)
	clear(c.hitBy)
	c.markEvents(view)
	for unit, bot := range view.Bots {
		if before[unit].HP > 0 {
			c.markBot(unit, bot, orders, view.Round)
		}
	}
	c.locateEnemies(view)
	c.predictEnemies()
}

func (c *chart) fadeTrail() {
	const faintest = 1.0 / 16
	for i, left := range c.trail {
		if left > faintest {
			c.trail[i] = left / 2
		} else {
			c.trail[i] = 0
		}
	}
	for _, cell := range c.contacts {
		c.trail[c.rules.gridIndex(cell)] = 1
	}
	c.contacts = c.contacts[:0]
}

func (c *chart) markEvents(view *View) {
	size := c.rules.Bots
	for _, event := range view.Events {
		switch event.Kind {
		case EventHit:
			if event.Bot/size != view.Seat {
				c.hitBy[event.Bot%size] |= 1 << (event.Source % size)
				c.hits[event.Bot%size]++
			}
		case EventSee:
			c.markContact(event.Pos, planeSighting)
		case EventRadarEcho:
			c.markContact(event.Pos, planeEcho)
		}
	}
}

func (c *chart) markContact(cell Hex, plane int) {
	marks := &c.marks[c.rules.gridIndex(cell)]
	if *marks&markedContact == 0 {
		c.contacts = append(c.contacts, cell)
	}
	*marks |= 1 << plane
}

func (c *chart) markBot(unit int, bot Bot, orders Orders, round int) {
	observe := func(centre Hex, radius, plane int) {
		c.rules.eachWithin(centre, radius, func(i int) {
			c.marks[i] |= 1 << plane
			c.observed[i] = int32(round)
		})
	}
	observe(bot.Pos, c.rules.See, planeSight)
	order, ordered := orders.firstOf(bot.ID)
	switch {
	case !ordered || !c.rules.inField(order.Pos):
	case order.Kind == Radar:
		observe(order.Pos, c.rules.Radar, planeRadar)
	case order.Kind == Cannon:
		outcome := cellMarks(1 << planeMiss)
		for _, shooters := range c.hitBy {
			if shooters>>unit&1 != 0 {
				outcome = 1 << planeHit
			}
		}
		c.rules.eachWithin(order.Pos, c.rules.Cannon, func(i int) {
			c.marks[i] |= outcome
			c.blasts[i] |= 1 << unit
		})
	}
}
