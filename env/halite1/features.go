package halite1

import "github.com/salvo/salvo/internal/neighbours"

// The channels of a cell. docs/halite1.md defines each.
const (
	chOwn = iota
	chEnemy
	chEmpty
	chOwnStrength
	chEnemyStrength
	chNeutralStrength
	chProduction
	chRipeness
	chWorth
	chThreat
	chTakeable
	chTakes                    // one for each direction
	chBorder     = chTakes + 4 // each distance has its nearness, then its slope to the east and to the south
	chRival      = chBorder + 3
	chPrize      = chRival + 3
	channelCount = chPrize + 3
)

var channelNames = [channelCount]string{
	"own", "enemy", "empty", "own_strength", "enemy_strength", "neutral_strength", "production",
	"ripeness", "worth", "threat", "takeable", "takes_north", "takes_east", "takes_south", "takes_west",
	"border_near", "border_east", "border_south", "enemy_near", "enemy_east", "enemy_south",
	"prize_near", "prize_east", "prize_south",
}

// The values at which a channel reads one half.
const (
	ripeTurns   = 5
	nearBorder  = 4 // steps
	nearEnemy   = 4
	goodPayback = 16 * ticksPerTurn
)

// survey is a board with what one player needs to know about each site.
type survey struct {
	board  Board
	player uint8
	around neighbours.Table

	own, enemy []uint8 // strength, or 0 on others' sites
	support    []int16 // own strength beside the site
	distances  []distances
}

func (s *survey) measure(player uint8) {
	whole := s.board.size()
	s.player = player
	s.around.Resize(whole.width, whole.height)
	s.own, s.enemy = resized(s.own, whole), resized(s.enemy, whole)
	s.support, s.distances = resized(s.support, whole), resized(s.distances, whole)
	for site, owner := range s.board.Owner {
		switch strength := s.board.Strength[site]; owner {
		case player:
			s.own[site], s.enemy[site], s.distances[site] = strength, 0, far<<toBorder|far<<toEnemy|far<<toPrize
		case 0:
			prize := distances(payback(strength, s.board.Production[site]))
			s.own[site], s.enemy[site], s.distances[site] = 0, 0, far<<toEnemy|prize<<toPrize
		default:
			s.own[site], s.enemy[site], s.distances[site] = 0, strength, far<<toPrize
		}
	}
	spread(s.distances, whole)
	for site := range s.support {
		s.support[site] = int16(sumOver(s.own, &s.around.Of[site]))
	}
}

func sumOver(values []uint8, sites *[4]int32) int {
	return int(values[sites[0]]) + int(values[sites[1]]) + int(values[sites[2]]) + int(values[sites[3]])
}

// writeChannels fills the top left of a tensor that is some cells wide.
func (s *survey) writeChannels(features []float32, width int) {
	for y := range s.board.Height {
		row := features[y*width*channelCount:][:s.board.Width*channelCount]
		clear(row)
		for x := range s.board.Width {
			cell, site := (*[channelCount]float32)(row[x*channelCount:]), y*s.board.Width+x
			s.describe(cell, site)
			s.describeWays(cell, site)
		}
	}
}

func (s *survey) describe(cell *[channelCount]float32, site int) {
	owner, strength, production := s.board.Owner[site], s.board.Strength[site], s.board.Production[site]
	around, fullness := &s.around.Of[site], float32(strength)*(1.0/MaxStrength)
	cell[chProduction] = float32(production) / 8
	cell[chThreat] = float32(min(int(s.enemy[site])+sumOver(s.enemy, around), 2*MaxStrength)) * (1.0 / MaxStrength)
	switch owner {
	case s.player:
		cell[chOwn], cell[chOwnStrength] = 1, fullness
		cell[chRipeness] = ratio(int(strength), int(strength)+ripeTurns*int(production))
		for i, neighbour := range around {
			if s.board.Owner[neighbour] != s.player && s.board.Strength[neighbour] < strength {
				cell[chTakes+i] = 1
			}
		}
	case 0:
		cell[chNeutralStrength], cell[chWorth] = fullness, nearness(payback(strength, production), goodPayback)
		if strength == 0 {
			cell[chEmpty] = 1
		}
		if min(s.support[site], MaxStrength) > int16(strength) {
			cell[chTakeable] = 1
		}
	default:
		cell[chEnemy], cell[chEnemyStrength] = 1, fullness
	}
}

func (s *survey) describeWays(cell *[channelCount]float32, site int) {
	n := &s.around.Of[site]
	here, north, east, south, west := s.distances[site], s.distances[n[0]], s.distances[n[1]], s.distances[n[2]], s.distances[n[3]]
	way := func(channel, lane, half int, step float32) {
		cell[channel] = nearness(here.lane(lane), half)
		cell[channel+1] = float32(west.lane(lane)-east.lane(lane)) / (2 * step)
		cell[channel+2] = float32(north.lane(lane)-south.lane(lane)) / (2 * step)
	}
	way(chBorder, toBorder, nearBorder, 1)
	way(chRival, toEnemy, nearEnemy, 1)
	way(chPrize, toPrize, goodPayback, prizeStep)
}

// nearness falls from 1 at no distance, through one half, towards 0.
func nearness(distance, half int) float32 { return float32(half) / float32(half+distance) }

// usefulActions leaves out two kinds of move: that of a piece with no strength
// onto its own ground, and an attack that all the pieces beside the target
// could not win together. Idle has those of the first kind that forgo no growth.
func (s *survey) usefulActions(site int) (legal, idle uint8) {
	legal = 1 << Still
	strength := s.board.Strength[site]
	for i, target := range s.around.Of[site] {
		bit := uint8(1<<North) << i
		switch owner, defence := s.board.Owner[target], s.board.Strength[target]; {
		case owner == s.player && strength == 0:
			if s.board.Production[site] == 0 {
				idle |= bit
			}
		case owner != 0, defence == 0, strength > 0 && s.support[target] >= int16(defence):
			legal |= bit
		}
	}
	return legal, idle
}

var scalarNames = [...]string{
	"time", "end_near", "map_size", "rivals", "neutral_production",
	"own_territory", "own_production", "own_strength", "rival_territory", "rival_production", "rival_strength",
	"territory_lead", "production_lead", "strength_lead",
}

func writeScalars(scalars []float32, view *View) {
	held := view.Holdings()
	own, rivals := held[view.Player], rivalsOf(view.Player, &held)
	whole := own.plus(rivals).plus(held[0])
	var best Holdings
	alive := 0
	for seat := range MaxPlayers {
		if rival := held[playerOf(seat)]; playerOf(seat) != view.Player && rival.Territory > 0 {
			best = Holdings{max(best.Territory, rival.Territory), max(best.Production, rival.Production), max(best.Strength, rival.Strength)}
			alive++
		}
	}
	const nearEnd, usualSites, usualStrength = 20, 900, 64
	limit, room := view.size().turnLimit(), usualStrength*whole.Territory
	lead := func(own, rival int) float32 { return ratio(own-rival, own+rival) }
	*(*[len(scalarNames)]float32)(scalars) = [...]float32{
		ratio(view.Turn, limit), nearness(max(limit-view.Turn, 0), nearEnd), ratio(whole.Territory, whole.Territory+usualSites),
		ratio(alive, MaxPlayers-1), ratio(held[0].Production, whole.Production),
		ratio(own.Territory, whole.Territory), ratio(own.Production, whole.Production), ratio(own.Strength, room),
		ratio(rivals.Territory, whole.Territory), ratio(rivals.Production, whole.Production), ratio(rivals.Strength, room),
		lead(own.Territory, best.Territory), lead(own.Production, best.Production), lead(own.Strength, best.Strength),
	}
}
