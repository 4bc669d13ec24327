package tyckiting

import "reflect"

// chaseRow is one bot's features, and chaseScalars the team's. Every field is a float32 from
// about -1 to 1. None has a direction, so all rotations of a position look the same.
type chaseRow struct {
	threat
	rank                                [3]float32 // among the living bots, the safest first
	found                               [4]float32 // 1, 2, 3 or a few more rounds ago
	detectedTwice, seeing, hurtBadly    float32
	wasHurt, atFix, fixDistance, streak float32
	moved, keptCourse, fired, scanned   float32
	edge, onEdge, mateNear, quarryNear  float32
	weakest                             float32
}

type threat struct{ alive, hp, lowHP, lastHP, exposed, hurt, danger float32 }

type chaseScalars struct {
	bot    [3]threat // by rank
	quarry [aimedQuarries]quarryFeatures
	third  quarrySummary
	team   chaseTeam
	enemy  enemyFeatures
}

type quarrySummary struct{ present, mass, shot, scan, alert, hp, doubt float32 }

type quarryFeatures struct {
	quarrySummary
	fixed, seen, hit, hitTwice float32
	alerted                    [2]float32 // 1 or 2 rounds ago
	peak, running, streak      float32
	stayed, keptCourse         float32
	lowHP, lastHP, edge, near  float32
}

type chaseTeam struct {
	round, ending, alone, free, hp, enemyHP float32
	lead, closeLead, weakest                float32
	enemies, lastEnemy, unlocated, together float32
	fieldSize, asteroids                    float32
}

type enemyFeatures struct {
	moving                           [2]float32
	going                            [2]float32
	bent, known                      float32
	punishesStay, punishesRun        float32
	trailsStay, trailsRun, rescanned float32
}

var (
	chaseFeatureNames = fieldNames(reflect.TypeFor[chaseRow](), "")
	chaseScalarNames  = fieldNames(reflect.TypeFor[chaseScalars](), "")
)

func (b *ownBot) calm() int { return min(b.exposedAge, b.damageAge, runningRounds) }

func (e *chaseEncoder) rankOf(unit int) (rank int) {
	calm := e.own[unit].calm()
	for i := range e.own {
		if other := &e.own[i]; other.alive && (other.calm() > calm || other.calm() == calm && i < unit) {
			rank++
		}
	}
	return rank
}

func lowness(hp, of float32) float32 { return max(min((of+1-hp)/of, 1), 0) }

func (e *chaseEncoder) edgeNearness(cell Hex) float32 {
	return 1 - capped(e.rules.FieldRadius-cell.Len(), 5)
}

func (e *chaseEncoder) describeBot(out *chaseRow, view *View, unit int) {
	bot, hp := &e.own[unit], view.Bots[unit].HP
	*out = chaseRow{
		threat: threat{
			alive: 1, hp: fraction(hp, e.rules.StartHP), lowHP: lowness(float32(hp), 5), lastHP: lowness(float32(hp), 2),
			exposed: asFloat(bot.exposed()), hurt: asFloat(bot.damageAge == 0), danger: 1 - fraction(bot.calm(), runningRounds),
		},
		seeing: asFloat(bot.seeing), hurtBadly: asFloat(bot.damage > 1), wasHurt: asFloat(bot.damageAge == 1), streak: capped(bot.streak, 4),
		moved: asFloat(bot.step != Hex{}), keptCourse: asFloat(bot.step != Hex{} && bot.step == e.courses[unit]),
		fired: asFloat(bot.ordered && bot.order.Kind == Cannon), scanned: asFloat(bot.ordered && bot.order.Kind == Radar),
		edge: e.edgeNearness(bot.pos), onEdge: asFloat(bot.pos.Len()+nearRadius > e.rules.FieldRadius),
		mateNear: 1 - capped(e.mateDistance(unit, bot.pos), 8), weakest: 1,
	}
	if age := bot.exposedAge; age < 8 {
		out.atFix, out.fixDistance = asFloat(bot.pos == bot.exposedAt), capped(bot.pos.Dist(bot.exposedAt), 8)
		if age > 0 {
			out.found[min(age, len(out.found))-1] = 1
		}
	}
	if len(e.quarries) > 0 {
		out.quarryNear = 1 - capped(e.quarries[0].anchor.Dist(bot.pos), 8)
	}
	for _, mate := range view.Bots {
		out.weakest *= asFloat(mate.HP <= 0 || mate.HP >= hp)
	}
	detections := 0
	for _, event := range view.Events {
		detections += int(asFloat(event.Kind == EventDetected && event.Bot == view.Bots[unit].ID))
	}
	out.detectedTwice = asFloat(detections > 1)
}

func (e *chaseEncoder) summarise(q *quarry) quarrySummary {
	return quarrySummary{
		present: 1, mass: q.mass(), shot: min(3*q.shotChance, 1+q.shotChance), scan: q.scanChance,
		alert: recency(q.alertAge), hp: e.hpOf(q) / float32(e.rules.StartHP), doubt: 1 - q.real,
	}
}

func (e *chaseEncoder) describeQuarry(out *quarryFeatures, q *quarry) {
	fixed, hp := asFloat(q.fixAge == 0), e.hpOf(q)
	*out = quarryFeatures{
		quarrySummary: e.summarise(q), fixed: fixed, seen: asFloat(q.seen), hit: asFloat(q.hits > 0), hitTwice: asFloat(q.hits > 1),
		alerted: [2]float32{asFloat(q.alertAge == 1), asFloat(q.alertAge == 2)}, running: q.running(), streak: fixed * capped(q.streak-1, 3),
		stayed: fixed * asFloat(q.streak > 1 && q.step == Hex{}), keptCourse: fixed * asFloat(q.keptCourse),
		lowHP: lowness(hp, 5), lastHP: lowness(hp, 2), edge: e.edgeNearness(q.anchor), near: 1 - capped(e.mateDistance(-1, q.anchor), 6),
	}
	for _, p := range q.likely {
		out.peak = max(out.peak, p.chance)
	}
}

// describeTeam fills in all of some cleared scalars but the bots.
func (e *chaseEncoder) describeTeam(out *chaseScalars, view *View) {
	for i, q := range e.quarries {
		if i < len(out.quarry) {
			e.describeQuarry(&out.quarry[i], q)
		} else if i == len(out.quarry) {
			out.third = e.summarise(q)
		}
	}
	rules, startHP := e.rules, float32(e.rules.StartHP)
	var alive, free, hp, enemyHP float32
	weakest := startHP
	for i := range e.own {
		alive, free, hp = alive+asFloat(e.own[i].alive), free+asFloat(e.own[i].free()), hp+float32(max(view.Bots[i].HP, 0))
		if enemyHP += e.enemyHP[i]; e.enemyHP[i] > 0 {
			weakest = min(weakest, e.enemyHP[i])
		}
	}
	bots, lead := float32(rules.Bots), func(full float32) float32 { return max(min((hp-enemyHP)/full, 1), -1) }
	out.team = chaseTeam{
		round: fraction(view.Round, rules.MaxCount), ending: 1 - capped(rules.MaxCount-view.Round, 30), alone: asFloat(alive == 1), free: free / bots,
		hp: hp / (startHP * bots), enemyHP: enemyHP / (startHP * bots), lead: lead(1.5 * startHP), closeLead: lead(3), weakest: weakest / startHP,
		enemies: float32(e.enemies) / bots, lastEnemy: asFloat(e.enemies == 1), unlocated: e.unlocated() / bots,
		fieldSize: fraction(min(rules.FieldRadius, 21)-14, 7), asteroids: capped(rules.Asteroids*631/discSize(rules.FieldRadius), 20),
	}
	if len(e.quarries) > 1 {
		out.team.together = 1 - capped(e.quarries[0].anchor.Dist(e.quarries[1].anchor), 7)
	}
	w, h := &e.ways, &e.habits
	unusual := func(r rate, usual float32) float32 { return 2 * (r.or(usual) - usual) }
	damage := func(t tally) float32 { return min(t.mean(0.5)-0.5, 2) }
	out.enemy = enemyFeatures{
		moving: [2]float32{unusual(w.moving[0], usuallyMoving[0]), unusual(w.moving[1], usuallyMoving[1])},
		going:  [2]float32{unusual(w.going[0], usuallyGoing[0]), unusual(w.going[1], usuallyGoing[1])},
		bent:   unusual(w.kinds[bentStep], usualKinds[bentStep]), known: w.moving[0].whole / (w.moving[0].whole + 5),
		punishesStay: damage(h.punishes[stayed]), punishesRun: damage(h.punishes[straightStep]),
		trailsStay: damage(h.trails[0]), trailsRun: damage(h.trails[1]), rescanned: h.follows.mean(0.5) - 0.5,
	}
}

// chaseSecrets are what a critic is told of the true state.
type chaseSecrets struct {
	enemyHP, weakest, together float32
	hunted                     [3]float32 // by rank, the nearness of the enemy's last orders to each bot
	quarry                     [aimedQuarries]struct{ onGrid, chance, hp float32 }
}

func (e *chaseEncoder) describeSecrets(out *chaseSecrets, s *State) {
	startHP := float32(e.rules.StartHP)
	*out = chaseSecrets{weakest: 1}
	for i, enemy := range s.team(1 - e.seat) {
		if enemy.HP <= 0 {
			continue
		}
		hp := float32(enemy.HP) / startHP
		out.enemyHP, out.weakest = out.enemyHP+hp/float32(e.rules.Bots), min(out.weakest, hp)
		for _, other := range s.team(1 - e.seat)[:i] {
			out.together = max(out.together, asFloat(other.HP > 0)*(1-capped(other.Pos.Dist(enemy.Pos), 8)))
		}
		for j, q := range e.quarries[:min(len(e.quarries), aimedQuarries)] {
			if chance := q.now.get(enemy.Pos.Sub(q.anchor)) / q.total(); chance > out.quarry[j].chance {
				out.quarry[j].onGrid, out.quarry[j].chance, out.quarry[j].hp = 1, min(chance, 1), hp
			}
		}
	}
	for unit := range e.own {
		rank := e.rankOf(unit)
		for _, order := range s.actions {
			if e.own[unit].alive && rank < len(out.hunted) && s.seatOf(order.Bot) != e.seat && order.Kind != Move && e.rules.holds(order.Pos) {
				out.hunted[rank] = max(out.hunted[rank], 1-capped(order.Pos.Dist(e.own[unit].pos), 8))
			}
		}
	}
}
