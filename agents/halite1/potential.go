package halite1

import (
	"slices"

	game "github.com/salvo/salvo/env/halite1"
)

type potentialWeights struct {
	// A piece is weak until it has this many turns of production.
	holdDuel, holdWar, holdPeace int

	waitMargin    float64 // walled in with one rival, wait unless this share of own strength outdoes it
	breakMargin   float64 // break a wall if this share of own strength and production outdoes the victim
	victimHorizon int     // turns of production that count towards a victim's strength

	frontScore      float64 // for each enemy beside an empty site
	wallFactor      float64 // on the payback time of a wall
	worthless       float64 // the score of enemy and barren sites
	distancePenalty float64 // times the square of the steps through own ground
	smoothing       float64 // a neutral site's own share of its score

	// The share of inner pieces that may move goes from hurdleLeast+hurdleSpan,
	// when there are none, to hurdleLeast, when there are hurdleSites.
	hurdleLeast, hurdleSpan, hurdleSites float64

	overflowCost, dangerCost, wallCost, failedAttackCost float64
	troubleCost                                          float64 // above it, a piece only minds the cap

	baitTurns   int // an enemy with this many turns of production is expected to attack
	attackTurns int // a piece attacks only with this many turns of production
}

var potentialDefaults = potentialWeights{
	holdDuel: 9, holdWar: 7, holdPeace: 5,
	waitMargin: 0.95, breakMargin: 0.9, victimHorizon: 3,
	frontScore: -0.5, wallFactor: 100, worthless: 1e6, distancePenalty: 0.2, smoothing: 0.1,
	hurdleLeast: 0.01, hurdleSpan: 0.44, hurdleSites: 2500,
	overflowCost: 1e4, dangerCost: 5000, wallCost: 1e7, failedAttackCost: 1e5, troubleCost: 9000,
	baitTurns: 3, attackTurns: 2,
}

// potential lets its pieces flow down a field whose low points are the sites
// that repay their cost soonest. Throughout, a product that is added to
// something is converted first, so that no machine fuses the two.
type potential struct {
	potentialWeights
	*turn
	// met marks the owners that the bot is willing to fight. It is all that
	// lasts from turn to turn.
	met [game.MaxPlayers + 1]bool

	border []site // the sites of others that touch the bot's
	wall   []bool
	atWar  bool // an empty site is among the border
	mining bool // a productive site that is no wall is among the border
	hold   int
	hurdle int

	field  field
	lights lights
	danger []int // by site, for those that an enemy can strike
}

func (p *potential) decide(t *turn) {
	p.turn = t
	if t.first {
		clear(p.met[:])
		p.met[0], p.met[t.Player] = true, true
	}
	p.findBorder()
	p.findWalls()
	if !p.chooseStance() {
		return
	}
	p.field.build(p)
	p.lights.set(p)
	p.hurdle = p.findHurdle()
	p.findDanger()
	for _, piece := range t.strongestFirst(p.field.distance) {
		way := p.choose(piece)
		t.order(piece, way)
		if way == stay {
			t.incoming[piece] += t.production(piece)
		}
	}
}

func (p *potential) findBorder() {
	p.border, p.atWar = slices.Grow(p.border[:0], len(p.around)), false
	for at := range site(len(p.around)) {
		if p.mine(at) || !p.touches(at, p.mine) {
			continue
		}
		p.border = append(p.border, at)
		if p.empty(at) {
			p.atWar = true
			for _, neighbour := range p.around[at] {
				p.met[p.Owner[neighbour]] = true
			}
		}
	}
}

func (p *potential) findWalls() {
	p.wall, p.mining = zeroed(p.wall, len(p.around)), false
	exposes := func(at site) bool { return p.empty(at) || !p.met[p.Owner[at]] }
	for _, at := range p.border {
		p.wall[at] = p.guarded(at) && p.touches(at, exposes)
		p.mining = p.mining || p.neutral(at) && !p.wall[at] && p.production(at) > 0
	}
}

// chooseStance reports whether any piece is to move in this turn.
func (p *potential) chooseStance() bool {
	held := p.Holdings()
	enemies, rival := 0, game.Holdings{}
	for owner, holdings := range held {
		if owner != 0 && owner != int(p.Player) && holdings.Territory > 0 {
			enemies, rival = enemies+1, holdings
		}
	}
	switch {
	case enemies == 1:
		p.hold = p.holdDuel
	case p.atWar:
		p.hold = p.holdWar
	default:
		p.hold = p.holdPeace
	}
	if p.mining || p.atWar {
		return true
	}
	if enemies == 1 && p.gainsByWaiting(held[p.Player], rival) {
		return false
	}
	if slices.Contains(p.wall, true) {
		p.chooseVictim(&held)
	}
	return true
}

func (p *potential) gainsByWaiting(own, rival game.Holdings) bool {
	growth := 0
	for _, piece := range p.pieces {
		growth += min(p.production(piece), full-p.strength(piece))
	}
	return p.waitMargin*float64(own.Strength) < float64(rival.Strength) && p.waitMargin*float64(growth) > float64(rival.Production)
}

func (p *potential) chooseVictim(held *[game.MaxPlayers + 1]game.Holdings) {
	might := func(owner int) int { return held[owner].Strength + p.victimHorizon*held[owner].Production }
	victim := 0
	for owner := range held {
		if !p.met[owner] && held[owner].Territory > 0 && (victim == 0 || might(owner) < might(victim)) {
			victim = owner
		}
	}
	outdoes := func(own, other int) bool { return p.breakMargin*float64(own) > float64(other) }
	own, other := held[p.Player], held[victim]
	if victim != 0 && outdoes(own.Strength, other.Strength) && outdoes(own.Production, other.Production) {
		p.met[victim] = true
		p.findWalls()
	}
}

// findHurdle returns the strength that lets only the strongest inner pieces move.
func (p *potential) findHurdle() int {
	var withStrength [full + 1]int
	inner := 0
	for _, piece := range p.pieces {
		if p.mine(p.lights.downhill[piece]) {
			withStrength[p.Strength[piece]]++
			inner++
		}
	}
	share := p.hurdleLeast + float64(p.hurdleSpan*(1-float64(inner)/p.hurdleSites))
	stronger := max(0, int(float64(inner)*share))
	for strength := full; strength > 0; strength-- {
		if stronger -= withStrength[strength]; stronger < 0 {
			return strength
		}
	}
	return 0
}
