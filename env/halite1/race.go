package halite1

// With truces, a site counts for more than its production where time is short. Both races quicken as the map fills.
const (
	// Among several rivals, a site mostly goes to whoever comes first. So it counts up to raceWorth
	// more production, and half of that at raceSteps from a rival.
	raceWorth, raceSteps = 10, 2
	// A player alone is done when it has the last site. So one that produces counts up to
	// depthWorth more, for the square of its steps from the player.
	depthWorth = 3
	// Nor has it any other use for its strength, which comes to be worth one part in 1 + mostGlut.
	// At the usual price, pieces learn to leave the poor sites for ever.
	mostGlut = 5
)

// race shortens the paybacks of the sites that it is urgent to take.
func (s *survey) race(taken int) {
	fill := ratio(taken, len(s.ground))
	switch s.glut = 1; {
	case s.truces.several:
		s.findFront(&s.neutrals, &s.enemy, farthest)
		for site, steps := range s.neutrals.front {
			s.hasten(site, float32(raceWorth*fill*nearness(int(steps), raceSteps)))
		}
	case s.truces.alone:
		s.glut += float32(mostGlut * fill)
		s.findFront(&s.neutrals, &s.own, farthest)
		for site, steps := range s.neutrals.front {
			if s.board.Production[site] > 0 {
				s.hasten(site, float32(depthWorth*fill*float32(steps)*float32(steps)))
			}
		}
	}
}

// hasten counts more production on a site, if it is guarded.
func (s *survey) hasten(site int, more float32) {
	if s.ground[site] == guardedGround {
		production := float32(s.board.Production[site]) + more
		s.payback[site] = int32(min(ticksPerTurn*float32(s.board.Strength[site])/production, float32(s.payback[site])))
	}
}
