package tyckiting

import "slices"

const mostContacts = 6

// tracker is a team's memory: its own bots, the enemies that it follows, their
// habits, and where it has searched. It is built from views and own orders.
type tracker struct {
	rules    *Rules
	own      []ownBot
	evidence evidence
	search   searchMap
	habits   habits
	contacts []*contact // the most promising first
	spare    []*contact
	enemyHP  []float32 // estimates; 0 for the dead
	enemies  int       // alive
}

func newTracker(rules *Rules) tracker {
	t := tracker{
		rules: rules, own: make([]ownBot, rules.Bots), enemyHP: make([]float32, rules.Bots),
		evidence: newEvidence(rules), search: newSearchMap(rules), contacts: make([]*contact, 0, mostContacts),
	}
	for range mostContacts {
		t.spare = append(t.spare, &contact{cloud: make([]chance, 0, cloudCells)})
	}
	return t
}

func (t *tracker) reset() {
	t.evidence.reset()
	t.search.reset()
	t.habits = habits{}
	t.drop(func(*contact) bool { return true })
	for i := range t.own {
		t.own[i] = ownBot{alive: true, damageAge: longAgo, exposedAge: longAgo}
		t.enemyHP[i] = float32(t.rules.StartHP)
	}
	t.enemies = t.rules.Bots
}

// update takes in one round.
func (t *tracker) update(view *View) {
	if view.Round == 0 {
		for i, bot := range view.Bots {
			t.own[i].pos = bot.Pos
		}
	}
	t.evidence.gather(view, t.own)
	t.habits.remember(t.own, view)
	t.search.note(t.evidence.scans)
	for _, c := range t.contacts {
		c.fixAge++
		c.alertAge++
		c.seen, c.hit = false, false
	}
	t.matchFixes()
	t.matchVictims()
	for _, c := range t.contacts {
		t.weigh(c)
	}
	t.prune()
	for _, c := range t.contacts {
		if c.alertAge > 1 {
			c.fade(&t.evidence, t.habits.keepsMoving.mean(usuallyKeepsMoving)/4)
			continue
		}
		steps := t.habits.steps(c, t.rules.Move)
		c.forecast(&t.evidence, &steps)
	}
}

// matchFixes gives each fix to the contact that best explains it, or to a new one.
func (t *tracker) matchFixes() {
	for {
		var bestContact *contact
		var bestFix *fix
		var best float32
		for i := range t.evidence.fixes {
			found := &t.evidence.fixes[i]
			for _, c := range t.contacts {
				if likelihood := t.likelihood(c, found); likelihood > best {
					bestContact, bestFix, best = c, found, likelihood
				}
			}
		}
		if bestFix == nil {
			break
		}
		t.follow(bestContact, bestFix)
	}
	for i := range t.evidence.fixes {
		if found := &t.evidence.fixes[i]; !found.claimed {
			if c := t.open(found.ground == suspect); c != nil {
				c.pin(found)
			}
		}
	}
}

func (t *tracker) likelihood(c *contact, found *fix) float32 {
	switch {
	case found.claimed || c.fixAge == 0:
		return 0
	case c.enemy != unknownEnemy && !found.may.has(c.enemy):
		return 0
	case c.enemy != unknownEnemy && found.may.sole() == c.enemy && found.ground == openSpace:
		return 2
	}
	likelihood := c.chanceAt(found.cell)
	if found.ground == openSpace && c.anchor().Dist(found.cell) <= c.extent.radius+t.rules.Move {
		likelihood += c.elsewhere / cloudCells
	}
	return likelihood
}

func (t *tracker) follow(c *contact, found *fix) {
	from, age, step := c.fix, c.fixAge, c.step
	learn, undisturbed := c.hasFix && (!c.suspect || from != found.cell), c.alertAge == c.fixAge
	found.claimed = true
	c.pin(found)
	switch {
	case learn && age == 1:
		t.habits.noteDodge(from, c)
		t.habits.noteCourse(step, c.step)
	case learn && undisturbed:
		t.habits.keepsMoving.add(asFloat(from.Dist(found.cell) > t.rules.Move))
	}
}

// open starts a contact. When there is no room, a sure one replaces the last
// that has no news.
func (t *tracker) open(isSuspect bool) *contact {
	for i := len(t.contacts) - 1; i >= 0 && len(t.spare) == 0; i-- {
		if old := t.contacts[i]; !isSuspect && (old.suspect || old.alertAge > 0) || old.suspect && old.alertAge > 0 {
			t.drop(func(c *contact) bool { return c == old })
		}
	}
	if len(t.spare) == 0 {
		return nil
	}
	c := t.spare[len(t.spare)-1]
	t.spare = t.spare[:len(t.spare)-1]
	*c = contact{enemy: unknownEnemy, cloud: c.cloud[:0], fixAge: longAgo, suspect: isSuspect}
	t.contacts = append(t.contacts, c)
	return c
}

func (t *tracker) drop(unwanted func(*contact) bool) {
	t.contacts = slices.DeleteFunc(t.contacts, func(c *contact) bool {
		if unwanted(c) {
			t.spare = append(t.spare, c)
			return true
		}
		return false
	})
}

// matchVictims names a contact for each enemy that was hit.
func (t *tracker) matchVictims() {
	for enemy := range t.rules.Bots {
		if !t.evidence.victims.has(enemy) {
			continue
		}
		c := t.likeliestVictim(enemy)
		if c == nil {
			c = t.open(false)
		}
		if c != nil {
			c.enemy, c.hit, c.alertAge = enemy, true, 0
		}
	}
}

func (t *tracker) likeliestVictim(enemy int) *contact {
	var likeliest *contact
	var best float32
	for _, c := range t.contacts {
		if c.enemy == enemy {
			return c
		}
		var mass float32
		for _, place := range c.cloud {
			if c.enemy == unknownEnemy && c.fixAge > 0 && t.evidence.allows(place.cell(), enemy) {
				mass += place.weight
			}
		}
		if mass > best {
			likeliest, best = c, mass
		}
	}
	return likeliest
}

// weigh brings a contact's cloud and hp in line with the round's evidence.
func (t *tracker) weigh(c *contact) {
	e := &t.evidence
	informed := c.hit
	switch {
	case c.fixAge == 0:
	case c.hit:
		first := slices.IndexFunc(e.shots, func(shot shotResult) bool { return shot.victims.has(c.enemy) })
		c.confine(e, e.shots[first].area)
	default:
		informed = c.narrow(e)
	}
	c.settle()
	c.suspect = c.enemy == unknownEnemy && e.terrainAt(c.fix) != openSpace
	if c.fixAge == 1 && informed && !c.suspect && c.elsewhere < 0.5 {
		t.habits.noteDodge(c.fix, c)
	}
	for _, shot := range e.shots {
		if !shot.victims.has(c.enemy) {
			continue
		}
		var damage float32
		for _, place := range c.cloud {
			damage += float32(place.weight * float32(shot.radius+1-shot.centre.Dist(place.cell())))
		}
		t.enemyHP[c.enemy] = max(t.enemyHP[c.enemy]-max(damage, 1), 1) // at least 1 until it is known to be dead
	}
}

// prune forgets the dead, the lost and the asteroids, and ranks the rest.
func (t *tracker) prune() {
	const lost = 0.85
	e := &t.evidence
	t.enemies = 0
	for enemy := range t.enemyHP {
		if e.dead.has(enemy) {
			t.enemyHP[enemy] = 0
		} else {
			t.enemies++
		}
	}
	t.drop(func(c *contact) bool {
		return e.dead.has(c.enemy) || c.elsewhere > lost || c.suspect && e.terrainAt(c.fix) == rock
	})
	slices.SortStableFunc(t.contacts, func(a, b *contact) int {
		return int(1000 * (t.promise(b) - t.promise(a)))
	})
	var named enemySet
	sure := 0
	t.drop(func(c *contact) bool {
		if c.suspect {
			return false
		}
		if named.has(c.enemy) || sure == t.enemies {
			return true
		}
		if sure++; c.enemy != unknownEnemy {
			named |= 1 << c.enemy
		}
		return false
	})
}

// promise ranks targets: well placed first, then weak, and bots before suspects.
func (t *tracker) promise(c *contact) float32 {
	placed := c.peak + (1-c.elsewhere)/4 + asFloat(c.hit)/4
	if c.suspect {
		placed /= 4
	}
	return placed - t.hpOf(c)/float32(2*max(t.rules.StartHP, 1))
}

// hpOf is the contact's likely hp: for an unnamed one, the mean over the living
// enemies that no other contact stands for.
func (t *tracker) hpOf(c *contact) float32 {
	if c.enemy != unknownEnemy {
		return t.enemyHP[c.enemy]
	}
	var sum, count float32
	for enemy, hp := range t.enemyHP {
		if hp > 0 && !slices.ContainsFunc(t.contacts, func(other *contact) bool { return other.enemy == enemy }) {
			sum, count = sum+hp, count+1
		}
	}
	return sum / max(count, 1)
}
