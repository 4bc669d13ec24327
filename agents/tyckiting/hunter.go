package tyckiting

import game "github.com/salvo/salvo/env/tyckiting"

// hunter reads each round into a picture of where its enemies may be, moves the
// bots that are in danger, and gives each of the others the shot or scan that
// is worth most. Worth is counted in thousandths of a hit point.
type hunter struct {
	*team
	weights hunterWeights
	report  report
	tracker tracker
	sweep   sweep
	gunnery gunnery
	caution caution

	round   int
	enemies int        // alive
	places  []game.Hex // where the living bots will be
	idle    []int      // the bots that have no order yet
	tracked []bool     // for each contact, whether a scan is ordered
}

func newHunter(t *team, weights hunterWeights) tactics {
	rules, field := &t.rules, grid{t.rules.FieldRadius}
	return &hunter{
		team: t, weights: weights, report: newReport(rules), tracker: newTracker(rules, field), sweep: newSweep(field, rules.Radar),
		gunnery: newGunnery(rules, field, weights), caution: newCaution(rules),
		places: make([]game.Hex, 0, rules.Bots), idle: make([]int, 0, rules.Bots), tracked: make([]bool, rules.Bots),
	}
}

func (h *hunter) reset() {
	h.report.forget()
	h.tracker.reset()
	h.sweep.reset()
	h.caution.reset()
}

func (h *hunter) play(_ *team, view *game.View) {
	h.round, h.enemies = view.Round, count(view.EnemyAlive)
	for _, bot := range view.Bots {
		if bot.HP > 0 {
			h.report.observed = append(h.report.observed, disc{bot.Pos, h.rules.See})
			h.sweep.observe(bot.Pos, h.rules.See, h.round)
		}
	}
	h.report.read(view)
	h.tracker.update(&h.report, view.EnemyAlive)
	h.report.forget()
	h.evade(view)
	h.attack()
}

// attack spends the idle bots one by one. Range is unlimited, so it does not
// matter which does what.
func (h *hunter) attack() {
	if len(h.idle) == 0 {
		return
	}
	h.takeAim()
	clear(h.tracked)
	for _, bot := range h.idle {
		target, shot := h.gunnery.best(&h.stream)
		contact, track := h.bestTrack()
		suspect, probe := h.bestProbe()
		search := h.weights.Patrol
		if len(h.tracker.contacts) < h.enemies {
			search = h.weights.Search
		}
		switch max(shot, track, probe, search) {
		case shot:
			h.fire(bot, target)
		case track:
			h.scan(bot, h.trackingCentre(contact))
		case probe:
			h.probe(bot, suspect)
		default:
			h.scan(bot, h.sweep.stalest(h.round+1, &h.stream))
		}
	}
}

func (h *hunter) takeAim() {
	h.gunnery.reset(h.places)
	for i := range h.tracker.contacts {
		c := &h.tracker.contacts[i]
		worth := h.prize(c)
		if c.alarm <= shaken {
			worth -= h.weights.StaleTrace // the older the trace, the more its chances flatter it
		}
		h.gunnery.expect(c.spots, worth)
	}
}

// prize is the worth of a hit point of a contact's. It rises as the bot weakens,
// since a kill takes an action from the enemy for good.
func (h *hunter) prize(c *contact) int {
	if c.enemy == anyone {
		return 1000
	}
	full := h.rules.StartHP * certain
	return 1000 + h.weights.KillBonus*min(full-h.tracker.hp[c.enemy], full)/full
}

func (h *hunter) fire(bot int, target game.Hex) {
	h.order(game.Cannon, bot, target)
	h.report.shotOf[bot%h.rules.Bots] = 1 << len(h.report.shots)
	h.report.shots = append(h.report.shots, target)
	h.gunnery.fired(target)
}

func (h *hunter) scan(bot int, centre game.Hex) {
	h.order(game.Radar, bot, centre)
	h.report.observed = append(h.report.observed, disc{centre, h.rules.Radar})
	h.sweep.observe(centre, h.rules.Radar, h.round+1)
	for i := range h.tracker.contacts {
		h.tracked[i] = h.tracked[i] || centre.Dist(h.tracker.contacts[i].last) <= h.slack(i)
	}
}

// slack is how far from a contact a scan can be centred and still find it.
func (h *hunter) slack(contact int) int {
	return max(h.rules.Radar-h.tracker.contacts[contact].reach, 0)
}

// bestTrack is the contact that is most worth a scan.
func (h *hunter) bestTrack() (best, most int) {
	for i := range h.tracker.contacts {
		if h.tracked[i] {
			continue
		}
		c := &h.tracker.contacts[i]
		worth := h.scanWorth(c) * h.prize(c) / 1000
		if len(h.report.observed) > 0 {
			worth = min(worth, h.weights.SecondScan)
		}
		if worth > most {
			best, most = i, worth
		}
	}
	return best, most
}

func (h *hunter) scanWorth(c *contact) int {
	switch {
	case c.alarm == calm:
		return h.weights.ScanCalm
	case c.alarm == shaken:
		return h.weights.ScanShaken
	case c.exact:
		return h.weights.ScanPinned
	}
	return h.weights.ScanHit
}

// trackingCentre leans towards a second contact if that brings both in range,
// and otherwise towards unexplored cells.
func (h *hunter) trackingCentre(contact int) game.Hex {
	centre, slack := h.tracker.contacts[contact].last, h.slack(contact)
	for i := range h.tracker.contacts {
		other := h.tracker.contacts[i].last
		if gap := centre.Dist(other); i != contact && !h.tracked[i] && gap <= slack+h.rules.Radar {
			return towards(centre, other, min(slack, (gap+1)/2))
		}
	}
	return towards(centre, h.within(h.rules.FieldRadius), min(slack, 2))
}

// bestProbe is the newest doubtful echo that no order deals with yet.
func (h *hunter) bestProbe() (suspect game.Hex, worth int) {
	survey := &h.tracker.survey
	for i := len(survey.suspects) - 1; i >= 0 && len(h.tracker.contacts) < h.enemies; i-- {
		cell := survey.suspects[i]
		if !h.report.covers(cell) && h.report.shotsOn(cell) == 0 {
			return cell, h.weights.Probe
		}
	}
	return suspect, 0
}

func (h *hunter) probe(bot int, suspect game.Hex) {
	if h.tracker.survey.at(suspect) == echoedAgain && h.gunnery.harm(suspect) == 0 {
		h.fire(bot, suspect)
	} else {
		h.scan(bot, suspect)
	}
}
