package tyckiting

import (
	"math/bits"
	"slices"

	game "github.com/salvo/salvo/env/tyckiting"
)

// tracker keeps at most one contact for each living enemy.
type tracker struct {
	rules    *game.Rules
	survey   survey
	habits   habits
	contacts []contact // those beyond its length keep their buffers
	blast    []game.Hex
	chances  tally
	standing tally
	hp       []int // an estimate for each enemy, times certain
}

func newTracker(rules *game.Rules, field grid) tracker {
	t := tracker{
		rules: rules, survey: newSurvey(field, rules.Asteroids > 0), habits: newHabits(min(rules.Move, 2*field.radius)),
		contacts: make([]contact, rules.Bots), blast: stepsOf(min(rules.Cannon, 2*field.radius)), chances: newTally(field), standing: newTally(field), hp: make([]int, rules.Bots),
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
	} else {
		c.spots = slices.DeleteFunc(c.spots, func(s spot) bool { return s.cell != cell })
		t.learn(c, certain/256)
	}
	c.spots = append(c.spots[:0], spot{cell: cell, chance: certain})
	c.last, c.reach, c.age, c.exact, c.alarm, c.found = cell, 0, 0, true, now, true
}

// learn passes on how likely it is that the contact stood still, now that its
// spots have been narrowed down. Elsewhere is the chance left outside them.
func (t *tracker) learn(c *contact, elsewhere int) {
	stood := 0
	for _, s := range c.spots {
		stood += s.stood
	}
	if !c.fresh && c.age <= 3 {
		t.habits.learnStanding(c.alarm, min(certain*stood/max(c.total()+elsewhere, 1), certain))
	}
}

// matchHit narrows the victim down to the cells that just these shots covered.
func (t *tracker) matchHit(r *report, enemy int, shots volley) {
	c := t.victim(r, enemy, shots)
	if c == nil {
		c = t.add()
		for _, offset := range t.blast {
			if cell := r.shots[bits.TrailingZeros64(uint64(shots))].Add(offset); t.survey.passable(cell) {
				c.spots = append(c.spots, spot{cell: cell, chance: 1})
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
	t.learn(c, 0)
	total := c.total()
	for i := range c.spots {
		c.spots[i].chance = c.spots[i].chance * certain / total
	}
	c.centre()
	c.age, c.exact, c.found = 0, false, true
}

// ruleOut removes the spots that were observed or shelled in vain, and reports
// whether the contact is still worth keeping.
func (t *tracker) ruleOut(c *contact, r *report) bool {
	const patience = 30
	elsewhere := certain - c.total()
	c.spots = slices.DeleteFunc(c.spots, func(s spot) bool { return r.covers(s.cell) || r.shotsOn(s.cell) != 0 })
	left := c.total()
	if left+elsewhere < certain*9/10 {
		t.learn(c, elsewhere)
	}
	for i := range c.spots {
		c.spots[i].chance = c.spots[i].chance * certain / max(left+elsewhere, 1)
	}
	searched := slices.ContainsFunc(r.observed, func(d disc) bool { return d.centre.Dist(c.last) <= max(d.radius-c.reach, 0) })
	c.exact, c.alarm = false, c.alarm.faded()
	if left <= elsewhere {
		return !searched && c.age < patience
	}
	c.centre()
	return c.age < patience
}

// predict spreads an alarmed bot over its moves. A calm one mostly stays, so
// its spots only fade.
func (t *tracker) predict(c *contact) {
	c.fresh = false
	if c.alarm == calm {
		for i := range c.spots {
			left := c.spots[i].chance * t.habits.standing(calm) / certain
			c.spots[i].chance, c.spots[i].stood = left, left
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
		t.standing.add(s.cell, s.chance*t.habits.standing(c.alarm))
	}
	c.spots, c.reach = c.spots[:0], c.reach+t.rules.Move
	share := (certain << 24) / total
	for _, cell := range t.chances.cells {
		if chance := t.chances.at(cell) * share >> 24; chance >= certain/256 && len(c.spots) < mostSpots {
			c.spots = append(c.spots, spot{cell, chance, t.standing.at(cell) * share >> 24})
		}
	}
	t.chances.reset()
	t.standing.reset()
}

// add returns a blank contact, in place of the oldest if there is no room.
func (t *tracker) add() *contact {
	if len(t.contacts) == cap(t.contacts) {
		t.drop(t.oldest())
	}
	t.contacts = t.contacts[:len(t.contacts)+1]
	c := &t.contacts[len(t.contacts)-1]
	*c = contact{spots: c.spots[:0], enemy: anyone, fresh: true}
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
