package tyckiting

import "math"

// The channels of the planes encoding. One for each own bot follows them.
const (
	planeField = iota
	planeHP
	planeDamage
	planeDetected
	planeSight
	planeSighting
	planeRadar
	planeEcho
	planeTrail
	planeAge
	planeHit
	planeMiss
	planeAsteroid
	planeEnemy
	planeShotWorth
	planeScanWorth
	firstBotPlane
)

var planeNames = [firstBotPlane]string{
	"field", "hp", "damage", "detected", "sight", "sighting", "radar", "echo", "trail", "age", "hit", "miss", "asteroid",
	"enemy", "shot_worth", "scan_worth",
}

var planesScalarNames = [...]string{"round", "own_alive", "own_hp", "enemy_alive", "hits_dealt", "enemies_found"}

// oldestAge is the number of rounds at which the age channel reaches 1.
const oldestAge = 16

func (e *planesEncoder) cellPlanes(features []float32, cell Hex) []float32 {
	channels := firstBotPlane + e.rules.Bots
	return features[e.shownIndex(cell)*channels:][:channels]
}

func (e *planesEncoder) drawChart(features []float32, round int) {
	clear(features)
	c := e.chart
	for _, cell := range c.cells {
		i, planes := e.rules.gridIndex(cell), (*[firstBotPlane]float32)(e.cellPlanes(features, cell))
		planes[planeField] = 1
		planes[planeTrail] = c.trail[i]
		planes[planeAge] = float32(min(round-int(c.observed[i]), oldestAge)) / oldestAge
		planes[planeAsteroid] = c.asteroid[i]
		planes[planeEnemy] = float32(math.Sqrt(float64(c.enemies[i]))) // lifts thin chances to where a network feels them
		planes[planeShotWorth] = c.shotWorth[i]
		planes[planeScanWorth] = c.scanWorth[i]
		if marks := c.marks[i]; marks != 0 {
			for _, plane := range [...]int{planeSight, planeSighting, planeRadar, planeEcho, planeHit, planeMiss} {
				planes[plane] = float32(marks >> plane & 1)
			}
		}
	}
}

func (e *planesEncoder) drawTeam(features []float32, view *View) {
	for unit, bot := range view.Bots {
		if bot.HP > 0 {
			planes := e.cellPlanes(features, bot.Pos)
			planes[planeHP] += float32(bot.HP) / float32(e.rules.StartHP)
			planes[firstBotPlane+unit] = 1
		}
	}
	planesOf := func(id int) []float32 { return e.cellPlanes(features, view.Bots[id%e.rules.Bots].Pos) }
	for _, event := range view.Events {
		switch event.Kind {
		case EventDamaged:
			planesOf(event.Bot)[planeDamage] += float32(event.Damage) / float32(e.rules.Cannon+1)
		case EventDetected:
			planesOf(event.Bot)[planeDetected] = 1
		case EventSee: // sight is mutual
			planesOf(event.Source)[planeDetected] = 1
		}
	}
}

func (e *planesEncoder) writeScalars(scalars []float32, view *View) {
	var alive, hp, enemies, hits int
	for unit, bot := range view.Bots {
		left := max(bot.HP, 0)
		alive, hp = alive+min(left, 1), hp+left
		scalars[len(planesScalarNames)+unit] = float32(left) / float32(e.rules.StartHP)
		if view.EnemyAlive[unit] {
			enemies, hits = enemies+1, hits+e.chart.hits[unit]
		}
	}
	bots, fullHP := float32(e.rules.Bots), float32(e.rules.Bots*e.rules.StartHP)
	*(*[len(planesScalarNames)]float32)(scalars) = [...]float32{
		float32(view.Round) / float32(max(e.rules.MaxCount, 1)), float32(alive) / bots, float32(hp) / fullHP,
		float32(enemies) / bots, float32(hits) / fullHP, min(e.chart.foundTotal/bots, 1),
	}
}
