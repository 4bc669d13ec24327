package halite4

// noteHalite looks for the best cell in each direction: of all, of those that are
// safe and that no mate is nearer to, and of those of them that are off the turf.
func (s *sketch) noteHalite(m *member) {
	var sum, best, free, wild [9]int32
	around := s.lens.around(s.grid.places[s.pos])
	for i := range window {
		o := &window[i]
		there := &s.spots[around.at(o)]
		worth := there.worth * o.appeal
		sum[o.sector] += there.halite
		best[o.sector] = max(best[o.sector], worth)
		if int32(there.mate) < o.distance {
			worth = 0
		}
		if there.threat < s.cargo {
			worth = 0
		}
		free[o.sector] = max(free[o.sector], worth)
		if there.home <= turf {
			worth = 0
		}
		wild[o.sector] = max(wild[o.sector], worth)
	}
	for d, sectors := range sectorsOf {
		out, a, b, c := &s.ways[d], sectors[0], sectors[1], sectors[2]
		most := func(of *[9]int32) float32 { return root(float64(max(of[a], of[b], of[c])) / (100 * whole * whole)) }
		out[wayHalite] = root(float64(sum[a]+sum[b]+sum[c]) / (50 * horizon * horizon))
		out[wayBest], out[wayFree], out[wayWild] = most(&best), most(&free), most(&wild)
		if afar := s.afar[s.grid.After(s.pos, North+Action(d))]; afar > s.afar[s.pos] {
			out[wayAfar] = root(float64(afar) / (100 * whole))
		}
	}
	var total int32
	for _, halite := range sum {
		total += halite
	}
	m.richness = float64(total) / float64(len(window)) / max(s.total/float64(len(s.spots)), 1)
	if !m.isShipyard {
		s.self[ownSite] = float32(s.rules.siteWorth(s.view.Step, len(s.own.Ships), len(s.own.Shipyards), int(s.spots[s.pos].home), m.richness))
	}
}

// The kinds of ship that a unit tells apart.
const (
	hunterKind = iota // an enemy that is no heavier
	preyKind
	emptyMateKind
	ladenMateKind
	shipKinds
)

// noteShips sums up the ships in each direction, and picks a quarry among the prey.
func (s *sketch) noteShips() {
	var crowd [shipKinds][4]int32
	var nearestHunter [4]int32
	var quarry *vessel
	var quarryAt *offset
	around, appeal := s.lens.around(s.grid.places[s.pos]), int32(0)
	for i := range window {
		o := &window[i]
		v := s.at(around.at(o))
		if v == nil {
			continue
		}
		kind := s.kindOf(v)
		for d, share := range &o.share {
			crowd[kind][d] += share * o.nearness
		}
		if kind == hunterKind {
			for d, moves := range &o.along {
				nearestHunter[d] = max(nearestHunter[d], min(moves, 1)*o.nearness)
			}
		}
		if kind == preyKind && v.appeal*o.nearness > appeal {
			quarry, quarryAt, appeal = v, o, v.appeal*o.nearness
		}
		if !v.own && o.distance <= 3 {
			s.noteEnemy(v, o)
		}
	}
	for d := range s.ways {
		out := &s.ways[d]
		for kind, feature := range [shipKinds]int{wayHunters, wayPrey, wayEmptyMates, wayLadenMates} {
			out[feature] = float32(min(crowd[kind][d], 3*whole*whole)) / (whole * whole)
		}
		out[wayNearestHunter] = float32(nearestHunter[d]) / (whole / 2)
	}
	if quarry != nil {
		s.noteQuarry(quarry, quarryAt)
	}
}

func (s *sketch) kindOf(v *vessel) int {
	switch {
	case v.own && v.cargo == 0:
		return emptyMateKind
	case v.own:
		return ladenMateKind
	case v.cargo > s.cargo:
		return preyKind
	}
	return hunterKind
}

// noteEnemy marks what a near enemy means for each move.
func (s *sketch) noteEnemy(v *vessel, o *offset) {
	for move := Stay; move <= West; move++ {
		out, distance := &s.moves[move], o.distance
		if move != Stay {
			distance += 1 - 2*min(o.along[move-North], 1)
		}
		if distance <= 2 && v.cargo < s.laden[move] {
			out[movePressure] += 0.5
		}
		if distance > 1 || v.cargo <= s.cargo {
			continue
		}
		out[moveStrike] = max(out[moveStrike], 1/float32(1+v.exits))
		for d, moves := range &v.homeward {
			if moves > 0 && s.grid.After(v.pos, North+Action(d)) == s.grid.After(s.pos, move) {
				out[moveCutOff] = 1
			}
		}
	}
}

func (s *sketch) noteQuarry(v *vessel, o *offset) {
	s.self[quarryNear], s.self[quarryCargo] = closeness(int(o.distance)), cargoFeature(float64(v.cargo))
	s.self[quarryCornered] = float32(5-v.exits) / 4
	s.self[quarryHomeDistance], s.self[quarryPack] = float32(min(v.distance, 9))/6, float32(min(v.pack, 8))/4
	for d := range s.ways {
		out, cover := &s.ways[d], v.cover[d]
		if o.distance <= packRadius {
			cover -= o.share[(d+2)%4] // its own
		}
		out[wayQuarry] = root(float64(o.along[d]) / 2)
		out[wayQuarryHome] = root(float64(min(v.homeward[d], 8)) / 4)
		out[wayQuarryCover] = float32(min(max(cover, 0), 2*whole)) / whole
	}
}
