package halite1

import (
	"slices"

	game "github.com/salvo/salvo/env/halite1"
)

type potentialWeights struct {
	HoldDuel  int `json:"hold_duel" range:"0..255" help:"With one rival, a piece is weak until it has this many turns of production"`
	HoldWar   int `json:"hold_war" range:"0..255" help:"The same with more rivals, at war"`
	HoldPeace int `json:"hold_peace" range:"0..255" help:"The same with more rivals, at peace"`

	WaitMargin    float64 `json:"wait_margin" range:"0..1000" help:"Walled in with one rival, it waits unless this share of its strength outdoes the rival's"`
	BreakMargin   float64 `json:"break_margin" range:"0..1000" help:"It breaks a wall if this share of its strength and production outdoes the victim's"`
	VictimHorizon int     `json:"victim_horizon" range:"0..1000" help:"Turns of production that count towards a victim's strength"`

	FrontScore      float64 `json:"front_score" range:"-1e9..1e9" help:"Score of an empty site for each enemy beside it; lower attracts"`
	WallFactor      float64 `json:"wall_factor" range:"0..1e9" help:"Factor on the payback time of a wall"`
	Worthless       float64 `json:"worthless" range:"0..1e9" help:"Score of enemy and barren sites"`
	DistancePenalty float64 `json:"distance_penalty" range:"0..1e6" help:"Cost of the square of the steps through its own ground"`
	Smoothing       float64 `json:"smoothing" range:"0..1" help:"A neutral site's own share of its score"`

	HurdleLeast float64 `json:"hurdle_least" range:"0..1" help:"Share of the inner pieces that may move when there are hurdle_sites of them"`
	HurdleSpan  float64 `json:"hurdle_span" range:"0..1" help:"The further share that may when there are few"`
	HurdleSites float64 `json:"hurdle_sites" range:"1..1e6" help:"Inner pieces at which only hurdle_least may move"`

	OverflowCost     float64 `json:"overflow_cost" range:"0..1e9" help:"Cost of each unit of strength that is lost to the cap"`
	DangerCost       float64 `json:"danger_cost" range:"0..1e9" help:"Cost of each unit of enemy strength that could hit two pieces"`
	WallCost         float64 `json:"wall_cost" range:"0..1e9" help:"Cost of moving onto a wall"`
	FailedAttackCost float64 `json:"failed_attack_cost" range:"0..1e9" help:"Cost of attacking a neutral site that is too strong"`
	TroubleCost      float64 `json:"trouble_cost" range:"0..1e9" help:"Above this cost, a piece only minds the cap"`

	BaitTurns   int `json:"bait_turns" range:"0..255" help:"An enemy with this many turns of production is expected to attack"`
	AttackTurns int `json:"attack_turns" range:"0..255" help:"A piece attacks only with this many turns of production"`
}

var potentialDefaults = potentialWeights{
	HoldDuel: 9, HoldWar: 7, HoldPeace: 5,
	WaitMargin: 0.95, BreakMargin: 0.9, VictimHorizon: 3,
	FrontScore: -0.5, WallFactor: 100, Worthless: 1e6, DistancePenalty: 0.2, Smoothing: 0.1,
	HurdleLeast: 0.01, HurdleSpan: 0.44, HurdleSites: 2500,
	OverflowCost: 1e4, DangerCost: 5000, WallCost: 1e7, FailedAttackCost: 1e5, TroubleCost: 9000,
	BaitTurns: 3, AttackTurns: 2,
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
		p.hold = p.HoldDuel
	case p.atWar:
		p.hold = p.HoldWar
	default:
		p.hold = p.HoldPeace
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
	return p.WaitMargin*float64(own.Strength) < float64(rival.Strength) && p.WaitMargin*float64(growth) > float64(rival.Production)
}

func (p *potential) chooseVictim(held *[game.MaxPlayers + 1]game.Holdings) {
	might := func(owner int) int { return held[owner].Strength + p.VictimHorizon*held[owner].Production }
	victim := 0
	for owner := range held {
		if !p.met[owner] && held[owner].Territory > 0 && (victim == 0 || might(owner) < might(victim)) {
			victim = owner
		}
	}
	outdoes := func(own, other int) bool { return p.BreakMargin*float64(own) > float64(other) }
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
	share := p.HurdleLeast + float64(p.HurdleSpan*(1-float64(inner)/p.HurdleSites))
	stronger := max(0, int(float64(inner)*share))
	for strength := full; strength > 0; strength-- {
		if stronger -= withStrength[strength]; stronger < 0 {
			return strength
		}
	}
	return 0
}
