package halite4

import "math/bits"

// noteHalite looks for the best cell in each direction: of all, of those that are
// safe and that no mate is nearer to, and of those of them that are off the turf.
func (s *sketch) noteHalite(m *member) {
	var sum, best, free, wild [9]int32
	around := s.lens.around(s.grid.places[s.pos])
	for i, sector := range &sectors {
		sum[i], best[i], free[i], wild[i] = surveySector(s.spots, around, sector, s.cargo)
	}
	for d, ahead := range sectorsOf {
		out, a, b, c := &s.ways[d], ahead[0], ahead[1], ahead[2]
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
		s.self[ownSite] = float32(s.siteWorth(s.view.Step, len(s.own.Ships), len(s.own.Shipyards), int(s.spots[s.pos].home), m.richness))
	}
}

// surveySector multiplies by its conditions, since no processor could predict them.
func surveySector(spots []spot, around focus, sector []offset, cargo float32) (sum, best, free, wild int32) {
	for i := range sector {
		o := &sector[i]
		there := &spots[around.at(o)]
		worth := there.worth * o.appeal
		sum, best = sum+there.halite, max(best, worth)
		worth *= int32(count(int32(there.mate) >= o.distance) & count(there.threat >= cargo))
		free, wild = max(free, worth), max(wild, worth*int32(count(there.home > turf)))
	}
	return sum, best, free, wild
}

// The kinds of ship that a unit tells apart.
const (
	hunterKind = iota // an enemy that is no heavier
	preyKind
	emptyMateKind
	ladenMateKind
	shipKinds
)

func (v *vessel) kindTo(cargo float32) int { return v.kind + count(v.cargo > cargo)&^count(v.own) }

// sighting is a ship in a window: its offset's index, and [spot.vessel].
type sighting struct{ index, vessel int16 }

type sightings [windowCells + 1]sighting

// sight lists the ships within a distance of a position, the nearest first.
func (c *chart) sight(pos, distance int, room *sightings) []sighting {
	around, near, spots, found := c.lens.around(c.grid.places[pos]), windowTo(distance), c.spots, 0
	for i := range near {
		vessel := spots[around.at(&near[i])].vessel
		room[found] = sighting{int16(i), vessel}
		found += count(vessel > 0)
	}
	return room[:found]
}

// noteShips sums up the ships in each direction, and picks a quarry among the prey.
func (s *sketch) noteShips() {
	var crowd, rings [shipKinds]lanes
	var room sightings
	var quarry, appeal int32
	ships := s.sight(s.pos, horizon, &room)
	for i, seen := range ships {
		v, o := &s.vessels[seen.vessel-1], &window[seen.index]
		kind := v.kindTo(s.cargo)
		crowd[kind], rings[kind] = crowd[kind]+o.weight, rings[kind]|o.ring
		if its := v.appeal * o.nearness * int32(count(kind == preyKind)); its > appeal {
			quarry, appeal = int32(i), its
		}
		if o.distance <= 3 && !v.own {
			s.noteEnemy(v, o)
		}
	}
	for d := range s.ways {
		out := &s.ways[d]
		for kind, feature := range [shipKinds]int{wayHunters, wayPrey, wayEmptyMates, wayLadenMates} {
			out[feature] = float32(min(crowd[kind].of(d), 3*whole*whole)) / (whole * whole)
		}
		if ring := rings[hunterKind].of(d); ring != 0 {
			out[wayNearestHunter] = float32(whole/bits.TrailingZeros16(ring)) / (whole / 2)
		}
	}
	if appeal > 0 {
		s.noteQuarry(&s.vessels[ships[quarry].vessel-1], &window[ships[quarry].index])
	}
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
