package halite1

import game "github.com/salvo/salvo/env/halite1"

const (
	grudge       = 10 // turns for which a war outlasts its last open front
	burst        = 4  // in this many last turns, no wall is kept
	mightHorizon = 10 // turns of production that count towards might
)

// stance is whom the bot fights, and which walls it leaves standing to keep the
// peace with the rest.
type stance struct {
	// warUntil is all that the bot remembers from turn to turn.
	warUntil byOwner[int]
	held     byOwner[game.Holdings]
	foe      byOwner[bool]
	rivals   int

	border   []site // the sites of others that touch the bot's
	outposts []site // the rivals' sites that touch neutral ones
	wall     []bool
	// landGrab is set when strength is of no more use, so that every site is
	// as good as another.
	landGrab bool
}

func (s *stance) choose(b *tactician) {
	if b.first {
		clear(s.warUntil[:])
	}
	s.held, s.rivals = b.Holdings(), 0
	adjoins, mining := s.findBorder(b)
	atWar, victim := false, 0
	for owner := 1; owner < len(s.held); owner++ {
		if s.foe[owner] = false; owner == int(b.Player) || s.held[owner].Territory == 0 {
			continue
		}
		s.rivals++
		s.foe[owner] = b.Turn < s.warUntil[owner] || b.turnsLeft <= burst
		atWar = atWar || s.foe[owner]
		if adjoins[owner] && (victim == 0 || s.might(owner) < s.might(victim)) {
			victim = owner
		}
	}
	own := s.held[b.Player]
	fullness := float64(own.Strength) / float64(full*max(1, own.Territory))
	if !atWar && victim != 0 {
		margin := b.IdleMargin
		if s.rivals == 1 {
			margin = b.DuelMargin
		} else if mining {
			margin = b.WarMargin
		}
		s.foe[victim] = s.might(int(b.Player)) >= margin*(1-float64(b.Restless*fullness))*s.might(victim)
	}
	s.landGrab = s.rivals > 0 && (b.turnsLeft <= b.Closing || !atWar && !s.foe[victim] && fullness > 0.6)
	s.findWalls(b)
}

func (s *stance) might(owner int) float64 {
	return float64(s.held[owner].Strength + mightHorizon*s.held[owner].Production)
}

// findBorder also reports which owners are just across it, and whether any of
// it can be mined in peace.
func (s *stance) findBorder(b *tactician) (adjoins byOwner[bool], mining bool) {
	s.border, s.outposts = emptied(s.border, b), emptied(s.outposts, b)
	owners, me := b.Owner, b.Player
	for at := range b.around {
		n := &b.around[at]
		if owners[at] == me {
			continue
		}
		if owners[at] != 0 && min(owners[n[0]], owners[n[1]], owners[n[2]], owners[n[3]]) == 0 {
			s.outposts = append(s.outposts, site(at))
		}
		if owners[n[0]] != me && owners[n[1]] != me && owners[n[2]] != me && owners[n[3]] != me {
			continue
		}
		s.border = append(s.border, site(at))
		quiet := true
		for _, across := range n {
			if b.enemy(across) {
				adjoins[owners[across]], quiet = true, false
				if b.empty(site(at)) {
					s.warUntil[owners[across]] = b.Turn + grudge
				}
			}
		}
		mining = mining || quiet && b.Production[at] > 0
	}
	return adjoins, mining
}

// findWalls marks the neutral sites that touch a rival at peace. With several
// rivals it adds those that touch a site which such a rival can take now, since
// a war by accident helps only the others.
func (s *stance) findWalls(b *tactician) {
	s.wall = zeroed(s.wall, len(b.around))
	for _, at := range s.outposts {
		if s.foe[b.Owner[at]] {
			continue
		}
		for _, next := range b.around[at] {
			if !b.neutral(next) {
				continue
			}
			s.wall[next] = b.guarded(next)
			if s.rivals > 1 && b.strength(at) >= b.strength(next) {
				for _, beyond := range b.around[next] {
					s.wall[beyond] = b.guarded(beyond)
				}
			}
		}
	}
}
