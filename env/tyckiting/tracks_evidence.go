package tyckiting

import "math/bits"

// enemySet has one bit for each enemy bot, by its place in its team.
type enemySet uint64

const unknownEnemy = -1

func (s enemySet) has(enemy int) bool { return enemy != unknownEnemy && s>>enemy&1 == 1 }

// sole returns the set's only member, if it has exactly one.
func (s enemySet) sole() int {
	if bits.OnesCount64(uint64(s)) != 1 {
		return unknownEnemy
	}
	return bits.TrailingZeros64(uint64(s))
}

// terrain is what a team has worked out about a cell, as echoes do not tell a
// bot from an asteroid.
type terrain uint8

const (
	unscanned terrain = iota
	openSpace         // was seen empty, or holding a bot
	suspect           // has given an echo on every scan
	shotAt            // a suspect that a shot missed: a rock if it echoes again
	rock
)

// evidence is one round's events, arranged by what they say about the enemy.
type evidence struct {
	rules   *Rules
	terrain []terrain // kept from round to round; nil without asteroids
	scans   []area    // where every enemy was found
	shots   []shotResult
	fixes   []fix
	rocks   []Hex
	victims enemySet // all who were hit
	dead    enemySet // all who have died, this round included
}

type shotResult struct {
	area
	bot     int
	victims enemySet
}

// fix is an echo or a sighting that may be an enemy.
type fix struct {
	cell    Hex
	may     enemySet // who it can be
	seen    bool
	ground  terrain // openSpace or suspect
	claimed bool
}

const mostFixes = 32

func newEvidence(rules *Rules) evidence {
	e := evidence{
		rules: rules,
		scans: make([]area, 0, 2*rules.Bots), shots: make([]shotResult, 0, rules.Bots),
		fixes: make([]fix, 0, mostFixes), rocks: make([]Hex, 0, mostFixes),
	}
	if rules.Asteroids > 0 {
		e.terrain = make([]terrain, rules.side()*rules.side())
	}
	return e
}

func (e *evidence) reset() {
	clear(e.terrain)
	e.dead = 0
}

func (e *evidence) terrainAt(cell Hex) terrain {
	if e.terrain == nil {
		return openSpace
	}
	return e.terrain[e.rules.gridIndex(cell)]
}

// passable reports whether a bot can stand on a cell, as far as is known.
func (e *evidence) passable(cell Hex) bool { return e.rules.inField(cell) && e.terrainAt(cell) != rock }

// gather reads a view, given what each bot had been ordered to do.
func (e *evidence) gather(view *View, own []ownBot) {
	e.noteOrders(view, own)
	e.fixes, e.rocks, e.victims = e.fixes[:0], e.rocks[:0], 0
	for _, event := range view.Events {
		isEnemy, enemy := event.Bot/e.rules.Bots != view.Seat, event.Bot%e.rules.Bots
		switch {
		case event.Kind == EventHit && isEnemy:
			e.noteHit(event.Source%e.rules.Bots, enemy)
		case event.Kind == EventSeeAsteroid && e.rules.inField(event.Pos):
			e.rocks = append(e.rocks, event.Pos)
		case event.Kind == EventSee:
			e.addFix(fix{cell: event.Pos, may: 1 << enemy, seen: true, ground: openSpace})
		}
	}
	for _, event := range view.Events {
		if event.Kind == EventRadarEcho && e.rules.inField(event.Pos) {
			e.noteEcho(event.Pos)
		}
	}
	e.chart()
	for enemy, alive := range view.EnemyAlive {
		if !alive {
			e.dead |= 1 << enemy
		}
	}
}

func (e *evidence) noteOrders(view *View, own []ownBot) {
	e.scans, e.shots = e.scans[:0], e.shots[:0]
	for i := range own {
		if !own[i].alive { // as the round began: a dying bot still scans and fires
			continue
		}
		e.scans = append(e.scans, area{view.Bots[i].Pos, e.rules.See})
		switch order := own[i].order; {
		case !own[i].ordered || !e.rules.inField(order.Pos):
		case order.Kind == Radar:
			e.scans = append(e.scans, area{order.Pos, e.rules.Radar})
		case order.Kind == Cannon:
			e.shots = append(e.shots, shotResult{area: area{order.Pos, e.rules.Cannon}, bot: i})
		}
	}
}

func (e *evidence) noteHit(shooter, enemy int) {
	for i := range e.shots {
		if e.shots[i].bot == shooter {
			e.shots[i].victims |= 1 << enemy
			e.victims |= 1 << enemy
		}
	}
}

func (e *evidence) noteEcho(cell Hex) {
	may := (enemySet(1)<<e.rules.Bots - 1) &^ e.dead
	wasHit := false
	for _, shot := range e.shots {
		if shot.covers(cell) {
			may, wasHit = may&shot.victims, true
		} else {
			may &^= shot.victims
		}
	}
	ground := e.terrainAt(cell)
	switch {
	case may == 0 || ground == rock || ground == shotAt && !wasHit:
		e.rocks = append(e.rocks, cell)
	case ground == openSpace || wasHit:
		e.addFix(fix{cell: cell, may: may, ground: openSpace})
	default:
		e.addFix(fix{cell: cell, may: may, ground: suspect})
	}
}

// addFix drops repeats, as every radar and viewer reports on its own.
func (e *evidence) addFix(found fix) {
	for _, known := range e.fixes {
		if known.cell == found.cell && (!found.seen || known.may == found.may) {
			return
		}
	}
	if len(e.fixes) < mostFixes && e.rules.inField(found.cell) {
		e.fixes = append(e.fixes, found)
	}
}

// chart redraws the terrain wherever it was scanned, which also undoes a wrong
// guess, and notes the suspects that a shot has missed.
func (e *evidence) chart() {
	if e.terrain == nil {
		return
	}
	for _, shot := range e.shots {
		for _, offset := range nearOffsets[:discSize(min(shot.radius, nearRadius))] {
			if cell := shot.centre.Add(offset); shot.victims == 0 && e.rules.inField(cell) && e.terrainAt(cell) == suspect {
				e.terrain[e.rules.gridIndex(cell)] = shotAt
			}
		}
	}
	for _, scan := range e.scans {
		fillArea(e.rules, e.terrain, scan, openSpace)
	}
	for _, found := range e.fixes {
		e.terrain[e.rules.gridIndex(found.cell)] = found.ground
	}
	for _, cell := range e.rocks {
		e.terrain[e.rules.gridIndex(cell)] = rock
	}
}

// allows reports whether an enemy that gave no fix can be on a cell.
func (e *evidence) allows(cell Hex, enemy int) bool {
	for _, shot := range e.shots {
		if shot.covers(cell) != shot.victims.has(enemy) {
			return false
		}
	}
	for _, scan := range e.scans {
		if scan.covers(cell) {
			return false
		}
	}
	return true
}
