package tyckiting

// stepKind sorts the steps that a bot can take when it expects a shot.
type stepKind int

const (
	stayed stepKind = iota
	shortStep
	straightStep // two cells in one direction
	bentStep
	stepKinds
)

func kindOfStep(step Hex) stepKind {
	switch {
	case step.Len() <= 1:
		return stepKind(step.Len())
	case step.X == 0 || step.Y == 0 || step.X == -step.Y:
		return straightStep
	default:
		return bentStep
	}
}

var nearKinds = func() (kinds [nearCells]stepKind) {
	for i, offset := range nearOffsets {
		kinds[i] = kindOfStep(offset)
	}
	return kinds
}()

// tally is a mean that slowly forgets, so that it follows an enemy that changes
// its ways.
type tally struct{ sum, count float32 }

func (t *tally) add(value float32) {
	const memory = 0.96
	t.sum, t.count = float32(memory*t.sum)+value, float32(memory*t.count)+1
}

// mean counts the prior as two samples.
func (t tally) mean(prior float32) float32 { return (t.sum + prior + prior) / (t.count + 2) }

func (t tally) confidence() float32 { return t.count / (t.count + 5) }

// habits is what one game has shown of how this enemy plays.
type habits struct {
	dodges      [stepKinds]tally // the steps of its bots after a fix
	keepsCourse tally            // the cosine between two such steps in a row
	keepsMoving tally            // a bot found again later had gone more than one step

	punishes [stepKinds]tally // damage to our bots after it found them, by their step
	trails   [2]tally         // the same a round or two later, if they stay or move
	follows  tally            // it finds our bot again in the next round
}

const usuallyKeepsMoving = 0.2

var usualDodges = [stepKinds]float32{stayed: 0.25, shortStep: 0.1, straightStep: 0.325, bentStep: 0.325}

// noteDodge learns from a contact that had a fix in the round before, and whose
// cloud now says where it went.
func (h *habits) noteDodge(from Hex, c *contact) {
	var shares [stepKinds]float32
	for _, place := range c.cloud {
		shares[kindOfStep(place.cell().Sub(from))] += place.weight / (1 - c.elsewhere)
	}
	for kind, share := range shares {
		h.dodges[kind].add(share)
	}
}

func (h *habits) noteCourse(before, after Hex) {
	if before.Len() == 0 || after.Len() == 0 {
		return
	}
	dot := before.X*after.X + before.Y*after.Y + (before.X+before.Y)*(after.X+after.Y)
	h.keepsCourse.add(float32(dot) / float32(2*before.Len()*after.Len()))
}

// steps gives the chance of each near step for a contact. A bot that was not
// found in the last round has less reason to move.
func (h *habits) steps(c *contact, longestMove int) (steps [nearCells]float32) {
	const cellsOfEachKind = 6
	var kinds [stepKinds]float32
	var total float32
	for kind := shortStep; kind < stepKinds; kind++ {
		if min(int(kind), nearRadius) <= longestMove {
			kinds[kind] = h.dodges[kind].mean(usualDodges[kind])
			total += kinds[kind]
		}
	}
	moves := total
	if c.alertAge > 0 {
		moves = min(total, h.keepsMoving.mean(usuallyKeepsMoving))
	}
	steps[0] = 1 - moves
	for i := 1; i < nearCells && total > 0; i++ {
		steps[i] = moves * kinds[nearKinds[i]] / (total * cellsOfEachKind)
	}
	return steps
}

// ownBot is a team's memory of one of its bots.
type ownBot struct {
	alive   bool
	pos     Hex
	step    Hex // in the last round
	order   Action
	ordered bool

	detected, seeing bool // in the last round
	damage           int
	friendlyFire     bool
	damageAge        int
	exposedAt        Hex // where the enemy last had a fix on it
	exposedAge       int
	streak           int // rounds in a row with such a fix
}

// longAgo is the age of something that has not happened.
const longAgo = 1000

func (b *ownBot) exposed() bool { return b.detected || b.seeing }

// free bots have no sign that a shot is coming.
func (b *ownBot) free() bool { return b.alive && !b.exposed() && b.damage == 0 }

// remember reads a view into the team's bots, and learns how the enemy shoots.
func (h *habits) remember(own []ownBot, view *View) {
	for i := range own {
		own[i].detected, own[i].seeing, own[i].damage, own[i].friendlyFire = false, false, 0, false
	}
	for _, event := range view.Events {
		switch bot := &own[event.Bot%len(own)]; event.Kind {
		case EventDetected:
			bot.detected = true
		case EventDamaged:
			bot.damage += event.Damage
		case EventHit:
			bot.friendlyFire = bot.friendlyFire || event.Bot/len(own) == view.Seat
		case EventSee:
			own[event.Source%len(own)].seeing = true
		}
	}
	for i, now := range view.Bots {
		bot := &own[i]
		bot.step, bot.pos = now.Pos.Sub(bot.pos), now.Pos
		if bot.alive {
			h.noteFire(bot)
		}
		bot.alive = now.HP > 0
		bot.age()
	}
}

func (h *habits) noteFire(bot *ownBot) {
	switch {
	case bot.friendlyFire:
	case bot.exposedAge == 0:
		h.punishes[kindOfStep(bot.step)].add(float32(bot.damage))
		h.follows.add(asFloat(bot.detected))
	case bot.exposedAge <= 2:
		h.trails[min(bot.step.Len(), 1)].add(float32(bot.damage))
	}
}

func (b *ownBot) age() {
	b.damageAge++
	if b.damage > 0 && !b.friendlyFire {
		b.damageAge = 0
	}
	b.exposedAge++
	b.streak++
	if b.exposed() {
		b.exposedAt, b.exposedAge = b.pos, 0
	} else {
		b.streak = 0
	}
}

// asFloat chooses between whole numbers, which takes no branch.
func asFloat(truth bool) float32 {
	var bit int32
	if truth {
		bit = 1
	}
	return float32(bit)
}
