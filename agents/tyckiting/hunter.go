package tyckiting

import game "github.com/salvo/salvo/env/tyckiting"

var P = Params{1500, 400, 1000, 500, 500, 100, 700, 300, 300, 250, 500, 150, 300, 400, 200, 3, 300, 300}

type Params struct {
	StayPrior, DodgePrior, HitStayPrior, Action, Noise, Base,
	TrackFirst, TrackMore, Refind, Search, Discount, AimNoise, Focus, TrackLone, Suppress, PriorW, Suspect, Calm int
}

// hunter reads each round into a picture of where its enemies may be, moves the
// bots that are in danger, and gives each of the others the shot or scan that
// is worth most. Worth is counted in thousandths of a hit point.
type hunter struct {
	*team
	p       Params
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

func newHunter(t *team) tactics {
	rules, field := &t.rules, grid{t.rules.FieldRadius}
	return &hunter{p: P,
		team: t, report: newReport(rules), tracker: newTracker(rules, field), sweep: newSweep(field, rules.Radar),
		gunnery: newGunnery(rules, field), caution: newCaution(rules),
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
		target, shot := h.gunnery.best(&h.stream, h.p.AimNoise)
		contact, track := h.bestTrack()
		suspect, probe := h.bestProbe()
		search := 20
		if len(h.tracker.contacts) < h.enemies {
			search = h.p.Search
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
		worth := 1000
		if c.enemy != anyone { // a kill takes an action from the enemy for good
			full := h.rules.StartHP * certain
			worth += h.p.Focus * min(full-h.tracker.hp[c.enemy], full) / full
		}
		if c.alarm == calm {
			worth += h.p.Calm - 300
		}
		h.gunnery.expect(c.spots, worth)
	}
}

func (h *hunter) fire(bot int, target game.Hex) {
	h.order(game.Cannon, bot, target)
	h.report.shotOf[bot%h.rules.Bots] = 1 << len(h.report.shots)
	h.report.shots = append(h.report.shots, target)
	h.gunnery.fired(target, h.p.Discount)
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

// bestTrack is the contact that is most worth a scan. A scan also keeps its
// target dodging instead of firing.
func (h *hunter) bestTrack() (best, most int) {
	for i := range h.tracker.contacts {
		if h.tracked[i] {
			continue
		}
		c, worth := &h.tracker.contacts[i], h.p.TrackMore
		switch {
		case c.alarm == calm:
			worth = h.p.Refind
		case len(h.idle) == 1:
			worth = h.p.TrackLone - 200
		case len(h.report.observed) == 0:
			worth = h.p.TrackFirst
		}
		worth += (h.p.Suppress-200)*(certain-h.tracker.habits.standing(detected))/certain + h.stream.IntN(50)
		if c.enemy != anyone {
			worth += 30 * min(h.rules.StartHP*certain-h.tracker.hp[c.enemy], h.rules.StartHP*certain) / (h.rules.StartHP * certain)
		}
		if worth > most {
			best, most = i, worth
		}
	}
	return best, most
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
			return cell, h.p.Suspect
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
