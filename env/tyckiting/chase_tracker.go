package tyckiting

import (
	"cmp"
	"slices"
)

const mostQuarries = 6

// chaser is a team's memory for the chase encoding. It is built from views and own orders.
type chaser struct {
	rules    *Rules
	own      []ownBot
	evidence evidence
	search   searchMap
	habits   habits // of which only the enemy's fire is learned
	ways     ways
	quarries []*quarry // the most promising first
	spare    []*quarry
	enemyHP  []float32 // estimates; 0 for the dead
	enemies  int       // alive

	blast, radar stencil
	canvas       canvas
	scratch      grid
}

func newChaser(rules *Rules) chaser {
	t := chaser{
		rules: rules, own: make([]ownBot, rules.Bots), enemyHP: make([]float32, rules.Bots),
		evidence: newEvidence(rules), search: newSearchMap(rules), quarries: make([]*quarry, 0, mostQuarries),
		radar: newStencil(rules.Radar, func(Hex) float32 { return 1 }),
		// A hit also tells where the enemy is, which favours two grazes over one direct hit.
		blast: newStencil(rules.Cannon, func(offset Hex) float32 {
			return (float32(rules.Cannon+1-offset.Len()) + 0.25) / (float32(rules.Cannon+1) + 0.25)
		}),
	}
	for range mostQuarries {
		t.spare = append(t.spare, &quarry{likely: make([]place, 0, mostLikely)})
	}
	return t
}

func (t *chaser) reset() {
	t.evidence.reset()
	t.search.reset()
	t.habits, t.ways, t.enemies = habits{}, newWays(t.rules), t.rules.Bots
	t.quarries, t.spare = t.quarries[:0], append(t.spare, t.quarries...)
	for i := range t.own {
		t.own[i], t.enemyHP[i] = ownBot{alive: true, damageAge: longAgo, exposedAge: longAgo}, float32(t.rules.StartHP)
	}
}

// update takes in one round.
func (t *chaser) update(view *View) {
	for i := 0; view.Round == 0 && i < len(t.own); i++ {
		t.own[i].pos = view.Bots[i].Pos
	}
	t.evidence.gather(view, t.own)
	t.habits.remember(t.own, view)
	t.search.note(t.evidence.scans)
	for _, q := range t.quarries {
		q.fixAge, q.seen, q.hits = q.fixAge+1, false, 0
	}
	t.matchFixes()
	t.matchVictims()
	for _, q := range t.quarries {
		changed := q.fixAge == 0 || q.hits > 0 || t.carryOn(q)
		if q.real < 1 && (q.enemy != unknownEnemy || t.evidence.terrainAt(q.fix) == openSpace) {
			q.real = 1
		}
		if t.forecast(q); changed {
			t.appraise(q)
		}
	}
	t.prune()
}

// unlocated is the number of enemies that no quarry stands for.
func (t *chaser) unlocated() float32 {
	count := float32(t.enemies)
	for _, q := range t.quarries {
		count -= q.real
	}
	return max(count, 0)
}

// matchFixes gives each fix to the quarry that best explains it, or to a new one.
func (t *chaser) matchFixes() {
	cells := discSize(t.rules.FieldRadius)
	for range t.evidence.fixes {
		var match *quarry
		var found *fix
		best := float32(-1)
		for i := range t.evidence.fixes {
			f := &t.evidence.fixes[i]
			if f.claimed {
				continue
			}
			strangers := t.unlocated() + float32(asFloat(f.ground == suspect)*float32(t.rules.Asteroids))
			if strangers/float32(cells) > best {
				match, found, best = nil, f, strangers/float32(cells)
			}
			for _, q := range t.quarries {
				if chance := q.explains(f, cells); chance > best {
					match, found, best = q, f, chance
				}
			}
		}
		if found.claimed = true; match == nil {
			match = t.open(found)
		}
		if match != nil {
			t.pin(match, found)
		}
	}
}

func (q *quarry) explains(f *fix, cells int) float32 {
	switch {
	case q.fixAge == 0 || q.enemy != unknownEnemy && !f.may.has(q.enemy):
		return -1
	case q.enemy != unknownEnemy && f.may.sole() == q.enemy && f.ground == openSpace:
		return 2
	}
	return float32(q.real*q.chanceOn(f.cell, cells)) + float32(asFloat(f.cell == q.fix)*(1-q.real))
}

func (t *chaser) pin(q *quarry, f *fix) {
	if f.ground == openSpace {
		q.real = 1
		if enemy := f.may.sole(); enemy != unknownEnemy {
			q.enemy = enemy
		}
	} else if q.real < 1 && q.fixAge < longAgo && f.cell == q.fix { // an asteroid is sure to stay
		stays := float32(q.real * max(q.chanceOn(f.cell, discSize(t.rules.FieldRadius)), 0.1))
		q.real = stays / (stays + 1 - q.real)
	}
	step := f.cell.Sub(q.fix)
	if q.streak++; q.fixAge > 1 {
		q.streak, step = 1, Hex{}
	}
	q.keptCourse, q.step = step == q.step && step != Hex{}, step
	t.confine(q, area{f.cell, 0}, func(Hex) bool { return true })
	q.fix, q.fixAge, q.seen = f.cell, 0, f.seen
}

// open starts a quarry that may be anywhere. When there is no room it replaces the last that has
// no news, if that is worth less.
func (t *chaser) open(f *fix) *quarry {
	chance := float32(1)
	if f.ground == suspect {
		chance = (t.unlocated() + 0.2) / (t.unlocated() + 0.2 + float32(t.rules.Asteroids))
	}
	for i := len(t.quarries) - 1; i >= 0 && len(t.spare) == 0; i-- {
		if old := t.quarries[i]; old.fixAge > 0 && old.hits == 0 && old.real*old.mass() <= chance || old.real < 1 && chance == 1 {
			t.drop(func(q *quarry) bool { return q == old })
		}
	}
	if len(t.spare) == 0 {
		return nil
	}
	q := t.spare[len(t.spare)-1]
	t.spare, t.quarries = t.spare[:len(t.spare)-1], append(t.quarries, q)
	*q = quarry{enemy: unknownEnemy, anchor: f.cell, outside: 1, likely: q.likely[:0], fix: f.cell, fixAge: longAgo, alertAge: longAgo, real: chance}
	q.now, q.next = &q.grids[0], &q.grids[1]
	return q
}

func (t *chaser) drop(unwanted func(*quarry) bool) {
	kept := t.quarries[:0]
	for _, q := range t.quarries {
		if unwanted(q) {
			t.spare = append(t.spare, q)
		} else {
			kept = append(kept, q)
		}
	}
	t.quarries = kept
}

// matchVictims names a quarry for each enemy that was hit, and counts the damage.
func (t *chaser) matchVictims() {
	e := &t.evidence
	for enemy := range t.rules.Bots {
		if !e.victims.has(enemy) {
			continue
		}
		blast := e.shots[slices.IndexFunc(e.shots, func(shot shotResult) bool { return shot.victims.has(enemy) })].area
		allows := func(cell Hex) bool { return e.passable(cell) && e.allows(cell, enemy) }
		q := t.likeliestVictim(enemy, blast, allows)
		if q == nil {
			if q = t.open(&fix{cell: blast.centre, ground: openSpace}); q == nil {
				continue
			}
		}
		if q.enemy, q.real = enemy, 1; q.fixAge > 0 {
			t.confine(q, blast, allows)
		}
		t.countDamage(q)
	}
}

func (t *chaser) likeliestVictim(enemy int, blast area, allows func(Hex) bool) (likeliest *quarry) {
	var best float32
	for _, q := range t.quarries {
		if q.hits > 0 || q.enemy != enemy && q.enemy != unknownEnemy {
			continue
		}
		chance := 1e-3 * asFloat(q.enemy == enemy)
		if q.fixAge == 0 && blast.covers(q.fix) {
			chance += 1 + asFloat(q.enemy == enemy)
		}
		for _, offset := range cloudOffsets[:discSize(min(blast.radius, stencilRadius))] {
			if cell := blast.centre.Add(offset); q.fixAge > 0 && allows(cell) {
				chance += q.real * q.next.get(cell.Sub(q.anchor)) / q.total()
			}
		}
		if chance > best {
			likeliest, best = q, chance
		}
	}
	return likeliest
}

func (t *chaser) countDamage(q *quarry) {
	for _, shot := range t.evidence.shots {
		if !shot.victims.has(q.enemy) {
			continue
		}
		var damage float32
		for _, offset := range cloudOffsets[:discSize(q.reach)] {
			damage += float32(*q.now.at(offset) * float32(shot.radius+1-shot.centre.Dist(q.anchor.Add(offset))))
		}
		q.hits, t.enemyHP[q.enemy] = q.hits+1, max(t.enemyHP[q.enemy]-max(damage, 1), 1) // at least 1 until it is known to be dead
	}
}

// prune forgets the dead, the lost and the asteroids, and ranks the rest.
func (t *chaser) prune() {
	const lost = 0.1
	e := &t.evidence
	t.enemies = 0
	for enemy := range t.enemyHP {
		t.enemyHP[enemy] *= asFloat(!e.dead.has(enemy))
		t.enemies += int(asFloat(!e.dead.has(enemy)))
	}
	t.drop(func(q *quarry) bool {
		return e.dead.has(q.enemy) || q.real*q.mass() < lost && q.alertAge >= runningRounds || q.mass() < lost || q.real < 1 && e.terrainAt(q.fix) == rock
	})
	slices.SortStableFunc(t.quarries, func(a, b *quarry) int { return cmp.Compare(t.promise(b), t.promise(a)) })
	var named enemySet
	sure := 0
	t.drop(func(q *quarry) bool {
		surplus := q.real == 1 && (named.has(q.enemy) || sure == t.enemies)
		if !surplus && q.real == 1 {
			if sure++; q.enemy != unknownEnemy {
				named |= 1 << q.enemy
			}
		}
		return surplus
	})
}

// promise ranks targets: well placed first, and then weak.
func (t *chaser) promise(q *quarry) float32 {
	placed := q.shotChance + q.scanChance/4
	return float32(q.real*placed) * (1.5 - t.hpOf(q)/float32(2*t.rules.StartHP))
}

// hpOf is, for a quarry with no name, the mean over the living enemies that no other stands for.
func (t *chaser) hpOf(q *quarry) float32 {
	if q.enemy != unknownEnemy {
		return t.enemyHP[q.enemy]
	}
	var sum, count float32
	for enemy, hp := range t.enemyHP {
		free := asFloat(hp > 0)
		for _, other := range t.quarries {
			if other.enemy == enemy {
				free *= 1.01 - other.mass()
			}
		}
		sum, count = sum+float32(free*hp), count+free
	}
	return sum / max(count, 1e-3)
}
