package tyckiting

import (
	"fmt"
	"reflect"
	"strings"
	"unicode"
)

// tracksRow is one bot's features, field by field. Every field is a float32
// from about -1 to 1, and offsets are given in the round's symmetry.
type tracksRow struct {
	own  ownFeatures
	mate [2]mateFeatures // the next living bots after this one
	to   [shotContacts]direction
	sharedFeatures
}

// sharedFeatures are the same for all bots of a team.
type sharedFeatures struct {
	contact [shotContacts]contactFeatures
	third   contactSummary
	team    teamFeatures
	habit   habitFeatures
}

type vector struct{ x, y float32 }

// direction points at something, and fades to nothing as that gets far.
type direction struct {
	vector
	near float32
}

type ownFeatures struct {
	botFeatures
	lowHP, seeing, damage      float32
	pos                        vector
	edge                       direction
	moved, radared, fired      float32
	step, fromFix              vector
	fixDistance, streak, wound float32
	rank, freeRank             [3]float32 // among the living bots, and the free ones
}

type botFeatures struct {
	alive, hp, exposed, damaged, exposure, atFix float32
}

type mateFeatures struct {
	botFeatures
	at direction
}

type contactSummary struct {
	present, mass, peak, alert, suspect, hp float32
}

type contactFeatures struct {
	contactSummary
	fixed, seen, hit, freshness, streak float32
	lowHP, named, edge                  float32
	stayed, shortStep                   float32
	step                                vector
	shot                                [nearCells]float32 // expected damage to it, less that to our own bots
}

type teamFeatures struct {
	round, ending, alone, free     float32
	hp, enemyHP, lead, weakest     float32
	enemies, lastEnemy, unlocated  float32
	fieldSize, asteroids, together float32
}

type habitFeatures struct {
	dodge                    [stepKinds]float32
	dodgesSeen               float32
	keepsCourse, keepsMoving float32
	punishes                 [stepKinds]float32
	staysSeen, movesSeen     float32
	trails                   [2]float32
	follows                  float32
}

// tracksFeatureNames reads the names off the row's type, so that they cannot
// drift from the values.
var tracksFeatureNames = fieldNames(reflect.TypeFor[tracksRow](), "")

func fieldNames(t reflect.Type, name string) []string {
	var names []string
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			inner := name
			if !field.Anonymous {
				inner = strings.TrimPrefix(name+"_"+snakeCase(field.Name), "_")
			}
			names = append(names, fieldNames(field.Type, inner)...)
		}
	case reflect.Array:
		for i := range t.Len() {
			names = append(names, fieldNames(t.Elem(), fmt.Sprint(name, i))...)
		}
	default:
		names = []string{name}
	}
	return names
}

func snakeCase(name string) string {
	var out strings.Builder
	for i, letter := range name {
		if unicode.IsUpper(letter) && !unicode.IsUpper(rune(name[i-1])) {
			out.WriteByte('_')
		}
		out.WriteRune(unicode.ToLower(letter))
	}
	return out.String()
}

func fraction(part, whole int) float32 { return float32(part) / float32(max(whole, 1)) }

func capped(value, limit int) float32 { return fraction(min(value, limit), limit) }

// recency is 1 for now, and fades to 0.
func recency(age int) float32 { return asFloat(age < 16) / float32(1+age) }

// vector shows an offset through the symmetry, on square axes.
func (e *tracksEncoder) vector(offset Hex, length float32) vector {
	const sin60 = 0.8660254
	shown := e.shown.apply(offset)
	return vector{float32(2*shown.X+shown.Y) / (2 * length), float32(shown.Y) * sin60 / length}
}

func (e *tracksEncoder) direction(offset Hex, reach int) direction {
	near := fraction(reach-offset.Len(), reach)
	if near <= 0 {
		return direction{}
	}
	return direction{e.vector(offset, float32(max(offset.Len(), 1))/near), near}
}

func (e *tracksEncoder) edgeNearness(cell Hex) float32 {
	const reach = 5
	return fraction(max(reach-(e.rules.FieldRadius-cell.Len()), 0), reach)
}

func (e *tracksEncoder) describeBot(out *botFeatures, bot *ownBot, hp int) {
	*out = botFeatures{
		alive: 1, hp: fraction(hp, e.rules.StartHP), exposed: asFloat(bot.exposed()), damaged: asFloat(bot.damage > 0),
		exposure: recency(bot.exposedAge), atFix: asFloat(bot.exposedAge < longAgo && bot.pos == bot.exposedAt),
	}
}

func (e *tracksEncoder) describeOwn(out *ownFeatures, view *View, unit int) {
	bot, hp := &e.own[unit], view.Bots[unit].HP
	out.botFeatures = e.bots[unit]
	out.lowHP, out.seeing, out.damage = 1-capped(hp, 5), asFloat(bot.seeing), capped(bot.damage, 4)
	out.pos = e.vector(bot.pos, float32(max(e.rules.FieldRadius, 1)))
	if near := e.edgeNearness(bot.pos); near > 0 {
		out.edge = direction{e.vector(bot.pos, float32(max(bot.pos.Len(), 1))/near), near}
	}
	out.moved = asFloat(bot.step != Hex{})
	out.radared, out.fired = asFloat(bot.ordered && bot.order.Kind == Radar), asFloat(bot.ordered && bot.order.Kind == Cannon)
	out.step = e.vector(bot.step, float32(max(bot.step.Len(), nearRadius)))
	if away := bot.pos.Sub(bot.exposedAt); recency(bot.exposedAge) > 0 {
		out.fromFix, out.fixDistance = e.vector(away, float32(max(away.Len(), nearRadius))), capped(away.Len(), 4)
	}
	out.streak, out.wound = capped(bot.streak, 4), recency(bot.damageAge)
	rank, freeRank := 0, 0
	for i := range unit {
		rank += int(asFloat(e.own[i].alive))
		freeRank += int(asFloat(e.own[i].free()))
	}
	out.rank[rank%len(out.rank)] = 1
	out.freeRank[freeRank%len(out.freeRank)] = asFloat(bot.free())
}

// describeUnit fills in all of a cleared row but its shared features.
func (e *tracksEncoder) describeUnit(row *tracksRow, view *View, unit int) {
	e.describeOwn(&row.own, view, unit)
	pos, mates := e.own[unit].pos, 0
	for next := 1; next < len(e.own) && mates < len(row.mate); next++ {
		i := unit + next
		if i >= len(e.own) {
			i -= len(e.own)
		}
		if e.own[i].alive {
			row.mate[mates].botFeatures = e.bots[i]
			row.mate[mates].at = e.direction(e.own[i].pos.Sub(pos), 10)
			mates++
		}
	}
	for i, c := range e.contacts[:min(len(e.contacts), len(row.to))] {
		row.to[i] = e.direction(c.anchor().Sub(pos), 7)
	}
}

func (e *tracksEncoder) describeShared(out *sharedFeatures, view *View) {
	for i, c := range e.contacts[:min(len(e.contacts), radarContacts)] {
		summary := contactSummary{
			present: 1, mass: 1 - c.elsewhere, peak: c.peak, alert: recency(c.alertAge),
			suspect: asFloat(c.suspect), hp: e.hpOf(c) / float32(max(e.rules.StartHP, 1)),
		}
		if i < len(out.contact) {
			out.contact[i].contactSummary = summary
			e.describeContact(&out.contact[i], c)
		} else {
			out.third = summary
		}
	}
	e.describeTeam(&out.team, view)
	e.describeHabits(&out.habit)
}

func (e *tracksEncoder) describeContact(out *contactFeatures, c *contact) {
	out.fixed, out.seen, out.hit = asFloat(c.fixAge == 0), asFloat(c.seen), asFloat(c.hit)
	out.freshness, out.edge = recency(c.fixAge), e.edgeNearness(c.anchor())
	out.lowHP, out.named = max(1-e.hpOf(c)/5, 0), asFloat(c.enemy != unknownEnemy)
	if c.fixAge == 0 {
		out.streak = capped(c.streak, 4)
	}
	if c.stepKnown && c.fixAge == 0 {
		out.stayed, out.shortStep = asFloat(c.step.Len() == 0), asFloat(c.step.Len() == 1)
		out.step = e.vector(c.step, float32(max(c.step.Len(), nearRadius)))
	}
	const scale = 3 // a good shot at a dodging bot is worth about 0.2
	for shown, actual := range e.actual {
		out.shot[shown] = min(scale*c.shotWorth[actual], 1+c.shotWorth[actual])
	}
	blast := e.rules.Cannon + 1
	for i := range e.own {
		bot := &e.own[i]
		if !bot.alive || bot.pos.Dist(c.anchor()) >= nearRadius+blast {
			continue
		}
		for shown, actual := range e.actual {
			out.shot[shown] -= fraction(max(blast-bot.pos.Dist(c.anchor().Add(nearOffsets[actual])), 0), blast)
		}
	}
}

func (e *tracksEncoder) describeTeam(out *teamFeatures, view *View) {
	rules := e.rules
	alive, free, hp, located := 0, 0, 0, 0
	for i := range e.own {
		alive += int(asFloat(e.own[i].alive))
		free += int(asFloat(e.own[i].free()))
		hp += max(view.Bots[i].HP, 0)
	}
	for _, c := range e.contacts {
		located += int(asFloat(!c.suspect))
	}
	startHP := float32(max(rules.StartHP, 1))
	enemyHP, weakest := float32(0), startHP
	for _, estimate := range e.enemyHP {
		if enemyHP += estimate; estimate > 0 {
			weakest = min(weakest, estimate)
		}
	}
	*out = teamFeatures{
		round: fraction(view.Round, rules.MaxCount), ending: 1 - capped(rules.MaxCount-view.Round, 30),
		alone: asFloat(alive == 1), free: fraction(free, rules.Bots),
		hp: fraction(hp, rules.Bots*rules.StartHP), enemyHP: enemyHP / (startHP * float32(rules.Bots)),
		lead: max(min((float32(hp)-enemyHP)/startHP, 1), -1), weakest: weakest / startHP,
		enemies: fraction(e.enemies, rules.Bots), lastEnemy: asFloat(e.enemies == 1),
		unlocated: fraction(e.enemies-located, rules.Bots),
		fieldSize: fraction(min(rules.FieldRadius, 21)-14, 7), asteroids: capped(rules.Asteroids*631/discSize(rules.FieldRadius), 20),
	}
	if len(e.contacts) > 1 {
		out.together = 1 - capped(e.contacts[0].anchor().Dist(e.contacts[1].anchor()), 7)
	}
}

func (e *tracksEncoder) describeHabits(out *habitFeatures) {
	h := &e.habits
	damage := func(t tally) float32 { return min(t.mean(0.5)/2, 2) }
	for kind := range stepKinds {
		out.dodge[kind] = 3 * (h.dodges[kind].mean(usualDodges[kind]) - usualDodges[kind]) / 2
		out.punishes[kind] = damage(h.punishes[kind])
	}
	out.dodgesSeen, out.staysSeen = h.dodges[stayed].confidence(), h.punishes[stayed].confidence()
	out.movesSeen = (h.punishes[straightStep].confidence() + h.punishes[bentStep].confidence()) / 2
	out.keepsCourse, out.keepsMoving = h.keepsCourse.mean(0), h.keepsMoving.mean(usuallyKeepsMoving)
	out.trails = [2]float32{damage(h.trails[0]), damage(h.trails[1])}
	out.follows = h.follows.mean(0.5) - 0.5
}
