package halite1

import (
	"cmp"

	"github.com/salvo/salvo/env"
)

// neverStarted is the last frame of a player that failed before the first turn.
const neverStarted = -1

// standing is what the ranking remembers of a player.
type standing struct {
	alive     bool
	lastFrame int // the last in which it owned a site
	integral  int // its territory, summed over all frames
}

func (p *standing) advance(territory int) {
	if p.alive = territory > 0; p.alive {
		p.lastFrame++
		p.integral += territory
	}
}

// rank counts from 1. Ranks are never shared: the higher seat wins a full tie.
func (s *state) rank(seat int) int {
	rank, own := 1, s.standings[seat]
	for rival, other := range s.standings {
		ahead := cmp.Or(
			cmp.Compare(other.lastFrame, own.lastFrame),
			cmp.Compare(s.held[playerOf(rival)].Territory, s.held[playerOf(seat)].Territory),
			cmp.Compare(other.integral, own.integral),
			cmp.Compare(rival, seat),
		)
		if ahead > 0 {
			rank++
		}
	}
	return rank
}

func (s *state) Score(seat int) float64 {
	if s.rules.Players == 1 {
		return s.soloScore()
	}
	return float64(s.rules.Players-s.rank(seat)) / float64(s.rules.Players-1)
}

// soloScore gives one half for the production taken, and the other for the
// turns to spare once all is taken.
func (s *state) soloScore() float64 {
	own, neutral := s.held[1], s.held[0]
	switch {
	case own.Territory == 0:
		return 0
	case neutral.Production > 0:
		return float64(own.Production) / float64(2*(own.Production+neutral.Production))
	}
	return 1 - float64(s.turn)/float64(2*s.board.size().turnLimit())
}

var rewardTerms = []env.Term{
	{Name: "wealth", Weight: 0.5, About: "relative growth of own strength plus 40 turns of own production: 2 * (after - before) / (after + before + 510)"},
	{Name: "rival_wealth", Weight: -0.2, About: "the same for all rivals together"},
	{Name: "territory", Weight: 0.5, About: "change in own share of the map's sites"},
	{Name: "production", Weight: 0, About: "change in own share of the map's production"},
}

func (s *state) Terms(seat int, terms []float32) {
	player := playerOf(seat)
	own, ownBefore, rivals := s.held[player], s.heldBefore[player], rivalsOf(player, &s.held)
	whole := own.plus(rivals).plus(s.held[0])
	terms[0] = growth(ownBefore.wealth(), own.wealth())
	terms[1] = growth(rivalsOf(player, &s.heldBefore).wealth(), rivals.wealth())
	terms[2] = ratio(own.Territory-ownBefore.Territory, whole.Territory)
	terms[3] = ratio(own.Production-ownBefore.Production, whole.Production)
}

func rivalsOf(player uint8, held *[MaxPlayers + 1]Holdings) (rivals Holdings) {
	for seat := range MaxPlayers {
		if rival := playerOf(seat); rival != player {
			rivals = rivals.plus(held[rival])
		}
	}
	return rivals
}

// wealth rises at once when a piece grows, or takes a site that repays its
// cost within the horizon, and falls at once when strength is wasted.
func (h Holdings) wealth() int {
	const horizon = 40 // turns
	return h.Strength + horizon*h.Production
}

// growth is close to the change in a logarithm, so that the opening counts as
// much as the middle game, and has the same bits on every machine. The cushion
// keeps the last few pieces from counting most of all.
func growth(before, after int) float32 {
	const cushion = MaxStrength
	return ratio(2*(after-before), after+before+2*cushion)
}

// ratio is 0 if there is no whole.
func ratio(part, whole int) float32 { return float32(part) / float32(max(whole, 1)) }
