package tyckiting

import (
	"slices"

	game "github.com/salvo/salvo/env/tyckiting"
)

// spot is a cell with the chance that an enemy is on it.
type spot struct {
	cell   game.Hex
	chance int
}

const (
	mostSpots = 96
	anyone    = -1
)

// contact is an enemy bot that the hunter has some trace of.
type contact struct {
	// spots is where it is once a round has been read, and where it will be once
	// its move has been predicted. What their chances leave is "nearby".
	spots []spot
	last  game.Hex // the middle of where it was last found
	reach int      // how far from last it may be, if it only moved when alarmed
	age   int      // rounds since it was found
	exact bool     // it was found on last itself
	alarm alarm
	enemy int // its index in its team, or anyone until a hit tells

	found bool // in the round being read
}

func (c *contact) chanceAt(cell game.Hex) int {
	for _, s := range c.spots {
		if s.cell == cell {
			return s.chance
		}
	}
	return 0
}

// tracker keeps at most one contact for each living enemy.
type tracker struct {
	rules    *game.Rules
	survey   survey
	habits   habits
	contacts []contact // those beyond its length keep their buffers
	blast    []game.Hex
	chances  tally
	hp       []int // an estimate for each enemy, times certain
}

func newTracker(rules *game.Rules, field grid) tracker {
	t := tracker{
		rules: rules, survey: newSurvey(field, rules.Asteroids > 0), habits: newHabits(min(rules.Move, 2*field.radius)),
		contacts: make([]contact, rules.Bots), blast: stepsOf(min(rules.Cannon, 2*field.radius)), chances: newTally(field), hp: make([]int, rules.Bots),
	}
	for i := range t.contacts {
		t.contacts[i].spots = make([]spot, 0, mostSpots)
	}
	return t
}

func (t *tracker) reset() {
	t.survey.reset()
	t.habits.reset()
	t.contacts = t.contacts[:0]
	for enemy := range t.hp {
		t.hp[enemy] = t.rules.StartHP * certain
	}
}

// update reads a round, and predicts where each contact will be after the next.
func (t *tracker) update(r *report, alive []bool) {
	t.survey.sift(r, func(cell game.Hex) bool {
		return slices.ContainsFunc(t.contacts, func(c contact) bool { return c.chanceAt(cell) > 0 })
	})
	for _, cell := range r.sightings {
		r.echoes = addNew(r.echoes, cell)
	}
	for i := range t.contacts {
		t.contacts[i].found = false
		t.contacts[i].age++
	}
	t.matchEchoes(r.echoes)
	for enemy, shots := range r.hitBy {
		if shots != 0 {
			t.matchHit(r, enemy, shots)
		}
	}
	for i := len(t.contacts) - 1; i >= 0; i-- {
		c := &t.contacts[i]
		if c.enemy != anyone && !alive[c.enemy] || !c.found && !t.ruleOut(c, r) {
			t.drop(i)
		}
	}
	for len(t.contacts) > count(alive) {
		t.drop(t.oldest())
	}
	for i := range t.contacts {
		t.predict(&t.contacts[i])
	}
}

func count(flags []bool) (n int) {
	for _, set := range flags {
		if set {
			n++
		}
	}
	return n
}

// matchEchoes pairs echoes and contacts, the likeliest pair first. It reorders
// the echoes.
func (t *tracker) matchEchoes(echoes []game.Hex) {
	for ; len(echoes) > 0; echoes = echoes[1:] {
		var best *contact
		most, first := 0, 0
		for e, cell := range echoes {
			for i := range t.contacts {
				if fit := t.fit(&t.contacts[i], cell); fit > most {
					best, most, first = &t.contacts[i], fit, e
				}
			}
		}
		echoes[0], echoes[first] = echoes[first], echoes[0]
		if best == nil {
			best = t.add()
		}
		t.pin(best, echoes[0], detected)
	}
}

func (t *tracker) fit(c *contact, cell game.Hex) int {
	if c.found || cell.Dist(c.last) > c.reach+min(c.age-1, 2)*t.rules.Move {
		return 0
	}
	return 1 + c.chanceAt(cell)
}

func (t *tracker) pin(c *contact, cell game.Hex, now alarm) {
	if c.exact && c.age == 1 {
		t.habits.learn(c.alarm, cell.Sub(c.last))
	} else if c.alarm == calm && len(c.spots) > 0 {
		t.learnCalm(c, cell)
	}
	c.spots = append(c.spots[:0], spot{cell, certain})
	c.last, c.reach, c.age, c.exact, c.alarm, c.found = cell, 0, 0, true, now, true
}

// learnCalm notes whether a bot that nothing alarmed stayed where it had gone.
func (t *tracker) learnCalm(c *contact, cell game.Hex) {
	steps := t.habits.steps
	if c.chanceAt(cell) > 0 {
		t.habits.learn(calm, steps[0])
	} else {
		t.habits.learn(calm, steps[len(steps)-1])
	}
}

// matchHit narrows the victim down to the cells that just these shots covered.
func (t *tracker) matchHit(r *report, enemy int, shots volley) {
	c := t.victim(r, enemy, shots)
	if c == nil {
		c = t.add()
		for i, shot := range r.shots {
			for _, offset := range t.blast {
				if cell := shot.Add(offset); shots&-shots == 1<<i && t.survey.passable(cell) {
					c.spots = append(c.spots, spot{cell, 1})
				}
			}
		}
	}
	if !c.found {
		c.spots = slices.DeleteFunc(c.spots, func(s spot) bool { return r.shotsOn(s.cell) != shots || r.covers(s.cell) })
		if len(c.spots) == 0 {
			return
		}
		t.settle(c)
	}
	for i := range t.contacts {
		if t.contacts[i].enemy == enemy {
			t.contacts[i].enemy = anyone
		}
	}
	c.enemy, c.alarm = enemy, damaged
	for _, s := range c.spots {
		for _, shot := range r.shots {
			t.hp[enemy] -= s.chance * damageAt(t.rules, s.cell, shot)
		}
	}
}

func damageAt(rules *game.Rules, cell, shot game.Hex) int {
	return max(rules.Cannon+1-cell.Dist(shot), 0)
}

// victim is the contact that best explains the hits on an enemy, or nil.
func (t *tracker) victim(r *report, enemy int, shots volley) (best *contact) {
	most := 0
	for i := range t.contacts {
		c, fit := &t.contacts[i], 0
		for _, s := range c.spots {
			if r.shotsOn(s.cell) == shots && (c.found || !r.covers(s.cell)) {
				fit += s.chance
			}
		}
		if c.enemy == enemy {
			fit *= 8
		}
		if claimed := c.found && c.alarm == damaged; fit > most && !claimed {
			best, most = c, fit
		}
	}
	return best
}

// settle makes a contact's remaining spots the whole truth about it.
func (t *tracker) settle(c *contact) {
	if len(c.spots) == 1 {
		t.pin(c, c.spots[0].cell, damaged)
		return
	}
	total := 0
	for _, s := range c.spots {
		total += s.chance
	}
	for i := range c.spots {
		c.spots[i].chance = c.spots[i].chance * certain / total
	}
	c.centre()
	c.age, c.exact, c.found = 0, false, true
}

// centre puts last on the spot that is nearest to all the others.
func (c *contact) centre() {
	var sum game.Hex
	for _, s := range c.spots {
		sum = sum.Add(s.cell)
	}
	n := len(c.spots)
	off := func(cell game.Hex) int { return sum.Dist(game.Hex{X: cell.X * n, Y: cell.Y * n}) }
	c.last, c.reach = c.spots[0].cell, 0
	for _, s := range c.spots {
		if off(s.cell) < off(c.last) {
			c.last = s.cell
		}
	}
	for _, s := range c.spots {
		c.reach = max(c.reach, s.cell.Dist(c.last))
	}
}

// ruleOut removes the spots that were observed or shelled in vain, and reports
// whether the contact is still worth keeping.
func (t *tracker) ruleOut(c *contact, r *report) bool {
	left := certain
	c.spots = slices.DeleteFunc(c.spots, func(s spot) bool {
		empty := r.covers(s.cell) || r.shotsOn(s.cell) != 0
		if empty {
			left -= s.chance
		}
		return empty
	})
	for i := range c.spots {
		c.spots[i].chance = c.spots[i].chance * certain / max(left, 1)
	}
	c.alarm = calm
	searched := slices.ContainsFunc(r.observed, func(d disc) bool { return d.centre.Dist(c.last) <= max(d.radius-c.reach, 0) })
	const patience = 30
	return !searched && c.age < patience
}

// predict spreads an alarmed bot over its moves. A calm one mostly stays, so
// its spots only fade.
func (t *tracker) predict(c *contact) {
	if c.alarm == calm {
		for i := range c.spots {
			c.spots[i].chance = c.spots[i].chance * t.habits.standing(calm) / certain
		}
		return
	}
	total := 1
	for _, s := range c.spots {
		for i, step := range t.habits.steps {
			if cell := s.cell.Add(step); t.survey.passable(cell) {
				chance := s.chance * t.habits.chances[c.alarm][i]
				t.chances.add(cell, chance)
				total += chance
			}
		}
	}
	c.spots, c.reach = c.spots[:0], c.reach+t.rules.Move
	share := (certain << 24) / total
	for _, cell := range t.chances.cells {
		if chance := t.chances.at(cell) * share >> 24; chance >= certain/256 && len(c.spots) < mostSpots {
			c.spots = append(c.spots, spot{cell, chance})
		}
	}
	t.chances.reset()
}

// add returns a blank contact, in place of the oldest if there is no room.
func (t *tracker) add() *contact {
	if len(t.contacts) == cap(t.contacts) {
		t.drop(t.oldest())
	}
	t.contacts = t.contacts[:len(t.contacts)+1]
	c := &t.contacts[len(t.contacts)-1]
	*c = contact{spots: c.spots[:0], enemy: anyone, alarm: detected}
	return c
}

func (t *tracker) drop(i int) {
	last := len(t.contacts) - 1
	t.contacts[i], t.contacts[last] = t.contacts[last], t.contacts[i]
	t.contacts = t.contacts[:last]
}

func (t *tracker) oldest() (oldest int) {
	for i := range t.contacts {
		if t.contacts[i].age > t.contacts[oldest].age {
			oldest = i
		}
	}
	return oldest
}
