package halite1

const (
	// ticksPerTurn is the resolution of payback times.
	ticksPerTurn = 256
	worstPayback = 256 * ticksPerTurn
	// A site's outlook takes one part in so many from its own payback, without truces and with them.
	outlookParts, truceParts = 10, 6
	// Among several rivals, a site mostly goes to whoever comes first. So it counts up to raceWorth more
	// production as the map fills, and half of that at raceSteps from a rival.
	raceWorth, raceSteps = 10, 2
	// stepToll is in ticks, for the square of the steps over own ground.
	stepToll = 51
	// A wall's outlook counts so many times, since breaking it lets an enemy in.
	wallFactor = 3
)

// prospects say where strength is best spent on neutral sites.
type prospects struct {
	// outlook is a guarded site's payback, or the mean along a way that leads on to
	// better sites, if that is less.
	payback, outlook []int32
	// going is the outlook that the player can now expect on its border.
	going int32
	// prize is the least, over the border, of outlook plus a toll for the way.
	prize  flood
	routes []route
	// neutrals stands for the neutral sites, as its zero ground is guardedGround. Its front is their distance from a rival.
	neutrals army
	ranks    []int32 // scratch
}

// payback is the time in ticks that a site takes to earn back its strength.
func payback(strength, production uint8) int32 {
	if production == 0 {
		return min(4*ticksPerTurn*(int32(strength)+16), worstPayback)
	}
	return int32(ticksPerTurn * uint32(strength) / uint32(production))
}

func (s *survey) measureProspects() {
	s.findPaybacks()
	s.findOutlooks()
	s.findPrizes()
	s.findRoutes()
}

func (s *survey) findPaybacks() {
	s.payback = resized(s.payback, s.board.size())
	taken := 0
	for site, ground := range s.ground {
		if s.payback[site] = unreached; ground == guardedGround {
			s.payback[site] = payback(s.board.Strength[site], s.board.Production[site])
		} else if ground >= ownGround {
			taken++
		}
	}
	if !s.truces.several {
		return
	}
	s.findFront(&s.neutrals, &s.enemy, farthest)
	urgency := raceWorth * ratio(taken, len(s.ground))
	for site, ground := range s.ground {
		if ground == guardedGround {
			production := float32(s.board.Production[site]) + float32(urgency*nearness(int(s.neutrals.front[site]), raceSteps))
			s.payback[site] = int32(min(ticksPerTurn*float32(s.board.Strength[site])/production, float32(s.payback[site])))
		}
	}
}

// findOutlooks sweeps the map twice each way, which follows all but the most
// winding ways.
func (s *survey) findOutlooks() {
	s.outlook = resized(s.outlook, s.board.size())
	own, outlook, around := s.payback, s.outlook, s.around.Of
	parts := int32(outlookParts)
	if s.truces.kept {
		parts = truceParts
	}
	copy(outlook, own)
	for pass := range 4 {
		site, step := 0, 1
		if pass%2 == 1 {
			site, step = len(own)-1, -1
		}
		for ; uint(site) < uint(len(own)); site += step {
			if own[site] != unreached {
				n := &around[site]
				best := min(outlook[n[0]], outlook[n[1]], outlook[n[2]], outlook[n[3]])
				outlook[site] = min(outlook[site], ((parts-1)*best+own[site])/parts)
			}
		}
	}
}

func (s *survey) touches(site int, wanted ground) bool {
	n := &s.around.Of[site]
	return s.ground[n[0]] == wanted || s.ground[n[1]] == wanted || s.ground[n[2]] == wanted || s.ground[n[3]] == wanted
}

// isWall reports whether a guarded site stands between the player and a fight.
func (s *survey) isWall(site int) bool {
	return s.near[site].count(enemySites) > 0 || s.touches(site, emptyGround)
}

func (s *survey) findPrizes() {
	const best, worst, yieldScale = 4 * ticksPerTurn, 128 * ticksPerTurn, 1 << 22
	var yields, squares int64
	s.prize.reset(s.board.size())
	s.truces.sealed = zeroed(s.truces.sealed, s.board.size())
	for site, ground := range s.ground {
		if ground >= ownGround || !s.touches(site, ownGround) {
			continue
		}
		if ground == emptyGround {
			if s.own.front[site] > closeSteps {
				s.prize.addSource(site, payback(1, s.board.Production[site]))
			}
			continue
		}
		if s.truces.sealed[site] = s.breaksTruce(site); s.truces.sealed[site] {
			continue
		}
		outlook := s.outlook[site]
		yield := int64(yieldScale / max(outlook, best))
		weighted := yield * int64(s.board.Strength[site])
		yields, squares = yields+weighted, squares+weighted*yield
		if s.isWall(site) {
			outlook *= wallFactor
		}
		s.prize.addSource(site, outlook)
	}
	if s.going = worst; squares > 0 {
		s.going = int32(min(yieldScale*yields/squares, worst))
	}
	s.prize.spread(s.around.Of, s.ground, stepToll)
}
