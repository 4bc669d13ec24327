package halite1

import "math"

// The channels of a cell. The legend defines each.
const (
	chOwn = iota
	chEnemy
	chEmpty
	chOwnStrength
	chEnemyStrength
	chNeutralStrength
	chRootStrength
	chProduction
	chRipeness
	chParity
	chWorth
	chTakeable
	chWall
	chPrize
	chPrizeNear
	chPrizeEast
	chPrizeSouth
	chSpare
	chCall
	chInflow
	chFrontNear
	chFrontEast
	chFrontSouth
	chThreat
	chExposure
	chSpoils
	chOnset
	chSupport
	chStrongestOwn
	chOwnMass
	chEnemyMass
	chFull
	chForecastEast
	chForecastSouth
	chTrade      // one for each action
	chHedge      = chTrade + actionCount
	channelCount = chHedge + actionCount
)

var channelNames = [channelCount]string{
	"own", "enemy", "empty", "own_strength", "enemy_strength", "neutral_strength", "root_strength", "production",
	"ripeness", "parity", "worth", "takeable", "wall", "prize", "prize_near", "prize_east", "prize_south", "spare", "call", "inflow",
	"front_near", "front_east", "front_south", "threat", "exposure", "spoils", "onset",
	"support", "strongest_own", "own_mass", "enemy_mass", "full", "forecast_east", "forecast_south",
	"trade_still", "trade_north", "trade_east", "trade_south", "trade_west",
	"hedge_still", "hedge_north", "hedge_east", "hedge_south", "hedge_west",
}

// The values at which a channel reads one half.
const (
	ripeTurns = 5
	nearPrize = 3 // steps
	nearFront = 6
	someSpare = 12 // strength
)

type cell = [channelCount]float32

// writeChannels fills the top left of a tensor that is some cells wide. Parity is
// that of the first site.
func (s *survey) writeChannels(features []float32, width, parity int) {
	for y := range s.board.Height {
		row := features[y*width*channelCount:][:s.board.Width*channelCount]
		clear(row)
		for x := range s.board.Width {
			c, site := (*cell)(row[x*channelCount:]), y*s.board.Width+x
			s.describe(c, site)
			s.describeForces(c, site)
			if s.ground[site] == ownGround {
				c[chParity] = float32((x+y+parity)&1*2 - 1)
				s.describePiece(c, site)
			}
		}
	}
}

func (s *survey) describe(c *cell, site int) {
	strength := s.board.Strength[site]
	fullness := s.sized(int(strength), MaxStrength)
	c[chRootStrength], c[chProduction] = root(ratio(int(strength), MaxStrength)), s.sized(int(s.board.Production[site]), 8)
	if inflow := s.routes[site].inflow; inflow > 0 {
		c[chInflow] = root(s.sized(int(inflow), MaxStrength))
	}
	switch s.ground[site] {
	case ownGround:
		c[chOwn], c[chOwnStrength], c[chPrize] = 1, fullness, s.bargain(s.prize.cost[site])
	case enemyGround:
		c[chEnemy], c[chEnemyStrength] = 1, fullness
	case emptyGround:
		c[chEmpty] = 1
	case guardedGround:
		c[chNeutralStrength], c[chWorth], c[chPrize] = fullness, s.bargain(s.payback[site]), s.bargain(s.outlook[site])
		if s.strongest[site] > strength {
			c[chTakeable] = 1
		} else if s.near[site].lane(ownStrength) > int(strength) {
			c[chTakeable] = 0.5
		}
		if s.truces.sealed[site] {
			c[chWall], c[chPrize] = -1, 0
		} else if s.isWall(site) {
			c[chWall] = 1
		}
	}
}

// sized is an amount over what would be a whole at the player's grain.
func (s *survey) sized(amount int, whole float32) float32 {
	const most = 3
	size := float32(amount) / (whole * s.grain)
	if size > most {
		return most
	}
	if size < -most {
		return -most
	}
	return size
}

// bargain is 1 for the going payback, and up to 2 for a shorter one.
func (s *survey) bargain(payback int32) float32 {
	return float32(2*s.going) / float32(s.going+payback)
}

func (s *survey) describeForces(c *cell, site int) {
	const fullMass, fullSpoils = 16 * MaxStrength, 16
	n, near := &s.around.Of[site], s.near[site]
	c[chSupport] = s.sized(near.lane(ownStrength)-s.on[site].lane(ownStrength), 2*MaxStrength)
	c[chStrongestOwn] = s.sized(int(s.strongest[site]), MaxStrength)
	c[chOwnMass] = s.sized(s.mass[site].lane(ownStrength), fullMass)
	if steps := s.own.front[site]; steps != farthest {
		c[chFrontNear] = nearness(int(steps), nearFront)
	}
	if s.mass[site].count(enemySites) == 0 {
		return
	}
	c[chEnemyMass] = s.sized(s.mass[site].lane(enemyStrength), fullMass)
	c[chThreat], c[chSpoils] = s.sized(near.lane(enemyStrength), MaxStrength), s.sized(near.lane(enemyProduction), fullSpoils)
	reach := s.beside(s.contested, site)
	c[chExposure] = root(s.sized(reach.lane(enemyStrength), 2*MaxStrength))
	onset := s.enemy.advancing.strength
	c[chOnset] = s.sized(int(onset[site]+onset[n[0]]+onset[n[1]]+onset[n[2]]+onset[n[3]]), MaxStrength)
}

func (s *survey) describePiece(c *cell, site int) {
	n, strength, production := &s.around.Of[site], int(s.board.Strength[site]), int(s.board.Production[site])
	c[chRipeness] = 2 * ratio(strength, strength+ripeTurns*production)
	if strength+production > MaxStrength {
		c[chFull] = 1
	}
	if s.fights(&s.own, site) {
		s.describeStakes(c, site)
	}
	if way := s.routes[site]; way.first != Still {
		dx, dy := way.first.offset()
		spare := int(2*way.spare - 1) // a tie takes nothing
		c[chPrizeNear], c[chPrizeEast], c[chPrizeSouth] = nearness(int(way.steps-1), nearPrize), float32(dx), float32(dy)
		c[chSpare] = ratio(spare, max(spare, -spare)+int(2*someSpare*s.grain))
		if way.due {
			c[chCall] = 1
		} else if way.needed {
			c[chCall] = -1
		}
	}
	steps := s.own.front
	closer := func(way int) int {
		if steps[n[way]] < steps[site] {
			return 1
		}
		return 0
	}
	c[chFrontEast], c[chFrontSouth] = float32(closer(1)-closer(3)), float32(closer(2)-closer(0))
}

// describeStakes gives the stake of staying still, and what each move adds to that.
func (s *survey) describeStakes(c *cell, site int) {
	const fullStake = 96
	dx, dy := s.own.ways[site].offset()
	c[chForecastEast], c[chForecastSouth] = float32(dx), float32(dy)
	var trade, hedge int16
	for way, at := range &s.stakes[site] {
		c[chTrade+way], c[chHedge+way] = s.sized(int(at.advancing-trade), fullStake), s.sized(int(at.standing-at.overlap-hedge), 2*fullStake)
		if way == int(Still) {
			trade, hedge = at.advancing, at.standing-at.overlap
		}
	}
}

// nearness falls from 1 at no distance, through one half, towards 0.
func nearness(distance, half int) float32 { return float32(half) / float32(half+distance) }

// root is exact, and so the same on every machine.
func root(x float32) float32 { return float32(math.Sqrt(float64(x))) }
