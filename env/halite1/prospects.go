package halite1

const (
	// ticksPerTurn is the resolution of payback times.
	ticksPerTurn = 256
	worstPayback = 256 * ticksPerTurn
	// A wall's outlook counts so many times, since breaking it lets an enemy in.
	wallFactor = 3
)

// horizon is how far a player looks for a better site.
type horizon struct {
	parts int32 // a site's outlook takes one part in so many from its own payback
	toll  int32 // in ticks, for the square of the steps over own ground
}

func (s *survey) horizon() horizon {
	switch {
	case s.truces.alone:
		return horizon{parts: 24, toll: 12}
	case s.truces.kept:
		return horizon{parts: 6, toll: 51}
	}
	return horizon{parts: 10, toll: 51}
}

// prospects say where strength is best spent on neutral sites.
type prospects struct {
	// outlook is a guarded site's payback, or the mean along a way that leads on to
	// better sites, if that is less.
	payback, outlook []int32
	// going is the outlook that the player can now expect on its border.
	going int32
	// glut is how many times cheaper strength is than usual. It lengthens the going outlook.
	glut float32
	// prize is the least, over the border, of outlook plus a toll for the way.
	prize  flood
	routes []route
	// neutrals stands for the neutral sites, as its zero ground is guardedGround. Its front is their distance from a rival, or from a player alone.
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
	s.race(taken)
}

// findOutlooks sweeps the map twice each way, which follows all but the most
// winding ways.
func (s *survey) findOutlooks() {
	s.outlook = resized(s.outlook, s.board.size())
	own, outlook, around := s.payback, s.outlook, s.around.Of
	parts := s.horizon().parts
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
	s.going = int32(float32(s.going) * s.glut)
	s.prize.spread(s.around.Of, s.ground, s.horizon().toll)
}
