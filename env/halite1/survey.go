package halite1

import "github.com/salvo/salvo/internal/neighbours"

// ground is what a site is to one player.
type ground uint8

const (
	guardedGround ground = iota // neutral, with some strength
	emptyGround                 // neutral, with none
	ownGround
	enemyGround
)

// groundSet has a bit for each kind of ground.
type groundSet uint8

func (set groundSet) has(g ground) bool { return set>>(g&7)&1 != 0 }

// survey is a board with what one player needs to know about each site.
type survey struct {
	board  Board
	around neighbours.Table
	ground []ground
	// grain is the size of the player's pieces against those on a rich map. Strength
	// is shown in proportion to it, so that what is learned on one map holds on all.
	grain float32

	forces
	forecast
	prospects
	truces truces
}

func (s *survey) measure(player uint8) {
	whole := s.board.size()
	s.around.Resize(whole.width, whole.height)
	s.ground = resized(s.ground, whole)
	for site, owner := range s.board.Owner {
		switch {
		case owner == player:
			s.ground[site] = ownGround
		case owner != 0:
			s.ground[site] = enemyGround
		case s.board.Strength[site] == 0:
			s.ground[site] = emptyGround
		default:
			s.ground[site] = guardedGround
		}
	}
	s.measureGrain()
	s.measureForces()
	s.makeForecast()
	s.findTruces(player)
	s.measureProspects()
}

// measureGrain goes by the mean production of the player's sites, and at first by
// that of the map.
func (s *survey) measureGrain() {
	const rich, priorSites, finest, coarsest = 5, 4, 0.25, 1.2
	own, sites, all := 0, priorSites, 0
	for site, production := range s.board.Production {
		if all += int(production); s.ground[site] == ownGround {
			own, sites = own+int(production), sites+1
		}
	}
	s.grain = min(max(ratio(own+priorSites*all/len(s.ground), rich*sites), finest), coarsest)
}

// A piece may move onto its own ground once it has so many turns of production,
// which is all that it gives up by moving. Close to an enemy it always may.
const (
	closeSteps     = 3 // to an enemy or to a prize
	ripeNearPrize  = 2
	ripeInland     = 5
	smallestInland = 8 // strength
)

// usefulActions leaves out two kinds of move: that of a weak piece onto its own
// ground, and an attack that all the pieces beside the target could not win
// together, or that would break a truce. Idle has those of the first kind that change nothing.
func (s *survey) usefulActions(site int) (legal, idle uint8) {
	strength, production := int(s.board.Strength[site]), int(s.board.Production[site])
	least := max(ripeInland*production, smallestInland)
	if way := s.routes[site]; way.due || s.own.front[site] <= closeSteps {
		least = 1
	} else if way.needed && way.steps <= closeSteps {
		least = ripeNearPrize*production + 1
	}
	legal = 1 << Still
	for i, target := range &s.around.Of[site] {
		bit := uint8(1<<North) << i
		switch s.ground[target] {
		case ownGround:
			if strength >= least {
				legal |= bit
			} else if strength+production == 0 {
				idle |= bit
			}
		case guardedGround:
			if strength > 0 && !s.truces.sealed[target] && overcomes(s.near[target].lane(ownStrength), int(s.board.Strength[target])) {
				legal |= bit
			}
		default:
			legal |= bit
		}
	}
	return legal, idle
}
