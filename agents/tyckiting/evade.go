package tyckiting

import game "github.com/salvo/salvo/env/tyckiting"

// A bot that the enemy has found can dodge, or stand and use its action. Which
// is better depends on where this enemy aims, so the hunter keeps count.

// record is the damage that one way of answering an alarm has cost.
type record struct {
	damage int // in thousandths
	guns   int // the enemies that were free to fire, times certain
}

// answer is what a bot did about an alarm in the last round.
type answer struct {
	alarm  alarm
	dodged bool
	guns   int
}

type caution struct {
	stood, dodged [alarms]record
	answers       []answer // for each own bot
}

func newCaution(rules *game.Rules) caution { return caution{answers: make([]answer, rules.Bots)} }

func (c *caution) reset() {
	clear(c.answers)
	*c = caution{answers: c.answers}
}

func (c *caution) learn(bot, damage int) {
	given := c.answers[bot]
	r := &c.stood[given.alarm]
	if given.dodged {
		r = &c.dodged[given.alarm]
	}
	r.damage += 1000*damage - r.damage/16
	r.guns += given.guns - r.guns/16
}

// cost is the damage to expect from a number of guns. Prior is that of one gun
// before anything is known.
func (r record) cost(guns, prior int) int {
	const priorGuns = 3
	return (r.damage + priorGuns*prior) * guns / (r.guns + priorGuns*certain)
}

// evade orders the dodges, and lists the other bots as idle.
func (h *hunter) evade(view *game.View) {
	h.idle, h.places = h.idle[:0], h.places[:0]
	for _, bot := range view.Bots {
		if bot.HP > 0 {
			h.places = append(h.places, bot.Pos)
		}
	}
	place := 0
	for i, bot := range view.Bots {
		if bot.HP <= 0 {
			continue
		}
		h.caution.learn(i, h.report.damage[i])
		given := h.answer(i)
		if given.dodged {
			to := h.refuge(place)
			given.dodged, h.places[place] = to != bot.Pos, to
		}
		if given.dodged {
			h.order(game.Move, bot.ID, h.places[place])
		} else {
			h.idle = append(h.idle, bot.ID)
		}
		h.caution.answers[i] = given
		place++
	}
}

func (h *hunter) answer(bot int) answer {
	given, w := answer{guns: h.enemyGuns()}, &h.weights
	// The damage that one gun of the default size is first assumed to do to a bot
	// that stands, and the saving for which the bot gives up its action.
	var standing, enough int
	switch {
	case h.report.exposed[bot]:
		given.alarm, standing, enough = detected, w.RiskDetected, w.DodgeDetected
	case h.report.damage[bot] > 0:
		given.alarm, standing, enough = damaged, w.RiskDamaged, w.DodgeDamaged
	case h.caution.answers[bot].alarm.faded() == shaken:
		given.alarm, standing, enough = shaken, w.RiskShaken, w.DodgeShaken
	default:
		return answer{}
	}
	blast := h.rules.Cannon + 1
	saved := h.caution.stood[given.alarm].cost(given.guns, standing*blast/2) -
		h.caution.dodged[given.alarm].cost(given.guns, w.RiskDodging*blast/2)
	given.dodged = saved > enough+h.stream.IntN(w.DodgeNoise)
	return given
}

// enemyGuns is how many enemies are expected to stand in the next round, and so
// be free to fire, times certain.
func (h *hunter) enemyGuns() int {
	guns := h.enemies * certain
	for i := range h.tracker.contacts {
		if now := h.tracker.contacts[i].alarm; now != calm {
			guns -= certain - h.tracker.habits.standing(now)
		}
	}
	return guns
}

// refuge picks a far cell at random, with a leaning away from the edge, which
// takes escapes away, and from team mates, which one scan or blast could cover.
func (h *hunter) refuge(place int) game.Hex {
	from, w := h.places[place], &h.weights
	best, most := from, -1<<30
	for _, step := range h.tracker.habits.steps[1:] {
		cell := from.Add(step)
		if !h.tracker.survey.passable(cell) {
			continue
		}
		appeal := h.stream.IntN(w.RefugeNoise) - w.RefugeShort*(h.rules.Move-step.Len()) - w.RefugeEdge*max(cell.Len()+h.rules.Move-h.rules.FieldRadius, 0)
		for i := 0; i < len(h.places) && appeal > most; i++ {
			if i != place {
				appeal -= w.RefugeCrowd * max(2*h.rules.Radar+1-cell.Dist(h.places[i]), 0)
			}
		}
		if appeal > most {
			best, most = cell, appeal
		}
	}
	return best
}
