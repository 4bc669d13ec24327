package halite1

import (
	"math"
	"slices"
)

// findDanger notes the enemy strength on and beside each enemy or empty site.
func (p *potential) findDanger() {
	p.danger = zeroed(p.danger, len(p.around))
	for at := range site(len(p.around)) {
		if p.enemy(at) || p.empty(at) {
			p.danger[at] = min(full, p.strength(at)+p.enemyStrengthBeside(at, full))
		}
	}
}

// dangerAt is 0 until a first piece is ordered within reach of the site. A
// second there would let one enemy hit both.
func (p *potential) dangerAt(at site) int {
	if p.danger[at] == 0 || p.incoming[at] == 0 && !p.touches(at, func(n site) bool { return p.incoming[n] > 0 }) {
		return 0
	}
	return p.danger[at]
}

func (p *potential) dangerAround(at site) int {
	total := p.dangerAt(at)
	for _, neighbour := range p.around[at] {
		total += p.dangerAt(neighbour)
	}
	return total
}

func (p *potential) choose(piece site) side {
	strength, production := p.strength(piece), p.production(piece)
	canStay := p.overflow(piece, min(full, strength+production)) == 0
	colour := p.lights.colour[piece]
	if colour != green && canStay && (colour == red || p.incoming[piece] > 0) {
		return stay
	}
	way, cost := p.cheapestWay(piece)
	target, weak := p.around[piece][way], strength < p.hold*max(1, production)
	var moves bool
	switch {
	case colour == green:
		moves = true
	case canStay && p.isBait(piece):
		moves = false
	case p.dangerAround(target) > 0, weak && p.dangerAround(piece) > 0:
		return p.safestWay(piece)
	case !canStay || cost > p.TroubleCost:
		moves = !p.keepsMoreByStaying(piece, target)
	case p.mine(target):
		moves = strength >= max(p.hurdle, p.hold*production)
	default:
		wins := strength == full || strength+p.incoming[target] > p.strength(target)
		moves = wins && strength >= p.AttackTurns*production && (p.incoming[target] == 0 || !weak)
	}
	if moves {
		return way
	}
	return stay
}

// cost is the potential of a site, with what a piece would lose there to the cap.
func (p *potential) cost(piece, at site) float64 {
	return p.field.value[at] + float64(p.OverflowCost*float64(p.overflow(at, p.strength(piece))))
}

func (p *potential) cheapestWay(piece site) (best side, least float64) {
	least = math.Inf(1)
	bestTie := float32(0)
	for way, target := range p.around[piece] {
		cost := p.cost(piece, target)
		if p.wall[target] && p.mining {
			cost += p.WallCost
		}
		if tie := p.tieBreak(target); cost < least || cost == least && tie < bestTie {
			best, least, bestTie = way, cost, tie
		}
	}
	return best, least
}

// isBait reports whether a piece does best to let two enemies come to it, and
// hit them both.
func (p *potential) isBait(piece site) bool {
	gaps, attackers := 0, make([]site, 0, 16)
	for _, gap := range p.around[piece] {
		if !p.empty(gap) {
			continue
		}
		gaps++
		for _, at := range p.around[gap] {
			if p.enemy(at) && p.strength(at) >= p.BaitTurns*p.production(at) && !slices.Contains(attackers, at) {
				attackers = append(attackers, at)
			}
		}
	}
	return gaps >= 2 && len(attackers) >= 2 && !p.touches(piece, func(at site) bool { return p.dangerAround(at) > 0 })
}

func (p *potential) safestWay(piece site) (best side) {
	least, ties := math.Inf(1), 0
	for way := stay; way < 4; way++ {
		target := p.destination(piece, way)
		cost := p.cost(piece, target)
		if p.incoming[target] == 0 {
			cost += float64(p.DangerCost * float64(p.dangerAround(target)))
		}
		if p.wall[target] {
			cost += p.WallCost
		}
		if p.neutral(target) && p.strength(piece) <= p.strength(target) {
			cost += p.FailedAttackCost
		}
		if cost < least {
			best, least, ties = way, cost, 1
		} else if cost == least {
			if ties++; p.random.IntN(ties) == 0 {
				best = way
			}
		}
	}
	return best
}

func (p *potential) keepsMoreByStaying(piece, target site) bool {
	here, there, strength := p.incoming[piece], p.incoming[target], p.strength(piece)
	return min(full, here+strength+p.production(piece))+min(full, there) > min(full, here)+min(full, there+strength)
}
