package tyckiting

import "slices"

// The chart keeps one density for all enemies together. Each round it sets
// aside the enemies that were found, empties the cells that were searched,
// scales the rest to the number still at large, and spreads all by a move.
//
// Products that feed a sum are wrapped in a conversion, which forbids a fused
// multiply-add and so keeps the bits the same on every processor.

const (
	standingChance = 0.3  // that an enemy does not try to move
	leastDensity   = 1e-5 // keeps a surprise from dividing by 0
	widestAim      = 3    // the largest blast that shotWorth looks at
)

func (c *chart) locateEnemies(view *View) {
	clear(c.found)
	c.foundTotal = 0
	c.weighAsteroids(view)
	for _, cell := range c.contacts {
		c.locateContact(cell, view)
	}
	var atLarge float32
	for enemy, alive := range view.EnemyAlive {
		if alive {
			atLarge++
			c.locateVictim(c.hitBy[enemy])
		}
	}
	var rest float32
	c.eachCell(func(i int) {
		if c.marks[i]&(markedObserved|markedShelled) != 0 {
			c.enemies[i] = 0
		} else {
			c.enemies[i] += leastDensity
			rest += c.enemies[i]
		}
	})
	scale := max(atLarge-c.foundTotal, 0) / max(rest, leastDensity)
	for i, found := range c.found {
		c.enemies[i] = float32(c.enemies[i]*scale) + found
	}
}

// weighAsteroids updates each observed cell's chance of holding an asteroid.
func (c *chart) weighAsteroids(view *View) {
	if c.rules.Asteroids == 0 {
		return
	}
	const mostInDoubt = 0.99
	for i, marks := range c.marks {
		switch chance := c.asteroid[i]; {
		case marks&markedObserved == 0 || chance == 1:
		case marks&(1<<planeSight) != 0 || marks&(1<<planeEcho) == 0:
			c.asteroid[i] = 0
		case c.blasts[i] != 0 && !slices.Contains(c.hitBy, c.blasts[i]):
			c.asteroid[i] = 1
		default:
			c.asteroid[i] = min(chance/(chance+float32((1-chance)*(c.enemies[i]+leastDensity))), mostInDoubt)
		}
	}
	for _, event := range view.Events {
		if event.Kind == EventSeeAsteroid {
			c.asteroid[c.rules.gridIndex(event.Pos)] = 1
		}
	}
}

func (c *chart) locateContact(cell Hex, view *View) {
	i := c.rules.gridIndex(cell)
	chance := 1 - c.asteroid[i]
	for enemy, shooters := range c.hitBy {
		if shooters != 0 && shooters == c.blasts[i] && !view.EnemyAlive[enemy] {
			c.explain(cell, 1) // a dying bot still echoes
			return
		}
	}
	c.found[i] = chance
	c.foundTotal += chance
	c.explain(cell, chance)
}

// locateVictim finds an enemy on the cells that just these shots covered,
// unless a contact already shows it.
func (c *chart) locateVictim(shooters uint64) {
	if shooters == 0 || slices.ContainsFunc(c.contacts, func(cell Hex) bool {
		i := c.rules.gridIndex(cell)
		return c.blasts[i] == shooters && c.found[i] > 0
	}) {
		return
	}
	weight := func(cell Hex) float32 {
		if i := c.rules.gridIndex(cell); c.blasts[i] == shooters && c.marks[i]&markedObserved == 0 {
			return c.enemies[i] + leastDensity
		}
		return 0
	}
	var total, most float32
	var likeliest Hex
	for _, cell := range c.cells {
		w := weight(cell)
		if total += w; w > most {
			likeliest, most = cell, w
		}
	}
	if total == 0 {
		return
	}
	for _, cell := range c.cells {
		if w := weight(cell); w > 0 {
			c.found[c.rules.gridIndex(cell)] += w / total
		}
	}
	c.foundTotal++
	c.explain(likeliest, 1)
}

// explain thins the density around an enemy that was found: the more there was,
// the likelier that it stood for this very enemy.
func (c *chart) explain(cell Hex, chance float32) {
	var near float32
	c.rules.eachWithin(cell, 2*c.rules.Move, func(i int) { near += c.enemies[i] })
	kept := 1 - float32(chance*min(near, 1/max(near, 1)))
	c.rules.eachWithin(cell, 2*c.rules.Move, func(i int) { c.enemies[i] *= kept })
}

func (c *chart) predictEnemies() {
	moving := c.found // which has served its purpose
	for i, density := range c.enemies {
		moving[i], c.enemies[i] = density*c.moveShare[i], density*standingChance
	}
	c.sums.load(moving)
	c.sums.addTo(c.enemies, c.rules.Move)

	c.sums.load(c.enemies)
	clear(c.scanWorth)
	c.sums.addTo(c.scanWorth, c.rules.Radar)
	copy(c.shotWorth, c.enemies)
	for radius := 1; radius <= min(c.rules.Cannon, widestAim); radius++ {
		c.sums.addTo(c.shotWorth, radius)
	}
}

// discSums adds up a plane over the disc around every cell, at the cost of one
// subtraction for each of the disc's rows.
type discSums struct {
	radius int // of the field
	side   int
	margin int
	// running holds, for each row, the sums of its cells before each column, with
	// a margin on both sides so that no disc reaches past it.
	running []float32
}

func newDiscSums(rules *Rules) discSums {
	s := discSums{radius: rules.FieldRadius, side: rules.side()}
	s.margin = min(max(rules.Move, rules.Radar, widestAim), 2*s.radius)
	s.running = make([]float32, s.side*s.width())
	return s
}

func (s *discSums) width() int { return s.side + 2*s.margin + 1 }

// load takes a plane without negative values, so that no sum is negative either.
func (s *discSums) load(plane []float32) {
	for y := range s.side {
		running := s.running[y*s.width():][s.margin+1 : s.width()]
		var sum float32
		for x, value := range plane[y*s.side:][:s.side] {
			sum += value
			running[x] = sum
		}
		for x := s.side; x < len(running); x++ {
			running[x] = sum
		}
	}
}

func (s *discSums) addTo(plane []float32, radius int) {
	radius = min(radius, s.margin)
	for y := range s.side {
		first, end := max(s.radius-y, 0), min(3*s.radius+1-y, s.side)
		sums := plane[y*s.side:][first:end]
		for dy := max(-radius, -y); dy <= min(radius, s.side-1-y); dy++ {
			start := (y+dy)*s.width() + s.margin + first
			before, through := s.running[start-radius-min(dy, 0):][:len(sums)], s.running[start+radius-max(dy, 0)+1:][:len(sums)]
			for x := range sums {
				sums[x] += through[x] - before[x]
			}
		}
	}
}
