package halite1

// tactics are the weights by which a side is expected to choose in a fight.
type tactics struct {
	standing, advancing, overlap, wasted, spoils int // on the parts of a stake
	// contact is for each foe's site beside the target, and wealth for the production
	// of a site that is taken.
	contact, wealth int
	// Each step nearer to the foe counts pace, and momentum more for a full piece.
	pace, momentum int
	// need is for each full piece by which the foe outweighs the side round the target.
	need int
	// A piece wishes for no ground until it has so many turns of production, at the
	// front and behind it.
	ripeAtFront, ripeBehind int
}

// The enemy is expected to press on and to shun overkill, and the player to answer that.
var (
	enemyTactics = tactics{standing: 1, overlap: -80, contact: 8, wealth: 1, pace: 30, ripeAtFront: 2, ripeBehind: 9}
	ownTactics   = tactics{
		standing: 6, advancing: 10, overlap: -4, wasted: -4, spoils: 6,
		contact: 90, wealth: 8, pace: 200, momentum: 200, need: 32, ripeAtFront: 3, ripeBehind: 6,
	}
)

// unthinkable is the score of a move that is left to the prospects, or that would be held back.
const unthinkable = -1 << 24

func (t *tactics) score(s *survey, a, foe *army, site, target int, at stake) int32 {
	const frontSteps = 2
	if s.ground[target] == guardedGround {
		return 2 * unthinkable
	}
	strength, ripe := int(s.board.Strength[site]), t.ripeBehind
	if a.front[site] <= frontSteps {
		ripe = t.ripeAtFront
	}
	score := t.standing*int(at.standing) + t.advancing*int(at.advancing) + t.overlap*int(at.overlap) + t.wasted*int(at.wasted)
	if int(a.advancing.strength[target])+strength > mostLoad {
		score += unthinkable
	}
	if strength < ripe*int(s.board.Production[site]) {
		return int32(score)
	}
	steps := int(a.front[target])
	score += t.spoils*int(at.spoils) - t.momentum*steps*strength/MaxStrength
	score += t.need * (s.mass[target].lane(foe.strengthLane) - s.mass[target].lane(a.strengthLane)) / MaxStrength
	score += int(float32(t.contact*s.near[target].count(foe.sitesLane)-t.pace*steps) * s.grain)
	if s.ground[target] != a.ground {
		score += t.wealth * int(s.board.Production[target])
	}
	return int32(score)
}
