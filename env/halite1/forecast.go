package halite1

import "slices"

// A piece is in the fight if it is within so many steps of the other side.
const fightSteps = 5

// forecast is a guess at the next turn of the fights. Pieces choose at the same
// time, so each needs an idea of what both its foes and its friends will do.
type forecast struct {
	own, enemy army
	// stakes are those of each action of an own piece in the fight, if the stronger
	// ones do as forecast.
	stakes [][actionCount]stake
}

// army is one side in a forecast.
type army struct {
	ground ground
	// strengthLane and sitesLane are the side's in a tally.
	strengthLane, sitesLane int
	// front counts the steps to the other side, over this side's and empty ground.
	front []int16
	// standing and advancing are the strength on each site if no piece moves, and if
	// all do as forecast.
	standing, advancing formation
	ways                []Direction
	covered             []bool // a piece has been sent on or beside the site
	order               []uint32
}

// formation is where an army's strength is, and what the forecast blows leave of it.
type formation struct{ strength, left []int16 }

// stake is what an action gains in strength: damage dealt, less all that is lost.
type stake struct {
	standing, advancing int16 // against the foe in that formation
	// overlap is the overkill that foes could get from this piece and a stronger one.
	overlap int16
	wasted  int16 // to the cap, or as growth forgone
	spoils  int16 // the production of the sites that only this piece would clear
	score   int32 // what the side's tactics make of it
}

func (s *survey) makeForecast() {
	s.stakes = resized(s.stakes, s.board.size())
	s.own.strengthLane, s.own.sitesLane = ownStrength, ownSites
	s.enemy.strengthLane, s.enemy.sitesLane = enemyStrength, enemySites
	s.own.ground, s.enemy.ground = ownGround, enemyGround
	s.findFront(&s.own, &s.enemy, farthest)
	s.findFront(&s.enemy, &s.own, fightSteps+1)
	s.enlist(&s.own)
	s.enlist(&s.enemy)
	s.march(&s.enemy, &s.own, &enemyTactics)
	s.march(&s.own, &s.enemy, &ownTactics)
}

// findFront is a breadth-first search, up to some steps, from the sites that touch the foe.
func (s *survey) findFront(a, foe *army, most int16) {
	front, open := resized(a.front, s.board.size()), groundSet(1<<a.ground|1<<emptyGround)
	queue := resized(s.ranks, s.board.size())[:0]
	for site, ground := range s.ground {
		if front[site] = farthest; s.near[site].count(foe.sitesLane) == 0 {
			continue
		}
		if ground == foe.ground {
			front[site] = 0
		} else if open.has(ground) {
			front[site], queue = 1, append(queue, int32(site))
		}
	}
	for i := 0; i < len(queue) && front[queue[i]] < most; i++ {
		for _, to := range &s.around.Of[queue[i]] {
			if front[to] == farthest && open.has(s.ground[to]) {
				front[to], queue = front[queue[i]]+1, append(queue, to)
			}
		}
	}
	a.front, s.ranks = front, queue
}

// enlist lists a side's pieces that are in the fight, and leaves the others standing.
func (s *survey) enlist(a *army) {
	whole, side := s.board.size(), a.ground
	a.order = resized(a.order, whole)[:0]
	a.ways, a.covered = zeroed(a.ways, whole), zeroed(a.covered, whole)
	a.standing.reset(whole)
	a.advancing.reset(whole)
	for site, ground := range s.ground {
		if ground != side {
			continue
		}
		a.standing.add(site, s.grown(site))
		if s.fights(a, site) {
			a.order = append(a.order, uint32(MaxStrength-s.board.Strength[site])<<16|uint32(site))
		} else if side == enemyGround {
			a.advancing.add(site, s.grown(site))
		}
	}
	slices.Sort(a.order)
}

func (s *survey) fights(a *army, site int) bool {
	return s.board.Strength[site] > 0 && a.front[site] <= fightSteps
}

func (f *formation) reset(whole size) {
	f.strength, f.left = zeroed(f.strength, whole), zeroed(f.left, whole)
}

// add returns the part of the strength that fits under the cap.
func (f *formation) add(site, strength int) int {
	added := min(strength, MaxStrength-int(f.strength[site]))
	f.strength[site] += int16(added)
	f.left[site] += int16(added)
	return added
}

// grown is the strength of a piece that stays still.
func (s *survey) grown(site int) int {
	return min(int(s.board.Strength[site])+int(s.board.Production[site]), MaxStrength)
}

// march sends each piece, the strongest first, where its tactics like best.
func (s *survey) march(a, foe *army, t *tactics) {
	for _, key := range a.order {
		site, best := int(uint16(key)), Still
		stakes := &s.stakes[site]
		for way := range Direction(actionCount) {
			target := int(destination(&s.around, int32(site), way))
			stakes[way] = s.stakeOf(a, foe, site, target, way)
			if stakes[way].score = t.score(s, a, foe, site, target, stakes[way]); stakes[way].score > stakes[best].score {
				best = way
			}
		}
		s.send(a, foe, site, best)
	}
}

func (s *survey) stakeOf(a, foe *army, site, target int, way Direction) stake {
	strength, whole := int(s.board.Strength[site]), s.grown(site)
	if way == Still {
		strength = whole
	}
	there, guard := int(a.advancing.strength[target]), s.board.guard(target)
	added := min(strength, MaxStrength-there)
	wasted := int16(whole - added)
	at := stake{standing: -wasted, advancing: -wasted, wasted: wasted}
	if a.front[site] > closeSteps+1 {
		return at
	}
	n := &s.around.Of[target]
	reach := [...]int32{int32(target), n[0], n[1], n[2], n[3]}
	at.standing += foe.standing.trade(&reach, max(there-guard, 0), added)
	if a.ground == ownGround { // the enemy marches first, when nothing has advanced
		at.advancing += foe.advancing.trade(&reach, max(there-guard, 0), added)
	}
	for _, spot := range reach {
		if there == 0 && a.covered[spot] && s.ground[spot] != guardedGround {
			at.overlap += int16(min(added, s.near[spot].lane(foe.strengthLane)))
		}
		if s.ground[spot] == foe.ground && !a.covered[spot] && int(foe.advancing.left[spot]) <= added {
			at.spoils += int16(s.board.Production[spot])
		}
	}
	return at
}

// trade is what some more strength on a site does to a formation, less what it suffers.
func (f *formation) trade(reach *[5]int32, there, added int) int16 {
	dealt, damage := 0, 0
	for _, spot := range reach {
		dealt, damage = dealt+min(added, int(f.left[spot])), damage+int(f.strength[spot])
	}
	return int16(dealt - min(there+added, damage) + min(there, damage))
}

func (s *survey) send(a, foe *army, site int, way Direction) {
	target, strength := destination(&s.around, int32(site), way), int(s.board.Strength[site])
	if a.ways[site] = way; way == Still {
		strength = s.grown(site)
	}
	added, n := int16(a.advancing.add(int(target), strength)), &s.around.Of[target]
	for _, spot := range [...]int32{target, n[0], n[1], n[2], n[3]} {
		a.covered[spot] = true
		if a.ground == ownGround {
			foe.standing.left[spot] = max(foe.standing.left[spot]-added, 0)
			foe.advancing.left[spot] = max(foe.advancing.left[spot]-added, 0)
		}
	}
}
